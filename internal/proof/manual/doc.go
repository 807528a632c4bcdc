// Package manual contains only tests, which check that README.md and docs/ are true.
//
// The tests follow the README and the guides as a reader would, each in a
// temporary folder. The exception is the guide to replicas, which package
// replicas tests. What a fenced block does depends on its label:
//
//	go FILE     is saved as FILE
//	json FILE   is saved as FILE
//	diff FILE   edits FILE, which must contain the lines not marked + exactly once
//	console     runs each line after "$ " and compares the output with the lines
//	            below it, where "..." stands for any text; a command must succeed
//	            unless its line ends with "# fails"
//
// Blocks with other labels are not run. On every page, links must resolve and Go must parse.
package manual
