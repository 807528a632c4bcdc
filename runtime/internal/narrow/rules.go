package narrow

import (
	"errors"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/mcpgen/mcpgen/internal/jsonschema"
	"github.com/mcpgen/mcpgen/internal/pattern"
)

// This file has the rules that an edit can add. None replaces a stricter one.

// Hide takes a property out of what may be sent.
func (n *Node) Hide() error {
	if n.isRequiredBySource() {
		return errors.New("it is required, so it cannot be hidden; narrow it with Enum, or hide the whole entry")
	}
	if n.parent.mentionsElsewhere(n.Name) {
		return errors.New("other rules of the schema name it, so it cannot be hidden")
	}
	n.isHidden = true
	return n.checkUnshared()
}

// Require makes a property required.
func (n *Node) Require() error {
	n.mustBeStated = true
	return n.parent.checkUnshared()
}

// Enum allows only these strings or numbers, each of which must be allowed now.
func (n *Node) Enum(texts []string) error {
	n, err := n.scalar(jsonschema.String, jsonschema.Number)
	if err != nil {
		return err
	}
	enum, allowed := value{Type: jsonschema.Array}, map[string]bool{}
	for _, text := range texts {
		v := jsonschema.NewString(text)
		if n.typ != jsonschema.String {
			if v, _ = jsonschema.Parse([]byte(text)); v.Type != jsonschema.Number {
				return fmt.Errorf("Enum has %q, which is not a number", text)
			}
		}
		if problem := n.try(v); problem != "" {
			return fmt.Errorf("an edit cannot widen it to %s: it %s", v.JSON(), problem)
		}
		if !allowed[v.Canonical()] {
			enum.Items, allowed[v.Canonical()] = append(enum.Items, v), true
		}
	}
	n.rules, n.hasEnum = n.rules.With("const", value{}).With("enum", enum), true
	n.checks = append(n.checks, func(v value) bool { return allowed[v.Canonical()] })
	return nil
}

// Pattern allows only the strings that match a regular expression.
func (n *Node) Pattern(expr string) error {
	n, err := n.scalar(jsonschema.String)
	if err != nil {
		return err
	}
	matches, err := pattern.Compile(expr)
	if err != nil {
		return fmt.Errorf("the pattern %s: %w", expr, err)
	}
	if old := n.rules.Get("pattern"); !old.Missing() && old.Text != expr {
		return fmt.Errorf("it has the pattern %s, and cannot have two", old.Text)
	}
	n.rules = n.rules.With("pattern", jsonschema.NewString(expr))
	n.checks = append(n.checks, func(v value) bool { return matches([]byte(v.Text)) })
	return nil
}

// Limit sets minimum, maximum, minLength, maxLength, minItems or maxItems.
func (n *Node) Limit(keyword string, limit float64) (err error) {
	typ := jsonschema.Keywords[keyword].AppliesTo
	if math.IsNaN(limit) || math.IsInf(limit, 0) || limit < 0 && typ != jsonschema.Number {
		return fmt.Errorf("%s cannot be %v", keyword, limit)
	}
	if typ != jsonschema.Array {
		n, err = n.scalar(typ)
	} else if err = n.open(); err == nil {
		err = n.checkType(typ)
	}
	if err != nil {
		return err
	}
	bound, side := strconv.FormatFloat(limit, 'f', -1, 64), 1
	if strings.HasPrefix(keyword, "max") {
		side = -1
	}
	isWithin := func(number string) bool { return compare(number, bound)*side >= 0 }
	if old := n.rules.Get(keyword); old.Missing() || !isWithin(old.Text) {
		n.rules = n.rules.With(keyword, value{Type: jsonschema.Number, Text: bound})
	}
	n.checks = append(n.checks, func(v value) bool { return isWithin(measure(v)) })
	return nil
}

func compare(a, b string) int { return jsonschema.ParseDecimal(a).Compare(jsonschema.ParseDecimal(b)) }

// measure returns the number that a limit applies to.
func measure(v value) string {
	switch v.Type {
	case jsonschema.Number:
		return v.Text
	case jsonschema.String:
		return strconv.Itoa(utf8.RuneCountInString(v.Text))
	}
	return strconv.Itoa(len(v.Items))
}

// scalar returns the node that takes a rule for one of the types.
func (n *Node) scalar(types ...jsonschema.Type) (*Node, error) {
	n, err := n.element()
	if err != nil {
		return nil, err
	}
	return n, n.checkType(types...)
}

func (n *Node) checkType(types ...jsonschema.Type) error {
	if !slices.ContainsFunc(types, func(t jsonschema.Type) bool { return n.typ != 0 && n.typ&^t == 0 }) {
		var names []string
		for _, t := range types {
			names = append(names, t.String())
		}
		return fmt.Errorf("this rule is for the type %s, but its type is %s", strings.Join(names, " or "), n.typ)
	}
	return n.checkUnshared()
}

// checkUnshared refuses to edit a part of a hand-written schema that another argument refers to.
func (n *Node) checkUnshared() error {
	for _, s := range jsonschema.Reachable(n.schema.source) {
		if s.Ref == nil || s.Ref == n.schema.source || n.parent == nil {
			continue
		}
		if target := s.Ref.Pointer() + "/"; strings.HasPrefix(target, n.pointer+"/") || strings.HasPrefix(n.pointer+"/", target) {
			return fmt.Errorf("the $ref at %s shares its schema; move that to $defs", s.Pointer())
		}
	}
	return nil
}

func (n *Node) isRequiredBySource() bool {
	return slices.Contains(n.parent.rules.Get("required").Texts(), n.Name)
}

// mentionsElsewhere reports whether a hand-written object has rules about a key besides its property.
func (n *Node) mentionsElsewhere(key string) bool {
	whole := n.schema.withDefinitions(n.rules.With("properties", value{}))
	return slices.ContainsFunc(jsonschema.Possible(whole), func(s *jsonschema.Schema) bool {
		return s.Property(key) != nil || jsonschema.Requires(key, s) || slices.ContainsFunc(s.Dependencies(), func(d jsonschema.Dependency) bool {
			return d.Key == key || slices.Contains(d.Required, key)
		})
	})
}
