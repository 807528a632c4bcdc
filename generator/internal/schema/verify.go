package schema

import (
	"encoding/json"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/mcpgen/mcpgen/generator/internal/diag"
	"github.com/mcpgen/mcpgen/generator/internal/model"
	"github.com/mcpgen/mcpgen/internal/jsonschema"
	"github.com/mcpgen/mcpgen/internal/jsonschema/validator"
)

// verify checks a schema, and its defaults, examples and enums, with an independent validator.
func verify(schema json.RawMessage, origins []origin, diags *diag.List) error {
	tree, _ := jsonschema.Parse(schema) // it was just marshaled
	compiled, faults := validator.CompileGenerated(tree)
	if faults != nil {
		return errors.New(faults[0].Message)
	}
	for _, at := range origins {
		rules := at.value.Rules
		if rules.Default == nil && rules.Examples == nil && (rules.Enum == nil || rules.Keywords == nil) {
			continue
		}
		s := compiled.Root.At(at.pointer)
		if s == nil {
			return fmt.Errorf("it has no subschema at %s", at.pointer)
		}
		verifyLiterals(compiled, s, at, diags)
	}
	return nil
}

// verifyScalars checks the scalars of a schema that cannot be built because of another error, so that a
// bad default is reported in the same run.
func (s *serviceBuilder) verifyScalars(origins []origin) {
	for _, at := range origins {
		v := at.value
		if _, scalar := v.Shape.(model.Scalar); scalar && !v.Broken() && (v.Rules.Default != nil || v.Rules.Examples != nil) {
			at.pointer = ""
			s.schema(v, at, true)
		}
	}
}

func verifyLiterals(compiled *validator.Validator, s *jsonschema.Schema, at origin, diags *diag.List) {
	rules := at.value.Rules
	check := func(literal json.RawMessage) string {
		if hugeExponent.Match(literal) {
			return "a number is out of range" // the validator would panic
		}
		value, _ := jsonschema.Parse(literal) // the model made it as JSON
		return whyInvalid(compiled.Validate(s, value.Any()))
	}
	literals := slices.Clip(rules.Examples)
	if rules.Default != nil {
		literals = append(literals, *rules.Default)
	}
	for _, l := range literals {
		if why := check(l.JSON); why != "" && l.Keyword.Pos.IsValid() {
			at.report(diags, badLiteral(l, why))
		}
	}
	if rules.Enum != nil && !slices.ContainsFunc(rules.Enum, func(value json.RawMessage) bool { return check(value) == "" }) {
		at.report(diags, diag.Finding{Pos: at.value.Pos, Rule: diag.Impossible, Message: "no value of the enum keeps the other rules; widen or remove them"})
	}
}

func badLiteral(l model.Literal, why string) diag.Finding {
	return diag.Finding{Pos: l.Keyword.Pos, Rule: diag.BadDefault, Message: fmt.Sprintf("%s fails its own schema: %s; change the one or the other", l.Keyword, why)}
}

// whyInvalid returns the first reason for a validation error, or "" for nil.
func whyInvalid(err error) string {
	if err == nil {
		return ""
	}
	first := validator.Reasons(err)[0]
	return strings.TrimSpace(first.Pointer + " " + first.Message)
}

var hugeExponent = regexp.MustCompile(`[0-9][eE][-+]?[0-9]{4,}\s*($|[,\]}])`)
