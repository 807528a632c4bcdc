package narrow

import (
	"cmp"
	"errors"
	"fmt"
	"math/big"
	"slices"

	"github.com/mcpgen/mcpgen/internal/jsonschema"
)

// This file decides which values pass an edit.

// Allows reports whether a value that the source allows passes the edit too.
// A function takes null, or no value, as it does the zero value.
func (n *Node) Allows(v value) bool {
	if v.Missing() || v.Type == jsonschema.Null {
		return n.allowsZero()
	}
	if n.item != nil {
		items := v.Items
		for _, m := range v.Members {
			items = append(items, m.Value)
		}
		if !all(items, n.item.Allows) {
			return false
		}
	}
	return n.passesChecks(v) && all(n.fields, func(f *Node) bool {
		if member := v.Get(f.Name); !member.Missing() {
			return f.Allows(member)
		}
		return !f.mustBeStated && f.AllowsAbsence()
	})
}

// AllowsText is [Node.Allows] for a suggestion. That of a list is one item.
func (n *Node) AllowsText(text string) bool {
	for n.item != nil {
		n = n.item
	}
	v := jsonschema.NewString(text)
	if n.checks != nil && n.typ != jsonschema.String {
		if v, _ = jsonschema.Parse([]byte(text)); v.Type != jsonschema.Number {
			return false
		}
	}
	return n.passesChecks(v)
}

// AllowsAbsence reports whether the value that a function gets for a property that was left out passes the edit.
func (n *Node) AllowsAbsence() bool { return !n.IsNarrowed() || n.Allows(n.annotation("default")) }

var zeros = map[jsonschema.Type]value{
	jsonschema.String:  jsonschema.NewString(""),
	jsonschema.Integer: {Type: jsonschema.Number, Text: "0"},
	jsonschema.Number:  {Type: jsonschema.Number, Text: "0"},
	jsonschema.Array:   {Type: jsonschema.Array},
}

func (n *Node) allowsZero() bool {
	// A list that cannot be sent empty may be a Go array, whose zero value has items.
	if n.item != nil && compare(cmp.Or(n.rules.Get("minItems").Text, "0"), "0") > 0 && !n.item.allowsZero() {
		return false
	}
	// A hand-written schema's defaults apply only inside an object that was sent.
	return n.passesChecks(zeros[n.typ]) && all(n.fields, func(f *Node) bool {
		return f.AllowsAbsence() && (!n.schema.isHandWritten || f.allowsZero())
	})
}

func (n *Node) passesChecks(v value) bool {
	return all(n.checks, func(check func(value) bool) bool { return check(v) })
}

func all[T any](items []T, holds func(T) bool) bool {
	return !slices.ContainsFunc(items, func(item T) bool { return !holds(item) })
}

// IsNarrowed reports whether an edit has changed what may be sent for the node, or inside it.
func (n *Node) IsNarrowed() bool {
	return n.checks != nil || n.isHidden || n.mustBeStated || n.item != nil && n.item.IsNarrowed() || slices.ContainsFunc(n.fields, (*Node).IsNarrowed)
}

// IsHidden reports whether an edit has hidden the property.
func (n *Node) IsHidden() bool { return n.isHidden }

// IsRequired reports whether the property must be sent, by the source's rules or the edit's.
func (n *Node) IsRequired() bool {
	return n.isRequiredBySource() || n.mustBeStated || !n.AllowsAbsence()
}

// Values returns the only values that the edit has left for the node or its items, or nil if there is no such list.
func (n *Node) Values() (texts []string) {
	if n.item != nil {
		return n.item.Values()
	}
	return n.enum().Texts()
}

// enum returns the values of enum or const that pass the edit. It is missing if the node has neither.
func (n *Node) enum() value {
	enum := n.rules.Get("enum")
	if only := n.rules.Get("const"); !only.Missing() {
		enum = value{Type: jsonschema.Array, Items: []value{only}}
	}
	enum.Items = slices.DeleteFunc(slices.Clone(enum.Items), func(v value) bool { return !n.Allows(v) })
	return enum
}

