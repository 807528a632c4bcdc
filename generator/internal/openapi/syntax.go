package openapi

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"math"
	"strconv"

	"gopkg.in/yaml.v3"

	"github.com/mcpgen/mcpgen/internal/jsonschema"
)

// maxAliased limits the values that YAML aliases stand for, since a few lines can stand for billions.
const maxAliased = 2_000_000

// parse reads JSON or YAML.
func parse(data []byte) (jsonschema.Value, error) {
	if bytes.HasPrefix(bytes.TrimSpace(data), []byte("{")) {
		var syntax *json.SyntaxError
		if !errors.As(json.Unmarshal(data, new(json.RawMessage)), &syntax) {
			return jsonschema.Parse(data)
		}
		if v, err := parseYAML(data); err == nil { // YAML may be written in braces too
			return v, nil
		}
		return jsonschema.Value{}, fmt.Errorf("line %d: %w", 1+bytes.Count(data[:syntax.Offset], []byte("\n")), syntax)
	}
	return parseYAML(data)
}

func parseYAML(data []byte) (jsonschema.Value, error) {
	var root, second yaml.Node
	dec := yaml.NewDecoder(bytes.NewReader(data))
	if err := dec.Decode(&root); err != nil {
		return jsonschema.Value{}, err
	}
	if err := dec.Decode(&second); !errors.Is(err, io.EOF) && (err != nil || second.Content[0].ShortTag() != "!!null") {
		return jsonschema.Value{}, errors.New("it holds more than one YAML document")
	}
	r := yamlReader{anchors: map[*yaml.Node]anchor{}}
	return r.value(root.Content[0])
}

// yamlReader turns YAML into JSON, keeping the order of keys and the digits of numbers.
type yamlReader struct {
	anchors       map[*yaml.Node]anchor // those that have been read to their end
	read, aliased int                   // counts of values
}

// anchor is a value that its aliases share.
type anchor struct {
	value jsonschema.Value
	size  int
}

func (r *yamlReader) value(n *yaml.Node) (v jsonschema.Value, err error) {
	if before := r.read + r.aliased; n.Anchor != "" {
		defer func() { r.anchors[n] = anchor{v, r.read + r.aliased - before} }()
	}
	r.read++
	switch n.Kind {
	case yaml.AliasNode:
		target, ok := r.anchors[n.Alias]
		if !ok {
			return v, fmt.Errorf("line %d: the alias *%s is inside its own anchor; use a $ref", n.Line, n.Value)
		}
		if r.aliased += target.size; r.aliased > maxAliased {
			return v, fmt.Errorf("its YAML aliases stand for more than %d values", maxAliased)
		}
		return target.value, nil
	case yaml.MappingNode:
		return r.object(n)
	case yaml.SequenceNode:
		v = jsonschema.Value{Type: jsonschema.Array, Items: make([]jsonschema.Value, len(n.Content))}
		for i := 0; i < len(n.Content) && err == nil; i++ {
			v.Items[i], err = r.value(n.Content[i])
		}
		return v, err
	}
	return scalarOf(n), nil
}

func (r *yamlReader) object(n *yaml.Node) (jsonschema.Value, error) {
	object, seen := newObject(), map[string]bool{}
	var merged []jsonschema.Value
	for i := 0; i < len(n.Content); i += 2 {
		key := n.Content[i]
		name, keyErr := r.value(key)
		v, err := r.value(n.Content[i+1])
		switch err := cmp.Or(keyErr, err); {
		case err != nil:
			return object, err
		case key.ShortTag() == "!!merge":
			merged = append(append(merged, v), v.Items...)
		case seen[name.Text]:
			return object, fmt.Errorf("line %d: the key %q is repeated", key.Line, name.Text)
		default:
			seen[name.Text] = true
			object.Add(name.Text, v)
		}
	}
	for _, other := range merged {
		for _, m := range other.Members {
			if !seen[m.Key] {
				seen[m.Key] = true
				object.Add(m.Key, m.Value)
			}
		}
	}
	return object, nil
}

// scalarOf returns a string for anything that JSON has no type for, such as a date.
func scalarOf(n *yaml.Node) jsonschema.Value {
	var flag bool
	switch tag := n.ShortTag(); {
	case tag == "!!null":
		return jsonschema.Value{Type: jsonschema.Null, Text: "null"}
	case tag == "!!bool" && n.Decode(&flag) == nil:
		return jsonschema.NewBoolean(flag)
	case tag == "!!int" || tag == "!!float":
		if v, err := jsonschema.Parse([]byte(n.Value)); err == nil {
			return v
		}
		// A leading zero is kept as text: it is more often a code, such as 01234, than a number.
		var number float64
		isCode := len(n.Value) > 1 && n.Value[0] == '0' && n.Value[1] <= '9'
		if !isCode && n.Decode(&number) == nil && !math.IsInf(number, 0) && !math.IsNaN(number) {
			return jsonschema.Value{Type: jsonschema.Number, Text: strconv.FormatFloat(number, 'f', -1, 64)}
		}
	}
	return jsonschema.NewString(n.Value)
}

func newObject() jsonschema.Value { return jsonschema.Value{Type: jsonschema.Object} }

func newArray(items ...jsonschema.Value) jsonschema.Value {
	return jsonschema.Value{Type: jsonschema.Array, Items: items}
}
