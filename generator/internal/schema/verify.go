package schema

import (
	"bytes"
	"encoding/json"
	"fmt"
	"net/url"
	"regexp"
	"slices"
	"strings"

	santhosh "github.com/santhosh-tekuri/jsonschema/v5"

	"github.com/mcpgen/mcpgen/generator/internal/diag"
	"github.com/mcpgen/mcpgen/generator/internal/model"
	"github.com/mcpgen/mcpgen/internal/jsonschema"
	"github.com/mcpgen/mcpgen/internal/jsonschema/validator"
)

const schemaURL = "mcpgen:schema"

// verify has an independent validator check a schema, and the values that it gives as valid.
func verify(schema json.RawMessage, places []place, diags *diag.List) error {
	c := validator.NewCompiler()
	c.AssertContent = true
	if err := c.AddResource(schemaURL, bytes.NewReader(schema)); err != nil {
		return err
	}
	if _, err := c.Compile(schemaURL); err != nil {
		return err
	}
	for _, at := range places {
		rules := at.value.Rules
		if rules.Default == nil && rules.Examples == nil && (rules.Enum == nil || rules.Keywords == nil) {
			continue
		}
		node, err := c.Compile(schemaURL + "#" + (&url.URL{Fragment: at.pointer}).EscapedFragment())
		if err != nil {
			return err
		}
		verifyLiterals(node, at, diags)
	}
	return nil
}

// verifyApart checks the scalars of a schema that an error keeps from being
// made whole, so that a bad default does not wait for the next run.
func (s *serviceBuilder) verifyApart(places []place) {
	for _, at := range places {
		v := at.value
		if _, scalar := v.Shape.(model.Scalar); scalar && !v.Broken() && (v.Rules.Default != nil || v.Rules.Examples != nil) {
			at.pointer = ""
			s.schema(v, at, true)
		}
	}
}

func verifyLiterals(node *santhosh.Schema, at place, diags *diag.List) {
	rules := at.value.Rules
	check := func(literal json.RawMessage) string {
		if hugeExponent.Match(literal) {
			return "a number is out of range" // the validator would panic
		}
		value, _ := jsonschema.Parse(literal) // the model made it as JSON
		return whyInvalid(node.Validate(value.Any()))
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
