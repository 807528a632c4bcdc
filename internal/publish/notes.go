package publish

import (
	"cmp"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/mcpgen/mcpgen/internal/jsonschema"
)

// note collects the rules that a description does not state yet.
type note struct {
	description string          // in lower case
	words       map[string]bool // the words and numbers of the description
	phrase      string          // the same in their order, each between spaces
	facts       []string
}

var wordOrNumber = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`\B-[0-9]+(\.[0-9]+)?|[0-9]+(\.[0-9]+)?|[a-z]+|[<>≤≥–]`)
})

// addNote ends the description of s with the range, form and default of its
// value, as in "(1 to 50; default 10)". Codex and opencode drop those keywords.
func addNote(s *schema, rules schema) {
	description := s.Get("description").Text
	n := note{description: strings.ToLower(description), words: map[string]bool{}}
	n.phrase = phraseOf(n.description)
	for word := range strings.FieldsSeq(n.phrase) {
		n.words[word] = true
	}
	n.addNumberRules(rules)
	n.addSpan(rules.Get("minLength").Text, rules.Get("maxLength").Text, "character")
	n.addSpan(rules.Get("minItems").Text, rules.Get("maxItems").Text, "item")
	n.addSpan(rules.Get("minProperties").Text, rules.Get("maxProperties").Text, "key")
	if rules.Get("uniqueItems").IsTrue() {
		n.add("no duplicates", n.hasAny("unique distinct duplicates"))
	}
	if excluded := rules.Get("not").Get("const"); !excluded.Missing() {
		n.add("not "+excluded.JSON(), false)
	}
	n.addForm(rules)
	if value := s.Get("default"); !value.Missing() {
		n.add("default "+value.JSON(), n.saysDefault(value))
	}
	if n.facts == nil {
		return
	}
	separator := " "
	if strings.Contains(description, "\n") {
		separator = "\n" // or the note would seem to belong to the last item of a list
	}
	describe(s, strings.TrimSpace(description+separator+"("+strings.Join(n.facts, "; ")+")"))
}

// add adds a fact, unless the description has it in other words or in the same ones.
func (n *note) add(fact string, alreadySaid bool) {
	lower := strings.ToLower(fact)
	if !alreadySaid && !strings.Contains(n.description, lower+")") && !strings.Contains(n.description, lower+";") {
		n.facts = append(n.facts, fact)
	}
}

// hasAny reports whether the description has any of the space-separated words.
func (n *note) hasAny(words string) bool {
	return slices.ContainsFunc(strings.Fields(words), func(word string) bool { return n.words[word] })
}

var numberRange = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`(-?[0-9.]+) (?:to|–) (-?[0-9.]+)`) })

// phraseOf returns the words and numbers of text, with each range spelled out.
func phraseOf(text string) string {
	words := wordOrNumber().FindAllString(strings.ReplaceAll(text, ",000", "000"), -1)
	return " " + numberRange().ReplaceAllString(strings.Join(words, " "), "from $1 up to $2") + " "
}

// says reports whether the description has a value in any of the comma-separated phrases, in which # stands for it.
// A value elsewhere may be there for another reason.
func (n *note) says(value, phrases string) bool {
	value = strings.TrimSpace(phraseOf(strings.ToLower(value)))
	return value != "" && slices.ContainsFunc(strings.Split(phrases, ","), func(phrase string) bool {
		return strings.Contains(n.phrase, " "+strings.ReplaceAll(phrase, "#", value)+" ")
	})
}

func (n *note) saysDefault(v jsonschema.Value) bool {
	return n.hasValue(v) && n.says(cmp.Or(v.Text, v.JSON()), "default #,default is #,default of #,defaults to #,# by default,# is the default,# the default,# default")
}

func (n *note) hasValue(v jsonschema.Value) bool {
	if v.Type == jsonschema.Number {
		return n.words[v.Text]
	}
	text := strings.ToLower(cmp.Or(v.Text, v.JSON()))
	return n.words[text] || wordOrNumber().FindString(text) != text && strings.Contains(n.description, text)
}

