package importer

import (
	"encoding/json"
	"fmt"
	"go/token"
	"go/types"
	"maps"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/mcpgen/mcpgen/generator/contract"
	"github.com/mcpgen/mcpgen/generator/internal/annotations"
	"github.com/mcpgen/mcpgen/generator/internal/diag"
)

var iconURL = regexp.MustCompile(`^(https://[^/?#%]|data:)`)

// addCommonDirectives adds the doc comment and the directives that any kind of entry can have.
func (s *server) addCommonDirectives(fn *method, title, description string, icons []mcp.Icon, meta mcp.Meta, extra contract.Extra) {
	title = oneLine(title)
	if title != "" {
		fn.add("title", annotations.SpellArgument(title))
	}
	if doc, exact := docFor(fn.name, description, aMethod); exact {
		fn.doc = doc
	} else {
		for line := range strings.Lines(strings.TrimSpace(sanitize(description))) {
			fn.add("description", strings.TrimSpace(line))
		}
	}
	for _, icon := range icons {
		if isWord(icon.Source) && iconURL.MatchString(icon.Source) {
			fn.add("icon", icon.Source)
		} else {
			s.notef(fn, "an icon is left out, since clients load only https: and data: URLs")
		}
	}
	for _, key := range slices.Sorted(maps.Keys(meta)) {
		if value, err := json.Marshal(meta[key]); err == nil && annotations.IsMetaKey(key) {
			fn.add("meta", key, escapeInvisible(string(value)))
			// A server need not list its pages.
			fn.allowed[diag.AppLink] = fn.allowed[diag.AppLink] || strings.Contains(string(value), `"ui://`)
		} else {
			s.notef(fn, "%q is left out of its _meta, being malformed or reserved", key)
		}
	}
	for _, list := range []struct {
		directive string
		words     []string
	}{{"alias", extra.Aliases}, {"scope", extra.Scopes}} {
		// A malformed scope is written too, so that the generator reports it instead of it being lost.
		if list.words != nil {
			fn.add(list.directive, oneLine(strings.Join(list.words, " ")))
		}
	}
	if extra.Task != nil {
		fn.add(append([]string{"task"}, extra.Task.Words()...)...)
	}
	s.addQuestions(fn, extra.Questions)
}

// escapeInvisible escapes the characters that sanitize would replace, so that JSON keeps its meaning in a comment.
func escapeInvisible(json string) string {
	var b strings.Builder
	for _, r := range json {
		if sanitize(string(r)) == string(r) {
			b.WriteRune(r)
		} else {
			fmt.Fprintf(&b, `\u%04x`, r)
		}
	}
	return b.String()
}

func (fn *method) addHints(a *mcp.ToolAnnotations) {
	if words := contract.HintWords(a); words != nil {
		fn.add("hints", strings.Join(words, " "))
	}
}

// answer is a parameter that receives the answer to a question.
type answer struct {
	param string
	typ   goType
}

func (s *server) addQuestions(fn *method, questions []contract.Question) {
	params := newScope("ctx", "in")
	for _, q := range questions {
		wording := strconv.Quote("Go ahead with " + strings.Join(words(fn.name), " ") + "?")
		var typ goType
		if q.Schema != nil {
			typ = s.arguments(fn, q.Schema, exportedName(q.Key), "an answer for ", nil)
		}
		if typ == nil {
			fn.add("ask", wording)
			continue
		}
		if q.Optional {
			typ = pointerTo{typ}
		}
		first, rest, _ := strings.Cut(q.Key, "_")
		param := strings.ToLower(camel(first)) + camel(rest)
		if !token.IsIdentifier(param) || types.Universe.Lookup(param) != nil {
			param = "answer"
		}
		fn.answers = append(fn.answers, answer{params.claim(param), typ})
		fn.add("ask", fn.answers[len(fn.answers)-1].param, wording)
	}
	if questions != nil {
		s.notef(fn, "a contract does not hold the wording of questions; write it")
	}
}
