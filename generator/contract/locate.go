package contract

import (
	"encoding/json"
	"strings"
)

// Names returns the kind and name of the server, and of every entry and alias.
func (c *Contract) Names() map[[2]string]bool {
	all := map[[2]string]bool{{"server", c.Server.Name}: true}
	addNames(all, "tool", c.Tools, (*Tool).names)
	addNames(all, "resource", c.Resources, (*Resource).names)
	addNames(all, "resource template", c.ResourceTemplates, (*ResourceTemplate).names)
	addNames(all, "prompt", c.Prompts, (*Prompt).names)
	return all
}

func addNames[T any](all map[[2]string]bool, kind string, list []T, namesOf func(*T) names) {
	for i := range list {
		n := namesOf(&list[i])
		for _, name := range append([]string{n.name}, n.aliases...) {
			all[[2]string{kind, name}] = true
		}
	}
}

// Lines returns a function that finds the line of a change's entry in a file written by
// [Contract.Marshal]. The function returns 0 if the entry is not there.
func Lines(file []byte) func(Change) int {
	lists := map[string]struct{ kind, key string }{
		`  "tools": [`: {"tool", "name"}, `  "resources": [`: {"resource", "uri"},
		`  "resourceTemplates": [`: {"resource template", "uriTemplate"}, `  "prompts": [`: {"prompt", "name"},
		`  "settings": [`: {"setting", "name"},
	}
	lines, list := map[[2]string]int{}, lists[""]
	for i, line := range strings.Split(string(file), "\n") {
		line = strings.TrimRight(line, ",\r")
		var name string
		if next, ok := lists[line]; ok {
			list = next
		} else if value, ok := strings.CutPrefix(line, `      "`+list.key+`": `); ok && json.Unmarshal([]byte(value), &name) == nil {
			lines[[2]string{list.kind, name}] = i + 1
		}
	}
	return func(c Change) int { return lines[[2]string{c.Kind, c.Name}] }
}