func (n *note) addNumberRules(rules schema) {
	if enum := rules.Get("enum"); isWithheld("enum", enum) {
		isMissing := func(v jsonschema.Value) bool { return !n.hasValue(v) }
		n.add("one of "+strings.Join(enum.Texts(), ", "), !slices.ContainsFunc(enum.Items, isMissing))
	}
	if low := rules.Get("exclusiveMinimum").Text; low != "" {
		n.add("above "+low, n.words[low] && n.hasAny("above greater exclusive") || low == "0" && n.words["positive"])
	}
	n.addSpan(rules.Get("minimum").Text, rules.Get("maximum").Text, "")
	if high := rules.Get("exclusiveMaximum").Text; high != "" {
		n.add("below "+high, n.words[high] && n.hasAny("below less exclusive"))
	}
	if step := rules.Get("multipleOf").Text; step != "" {
		n.add("a multiple of "+step, n.words[step] && n.hasAny("multiple multiples step steps increments"))
	}
}

// addSpan adds inclusive bounds on a number or, with a unit, on a count. Either bound may be "".
func (n *note) addSpan(low, high, unit string) {
	if unit != "" && low == "0" {
		low = ""
	}
	if unit != "" {
		unit = " " + unit
		if cmp.Or(high, low) != "1" {
			unit += "s"
		}
	}
	saysBoth := low != "" && high != "" && n.says(high, low+" #,between "+low+" and #")
	saysLow := saysBoth || low == "" || n.says(low, "least #,min #,minimum #,minimum is #,minimum of #,from #,# or more,≥ #,> #")
	saysHigh := saysBoth || high == "" || n.says(high, "most #,max #,maximum #,maximum is #,maximum of #,up to #,limit #,≤ #,< #")
	switch {
	case saysLow && saysHigh:
	case low == high:
		n.add("exactly "+low+unit, false)
	case saysLow:
		n.add("at most "+high+unit, false)
	case saysHigh && low == "1" && unit != "":
		n.add("not empty", n.words["empty"])
	case saysHigh:
		n.add("at least "+low+unit, false)
	default:
		n.add(low+" to "+high+unit, false)
	}
}

// formatNotes holds, for each format, how a note says it, and the words by which an author may have said it.
var formatNotes = map[string]struct{ fact, words string }{
	"date":      {"YYYY-MM-DD", "yyyy"},
	"date-time": {"YYYY-MM-DDThh:mm:ssZ", "3339 8601"},
	"time":      {"hh:mm:ssZ", "3339 8601"},
	"duration":  {"ISO 8601, such as PT1H30M", "8601"},
	"email":     {"an email address", "email"},
	"hostname":  {"a host name", "host hostname"},
	"ipv4":      {"an IPv4 address", "ipv"},
	"ipv6":      {"an IPv6 address", "ipv"},
	"uri":       {"an absolute URI", "uri url"},
	"uuid":      {"a UUID", "uuid"},
}

// maxPattern is the length past which a pattern tells a model less than an example or a format does.
const maxPattern = 64

// addForm says what a string looks like.
func (n *note) addForm(rules schema) {
	if !rules.Get("enum").Missing() {
		return // every host shows the values
	}
	if encoding := rules.Get("contentEncoding").Text; encoding != "" {
		n.add(encoding, strings.Contains(n.description, encoding))
	}
	format, pattern, examples := rules.Get("format").Text, rules.Get("pattern"), rules.Get("examples").Items
	if known, ok := formatNotes[format]; ok {
		n.add(known.fact, n.hasAny(known.words))
	} else if format != "" {
		n.add("format "+format, n.hasValue(rules.Get("format")))
	}
	isShownOtherwise := format != "" || examples != nil
	if !pattern.Missing() && (!isShownOtherwise || isWithheld("pattern", pattern) || format == "" && len(pattern.Text) <= maxPattern) {
		n.add("matches "+pattern.Text, n.hasValue(pattern))
	}
	// An example of free text, which has only a length, shows no form.
	isFreeText := pattern.Missing() && (!rules.Get("minLength").Missing() || !rules.Get("maxLength").Missing())
	if examples != nil && examples[0].Type == jsonschema.String && format == "" && !isFreeText {
		n.add("such as "+examples[0].JSON(), slices.ContainsFunc(examples, n.hasValue))
	}
}
