package model

import (
	"encoding/json"
	"fmt"
	"go/token"
	"maps"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"

	"gopkg.in/yaml.v3"

	"github.com/mcpgen/mcpgen/generator/internal/diag"
)

// This file checks the front matter of a SKILL.md against the Agent Skills specification.

var (
	frontMatter = regexp.MustCompile(`(?s)^---[ \t]*\n(.*?\n)??---[ \t]*(?:\n|$)`)
	skillName   = regexp.MustCompile(`^[a-z0-9]+(-[a-z0-9]+)*$`)
	yamlLine    = regexp.MustCompile(`line (\d+): (.*)`)

	binaryNumber = regexp.MustCompile(`^[-+]?0b`)
	leadingZeros = regexp.MustCompile(`^([-+]?)0+(\d)`)
)

// textFields holds the fields that must be text, with the most characters that each may have, or 0.
var textFields = map[string]int{"name": 64, "description": 1024, "compatibility": 500, "license": 0, "allowed-tools": 0}

// frontMatter sets the skill's description and front matter. It returns the offset of the text that follows.
func (b *builder) frontMatter(skill *Skill, file *File) (body int) {
	errorf := func(line int, format string, args ...any) {
		b.diags.Addf(token.Position{Filename: file.Position(0).Filename, Line: line, Column: 1}, diag.Skill, format, args...)
	}
	m := frontMatter.FindSubmatchIndex(file.Data)
	if m == nil {
		errorf(1, "this has no front matter; begin with a line that is only ---, then name: %s and description: TEXT, then another such line", skill.Name)
		return 0
	}
	var document yaml.Node
	var fields map[string]any
	err := yaml.Unmarshal(file.Data[:max(m[3], 0)], &document) // from the first line, so that the lines have their numbers
	if err == nil && document.Content != nil {
		readAsYAML12(&document)
		err = document.Decode(&fields)
	}
	var data []byte
	if err == nil {
		data, err = json.Marshal(fields)
	}
	if err != nil {
		line, reason := 1, err.Error()
		if m := yamlLine.FindStringSubmatch(reason); m != nil {
			line, _ = strconv.Atoi(m[1])
			reason = m[2]
		}
		errorf(line, "the front matter is not a YAML map that JSON can hold (%s); put double quotes around any value that has a colon", reason)
		return m[1]
	}
	skill.FrontMatter = string(data)
	skill.Description, _ = fields["description"].(string)
	for _, key := range []string{"name", "description"} {
		if _, ok := fields[key]; !ok {
			errorf(1, "the front matter has no %s; add a line that begins with %[1]s: in lower case", key)
		}
	}
	for i := 0; fields != nil && i < len(document.Content[0].Content); i += 2 {
		key := document.Content[0].Content[i]
		if err := checkSkillField(key.Value, fields[key.Value], skill.Name); err != nil {
			errorf(key.Line, "%v", err)
		}
	}
	return m[1]
}

// readAsYAML12 undoes what the library keeps of YAML 1.1: dates, 1_000, 0b1, and 010 for eight.
// Hosts compare the front matter with their own reading of the file, and refuse a skill that differs.
func readAsYAML12(n *yaml.Node) {
	switch isNumber := n.Tag == "!!int" || n.Tag == "!!float"; {
	case n.Tag == "!!timestamp", isNumber && (strings.Contains(n.Value, "_") || binaryNumber.MatchString(n.Value)):
		n.Tag = "!!str"
	case isNumber:
		n.Value = leadingZeros.ReplaceAllString(n.Value, "$1$2")
	}
	for _, child := range n.Content {
		readAsYAML12(child)
	}
}

func checkSkillField(key string, value any, folder string) error {
	if key == "metadata" {
		return checkSkillMetadata(value)
	}
	limit, mustBeText := textFields[key]
	text, isText := value.(string)
	switch length := utf8.RuneCountInString(text); {
	case !mustBeText:
	case !isText && value != nil:
		return fmt.Errorf("%s must be text; write it in double quotes, with spaces between any items", key)
	case strings.TrimSpace(text) == "":
		return fmt.Errorf("%s is empty; write its text after the colon", key)
	case limit > 0 && length > limit:
		return fmt.Errorf("%s has %d characters; shorten it to %d", key, length, limit)
	case key == "name" && !skillName.MatchString(text):
		return fmt.Errorf("%q cannot name a skill; use a to z and digits, with single hyphens between words, here and for the folder", text)
	case key == "name" && text != folder:
		return fmt.Errorf("the skill is named %s, but its folder %s; give both the same name", text, folder)
	}
	return nil
}

func checkSkillMetadata(value any) error {
	metadata, ok := value.(map[string]any)
	if !ok {
		return fmt.Errorf("metadata must be a map; put indented lines such as %s under it", `version: "1.0"`)
	}
	for _, key := range slices.Sorted(maps.Keys(metadata)) {
		if _, isText := metadata[key].(string); !isText {
			return fmt.Errorf("the value of %s in metadata must be text; write it in double quotes", key)
		} else if strings.HasPrefix(key, "io.modelcontextprotocol/") {
			return fmt.Errorf("the protocol reserves the key %s in metadata; give it another prefix", key)
		}
	}
	return nil
}