// Check returns an error for each place where the edit has left no valid value.
func (s *Schema) Check() error { return s.root.check() }

func (n *Node) check() error {
	var errs []error
	if why := n.whyImpossible(); why != "" && n.parent == nil {
		errs = append(errs, errors.New("no call is valid, since "+why))
	} else if why != "" {
		errs = append(errs, fmt.Errorf("argument %q: no value is valid, since %s", n.path(), why))
	}
	if n.isHidden {
		return errors.Join(errs...)
	}
	if err := n.checkRecursion(); err != nil {
		return errors.Join(append(errs, err)...)
	}
	for _, inner := range append(slices.Clip(n.fields), n.item) {
		if inner != nil && inner.IsNarrowed() {
			errs = append(errs, inner.check())
		}
	}
	return errors.Join(errs...)
}

func (n *Node) whyImpossible() string {
	isBelow := func(keyword string, count int) bool {
		least := n.rules.Get(keyword).Rat()
		return least != nil && least.Cmp(big.NewRat(int64(count), 1)) > 0
	}
	shown := slices.DeleteFunc(slices.Clone(n.fields), (*Node).IsHidden)
	switch enum := n.enum(); {
	case n.isHidden && n.IsRequired():
		return "it is hidden, and the edit does not allow it to be left out"
	case n.isHidden:
	case !enum.Missing() && len(enum.Items) == 0:
		return "its enum has no value left"
	case n.isEmptySpan("minLength", "maxLength"), n.isEmptySpan("minItems", "maxItems"), n.typ&jsonschema.Number != 0 && n.hasNoNumber():
		return "nothing lies between its limits"
	case n.item != nil && n.rules.Get("uniqueItems").IsTrue() && n.item.Values() != nil && isBelow("minItems", len(n.item.Values())):
		return "it needs more different items than its enum has"
	case n.rules.Get("additionalProperties").IsFalse() && !n.has("patternProperties") && isBelow("minProperties", len(shown)):
		return "it needs more properties than are left"
	}
	return ""
}

func (n *Node) isEmptySpan(low, high string) bool {
	return n.has(low) && n.has(high) && compare(n.rules.Get(low).Text, n.rules.Get(high).Text) > 0
}

// hasNoNumber reports whether some lower and upper bound leave no number, or no multiple, between them.
func (n *Node) hasNoNumber() bool {
	step := n.rules.Get("multipleOf").Rat()
	if n.typ == jsonschema.Integer && step == nil {
		step = big.NewRat(1, 1)
	} else if n.typ == jsonschema.Integer {
		step.SetInt(new(big.Int).Set(step.Num())) // its least whole multiple
	}
	for lowKeyword, isLowOpen := range map[string]bool{"minimum": false, "exclusiveMinimum": true} {
		for highKeyword, isHighOpen := range map[string]bool{"maximum": false, "exclusiveMaximum": true} {
			low, high, isOpen := n.rules.Get(lowKeyword).Rat(), n.rules.Get(highKeyword).Rat(), isLowOpen
			if low == nil || high == nil {
				continue
			}
			if step != nil {
				low, isOpen = firstMultiple(step, low, isOpen), false
			}
			if order := low.Cmp(high); order > 0 || order == 0 && (isOpen || isHighOpen) {
				return true
			}
		}
	}
	return false
}

// firstMultiple returns the least multiple of step that is above low, or equal to it unless isOpen.
func firstMultiple(step, low *big.Rat, isOpen bool) *big.Rat {
	steps := new(big.Rat).Quo(low, step)
	count := new(big.Int).Div(steps.Num(), steps.Denom()) // rounds down
	if isOpen || !steps.IsInt() {
		count.Add(count, big.NewInt(1))
	}
	return steps.Mul(new(big.Rat).SetInt(count), step)
}
