package contract

import (
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	"github.com/mcpgen/mcpgen/internal/jsonschema"
)

// Impact says how a change affects the clients of the old contract.
type Impact string

// The impacts.
const (
	Breaking Impact = "breaking" // also for a change that cannot be shown to be safe
	Safe     Impact = "safe"
	Wording  Impact = "wording"
)

// Change is one difference between two contracts.
type Change struct {
	Impact Impact `json:"impact"`
	// Kind is "server", "tool", "resource", "resource template", "prompt" or "setting".
	Kind string `json:"kind"`
	// Name is the entry's name or URI; after a rename, the new one.
	Name string `json:"name,omitempty"`
	// Part is "input", "output" or `question "KEY"`; empty for the entry itself.
	Part string `json:"part,omitempty"`
	// Path is the field within the part, such as lines[].quantity.
	Path    string          `json:"path,omitempty"`
	Keyword string          `json:"keyword,omitempty"`
	Old     json.RawMessage `json:"old,omitempty"`
	New     json.RawMessage `json:"new,omitempty"`
	Message string          `json:"message"`
	// Reason and Remedy are given for each breaking change.
	Reason string `json:"reason,omitempty"`
	Remedy string `json:"remedy,omitempty"`
}

// Place says where the change is.
func (c Change) Place() string {
	where := c.Kind
	if c.Name != "" {
		where += fmt.Sprintf(" %q", c.Name)
	}
	if c.Part != "" {
		where += ", " + c.Part
	}
	if c.Path != "" {
		where += fmt.Sprintf(" field %q", c.Path)
	}
	return where
}

// String says where the change is, and what it is.
func (c Change) String() string { return c.Place() + ": " + c.Message }

// verdict is the impact of a difference and, if it is breaking, the reason and the remedy.
type verdict struct {
	impact         Impact
	reason, remedy string
}

var (
	safe    = verdict{impact: Safe}
	wording = verdict{impact: Wording}
)

func breaks(reason, remedy string) verdict { return verdict{Breaking, reason, remedy} }

func undecided(why string) verdict {
	return breaks("cannot tell whether this is safe, since "+why, "restore it, or confirm for yourself that no client depends on it")
}

// unless returns the safe verdict if isSafe is true, and otherwise v.
func (v verdict) unless(isSafe bool) verdict {
	if isSafe {
		return safe
	}
	return v
}

// location is the part of a contract that is being compared. Its methods record the changes found there.
type location struct {
	changes          *[]Change
	kind, name, part string
	path             *step
	// whyUndecidable, if set, is the reason why no change of meaning here can be shown to be safe.
	whyUndecidable string
}

// step is the last element of a field's path. The path becomes a string only when a change is recorded.
type step struct {
	parent *step
	text   string
}

func (s *step) String() string {
	const maxSteps = 50
	var path string
	for n := 0; s != nil; s, n = s.parent, n+1 {
		if n == maxSteps {
			return "…" + path
		}
		path = s.text + path
	}
	return strings.TrimPrefix(path, ".")
}

func (at location) to(text string) location {
	at.path = &step{at.path, text}
	return at
}

func (at location) in(part string) location {
	at.part = part
	return at
}

func (at location) undecidable(why string) location {
	at.whyUndecidable = why
	return at
}

// recordMessage records a change that has no values to show.
func (at location) recordMessage(v verdict, keyword, message string) {
	at.record(v, keyword, message, jsonschema.Value{}, jsonschema.Value{})
}

// compare records a change if a keyword's values differ.
func (at location) compare(v verdict, keyword string, before, now jsonschema.Value) {
	if !jsonschema.Equal(before, now) {
		at.changed(v, keyword, before, now)
	}
}

func (at location) changed(v verdict, keyword string, before, now jsonschema.Value) {
	a, b := excerpts(before.JSON(), now.JSON())
	at.record(v, keyword, fmt.Sprintf("%s changed from %s to %s", keyword, a, b), before, now)
}

func (at location) record(v verdict, keyword, message string, before, now jsonschema.Value) {
	if at.whyUndecidable != "" && v.impact != Wording {
		v = undecided(at.whyUndecidable)
	}
	*at.changes = append(*at.changes, Change{
		Impact: v.impact, Kind: at.kind, Name: at.name, Part: at.part, Path: at.path.String(), Keyword: keyword,
		Old: raw(before), New: raw(now), Message: message, Reason: v.reason, Remedy: v.remedy,
	})
}

// valueOf returns a field of an entry as JSON. An empty field gives a missing value.
func valueOf[T any](field T) jsonschema.Value {
	data, _ := json.Marshal(field) // it was read from JSON, or is about to be written as JSON
	if slices.Contains([]string{"null", `""`, "[]", "{}"}, string(data)) {
		return jsonschema.Value{}
	}
	v, _ := jsonschema.Parse(data)
	return v
}

func raw(v jsonschema.Value) json.RawMessage {
	if v.Missing() {
		return nil
	}
	return json.RawMessage(v.JSON())
}

// excerpts shortens two long texts to where they first differ.
func excerpts(before, now string) (a, b string) {
	const width, lead = 60, 20
	x, y := []rune(before), []rune(now)
	same := 0
	for same < min(len(x), len(y)) && x[same] == y[same] {
		same++
	}
	cut := func(text []rune) string {
		switch {
		case len(text) == 0:
			return "none"
		case len(text) <= width:
			return string(text)
		}
		var head, tail string
		if same > lead {
			head, text = "…", text[same-lead:]
		}
		if len(text) > width {
			text, tail = text[:width], "…"
		}
		return head + string(text) + tail
	}
	return cut(x), cut(y)
}
