package contract

import (
	"encoding/json"
	"fmt"
	"math"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/mcpgen/mcpgen/generator/internal/diag"
	"github.com/mcpgen/mcpgen/internal/jsonschema"
)

// Part is a part of a tool's entry.
type Part string

// The parts that hold a schema.
const (
	InputSchema  Part = "inputSchema"
	OutputSchema Part = "outputSchema"
)

// HostFinding is something in a tool's entry that a known host refuses or mangles.
type HostFinding struct {
	Rule    *diag.Rule
	Part    Part   // empty for the entry itself
	Pointer string // into the part
	Message string
}

// The limits of known hosts. The help of each rule names the host.
const (
	maxTools       = 128
	maxJoinedName  = 60
	maxDescription = 2048
	maxInputBytes  = 5000
	maxOutputBytes = 20000
)

var (
	toolName     = regexp.MustCompile(`^[A-Za-z0-9_-]{1,64}$`)
	propertyName = regexp.MustCompile(`^[A-Za-z0-9_.-]{1,64}$`)
)

type hostCheck struct {
	part     Part
	findings []HostFinding
}

func (h *hostCheck) addf(rule *diag.Rule, pointer, format string, args ...any) {
	h.findings = append(h.findings, HostFinding{rule, h.part, pointer, fmt.Sprintf(format, args...)})
}

// CheckHosts returns what known hosts would mishandle in a tool, given its index in the server's list.
// In most hosts, one bad tool makes the whole server unusable.
func CheckHosts(server string, index int, tool Tool) []HostFinding {
	var h hostCheck
	if !toolName.MatchString(tool.Name) {
		h.addf(diag.ToolName, "", "Claude Desktop hides every tool if one is named like %q; name it with //mcp:tool NAME, in at most 64 ASCII letters, digits, _ and -", tool.Name)
	} else if n := len(server) + len(tool.Name); n > maxJoinedName {
		h.addf(diag.LongName, "", "the server's and the tool's names come to %d characters, and Cursor drops or shortens a tool past %d; shorten one", n, maxJoinedName)
	}
	if n := utf8.RuneCountInString(tool.Description); n > maxDescription {
		h.addf(diag.LongDescription, "", "the description has %d characters, and older Claude Code cuts it at %d; shorten it", n, maxDescription)
	}
	if index == maxTools {
		h.addf(diag.ManyTools, "", "VS Code fails every prompt with over %d tools; split the server, or put //mcp:allow %s on the package", maxTools, diag.ManyTools.Name)
	}
	h.schema(InputSchema, tool.InputSchema, maxInputBytes, "Codex strips the descriptions, then the structure, of one over %d; name the fields that matter with //mcp:args, or shorten descriptions")
	h.schema(OutputSchema, tool.OutputSchema, maxOutputBytes, "one over %d crowds the model's context; name the fields that matter with //mcp:view, or add //mcp:output none")
	return h.findings
}

func (h *hostCheck) schema(part Part, raw json.RawMessage, maxBytes int, tooLarge string) {
	value, _ := jsonschema.Parse(raw)
	if value.Type != jsonschema.Object {
		return // the tool has no such schema
	}
	h.part = part
	if len(raw) > maxBytes {
		h.addf(diag.LargeSchema, "", "the %s has %d bytes, and "+tooLarge, part, len(raw), maxBytes)
	}
	if !value.Get("$schema").Missing() {
		h.addf(diag.SchemaVersion, "", "VS Code omits, or Claude blocks, a tool whose schema has $schema; remove it")
	}
	for _, keyword := range combinators {
		if !value.Get(keyword).Missing() {
			h.addf(diag.RootCombinator, "", "Anthropic's and OpenAI's APIs refuse every request if a schema has %s at its root; move it into a property", keyword)
		}
	}
	h.subschema(jsonschema.Read(value))
}

func (h *hostCheck) subschema(s *jsonschema.Schema) {
	if s.Get("type").Type == jsonschema.Array {
		h.addf(diag.TypeList, s.Pointer(), "Gemini fails the request on a list of types; give one type, or use anyOf")
	}
	if typ := s.Get("type").Text; typ == "object" && s.Get("properties").Missing() || typ == "array" && s.Get("items").Missing() {
		h.addf(diag.BareContainer, s.Pointer(), "OpenAI, VS Code and Gemini refuse an object without properties and an array without items; add them")
	}
	if h.part == InputSchema {
		h.inputSubschema(s)
	}
	for _, keyword := range []string{"properties", "$defs", "definitions", "patternProperties"} {
		for _, named := range slices.SortedFunc(slices.Values(s.Subs(keyword)), jsonschema.CompareKeys) {
			if keyword == "properties" {
				h.property(named)
			}
			h.subschema(named)
		}
	}
	for _, inner := range s.Subs("items", "additionalProperties", "prefixItems", "allOf", "anyOf", "oneOf") {
		h.subschema(inner)
	}
}

func (h *hostCheck) property(s *jsonschema.Schema) {
	name, isObject := s.Key, s.Type == jsonschema.Object
	if !isObject {
		h.addf(diag.BooleanSchema, s.Pointer(), "the TypeScript SDK loses every tool if the schema of a property, here %q, is true or false; write an object", name)
	}
	if h.part != InputSchema {
		return
	}
	if !propertyName.MatchString(name) {
		h.addf(diag.PropertyName, s.Pointer(), "Anthropic's API refuses a property named like %q; rename it with at most 64 ASCII letters, digits, _, . and -, or if the type is not yours, take a struct of your own", name)
	}
	if isObject && !s.Has("type", "$ref", "enum", "const") && !s.Has(combinators...) {
		h.addf(diag.Untyped, s.Pointer(), "%q has no type, so some hosts send its value as a string; give it one, as with type=object", name)
	}
}

func (h *hostCheck) inputSubschema(s *jsonschema.Schema) {
	if s.Has("$ref") {
		h.addf(diag.Recursion, s.Pointer(), "for a $ref, as a recursive type needs, Claude Code sends a string and Copilot Studio hides the tool; inline it, or flatten the type into a list of items that name their parent, or leave the field out with //mcp:args")
	}
	if slices.ContainsFunc(s.Get("enum").Items, func(v jsonschema.Value) bool { return v.Type == jsonschema.Number }) {
		h.addf(diag.NumericEnum, s.Pointer(), "Gemini fails the request on an enum of numbers; use strings, or minimum and maximum")
	}
	for _, keyword := range []string{"minimum", "maximum", "exclusiveMinimum", "exclusiveMaximum"} {
		bound, ok := s.Rules[keyword]
		if ok && strings.HasPrefix(keyword, "exclusive") {
			h.addf(diag.ExclusiveBound, s.Pointer(), "Gemini fails the request on %s; use an inclusive bound", keyword)
		}
		if f, _ := strconv.ParseFloat(bound.Text, 64); math.Abs(f) > 1<<53 {
			h.addf(diag.HugeBound, s.Pointer(), "Anthropic's and OpenAI's APIs refuse a bound as large as %s; remove it, since the range of the Go type is enforced anyway", bound.Text)
		}
	}
}
