// Package metrics is a test service for edits. Its functions return what they were given.
//
//mcp:allow nullable recursion
package metrics

//go:generate go tool mcpgen

import (
	"encoding/json"
	"fmt"
	"strings"
)

// Query holds an argument of each shape.
type Query struct {
	// The text of the query.
	Text string `json:"text"`
	// Where to look.
	Datasource string   `json:"datasource,omitempty" jsonschema:"default=prod,example=prod,example=dev,alias=source"`
	Region     *string  `json:"region,omitempty" jsonschema:"nullable"`
	Operation  string   `json:"operation,omitempty" jsonschema:"enum=list,enum=get,enum=delete,default=list"`
	Limit      int      `json:"limit,omitempty" jsonschema:"minimum=1,maximum=500,default=50"`
	Offset     int      `json:"offset,omitempty" jsonschema:"multipleOf=10"`
	Force      bool     `json:"force,omitempty" jsonschema:"default=true,alias=insist"`
	Action     string   `json:"action,omitempty" jsonschema:"header=Action"`
	Tags       []string `json:"tags,omitempty"`
	Range      Range    `json:"range,omitzero"`
	Compare    []Range  `json:"compare,omitempty"`
	Tree       *Tree    `json:"tree,omitempty"`
}

// Range is a span of time.
type Range struct {
	// How far back it starts.
	Hours int  `json:"hours,omitempty" jsonschema:"default=24"`
	Unit  Unit `json:"unit,omitempty"`
}

// Unit has a rule that its schema does not show.
type Unit string

// Validate refuses capital letters.
func (u Unit) Validate() error {
	if string(u) != strings.ToLower(string(u)) {
		return fmt.Errorf("must be in lower case")
	}
	return nil
}

// Tree is recursive, so its schema is a definition.
type Tree struct {
	Label    string `json:"label,omitempty"`
	Children []Tree `json:"children,omitempty"`
}

// Answer is a result.
type Answer struct {
	// The arguments as JSON.
	Got string `json:"got"`
	ID  int64  `json:"id"`
}

func show(v any) string {
	data, _ := json.Marshal(v) // plain structs
	return string(data)
}

// Run runs a query.
//
//mcp:tool query
//mcp:title Query
//mcp:hints destructive
//mcp:group queries
func Run(in Query) string { return show(in) }

// Export runs a query as a task.
//
//mcp:tool
//mcp:hints readonly
//mcp:task
//mcp:scope export
func Export(in Query) Answer { return Answer{Got: show(in)} }

// Series lists some names.
//
//mcp:tool
//mcp:hints readonly
//mcp:page
func Series() []string { return []string{"a", "b", "c"} }

// Topic holds a prompt's arguments.
type Topic struct {
	// Where to look.
	Datasource string `json:"datasource,omitempty" jsonschema:"default=prod"`
	Metric     string `json:"metric,omitempty"`
	Tone       string `json:"tone,omitempty" jsonschema:"enum=dry,enum=warm,enum=rude,default=dry"`
}

// Explain asks about a metric.
//
//mcp:prompt
func Explain(in Topic) string { return show(in) }

// Metrics suggests two metrics of the datasource.
//
//mcp:complete explain metric
func Metrics(in Topic) []string { return []string{in.Datasource + ".up", in.Datasource + ".secret"} }

// Status describes a datasource.
//
//mcp:resource status://{datasource}
func Status(datasource string) string { return datasource + " is up" }
