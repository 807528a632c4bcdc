package annotations

import (
	"bytes"
	"cmp"
	"encoding/json"
	"go/token"
	"mime"
	"net/url"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/mcpgen/mcpgen/generator/internal/diag"
	"github.com/mcpgen/mcpgen/internal/suggest"
	"github.com/mcpgen/mcpgen/runtime/bind"
)

// arguments is what the parse function of a directive gets. The function reports
// each mistake, and returns as much as it understood so that checking can go on.
type arguments struct {
	*Directive
	diags *diag.List
}

func (a *arguments) errorf(format string, args ...any) { a.report(diag.Directive, format, args...) }

func (a *arguments) report(rule *diag.Rule, format string, args ...any) {
	a.Malformed = true
	a.diags.Addf(a.Pos, rule, format, args...)
}

// list splits the arguments at spaces and commas.
func (a *arguments) list() []string { return strings.Fields(strings.ReplaceAll(a.text, ",", " ")) }

// cut returns the first word, and the rest.
func (a *arguments) cut() (first, rest string) {
	if words := strings.Fields(a.text); len(words) > 0 {
		first = words[0]
	}
	return first, strings.TrimSpace(a.text[len(first):])
}

func noArguments(*arguments) struct{} { return struct{}{} }

func plainText(a *arguments) string { return a.text }

func quotableText(a *arguments) string { return unquote(a.text) }

// unquote returns the contents of a Go string in double quotes, and any other text as it is.
func unquote(text string) string {
	if inside, err := strconv.Unquote(text); err == nil && text[0] == '"' {
		return inside
	}
	return text
}

func relativePath(a *arguments) string {
	path := quotableText(a)
	if strings.ContainsAny(path, `\:`) || strings.HasPrefix(path, "/") {
		a.errorf("%s would not be the same place on every machine; give a path from this folder, with forward slashes", path)
	}
	return path
}

// URI is the argument of //mcp:resource.
type URI struct {
	Text      string
	Variables []string // nil unless it is a template
}

var (
	uriScheme   = regexp.MustCompile(`^[A-Za-z][A-Za-z0-9+.-]*:`)
	schemeLike  = regexp.MustCompile(`^[^:/?#{}]+:`)
	notInScheme = regexp.MustCompile(`[^A-Za-z0-9+.-]`)
)

// HasScheme reports whether a URI begins with a scheme, as //mcp:resource requires.
func HasScheme(uri string) bool { return uriScheme.MatchString(uri) }

func parseURI(a *arguments) URI {
	uri := quotableText(a)
	variables, err := bind.Variables(uri)
	if err == nil && variables == nil {
		_, err = url.Parse(uri)
	}
	if scheme, rest, _ := strings.Cut(uri, ":"); !HasScheme(uri) && schemeLike.MatchString(uri) {
		wrong, fixed := notInScheme.FindString(scheme), strings.Trim(notInScheme.ReplaceAllString(scheme, "-"), "-")
		if !HasScheme(fixed + ":") {
			fixed = strings.TrimRight("x-"+fixed, "-")
		}
		a.report(diag.Template, "the scheme of %s %s; write %s:%s", uri, whyNoScheme(wrong), fixed, rest)
	} else if err != nil {
		a.report(diag.Template, "%s is neither a URI nor an RFC 6570 template (%v); write one such as books://{isbn}", uri, err)
	} else if !HasScheme(uri) {
		a.report(diag.Template, "%s has no scheme; write it like docs://%s", uri, strings.TrimLeft(uri, "/"))
	}
	return URI{uri, variables}
}

// whyNoScheme takes the first character that a scheme cannot have, or "" if there is none.
func whyNoScheme(wrong string) string {
	switch wrong {
	case "":
		return "must begin with a letter"
	case "_":
		return "has an underscore, which URIs do not allow there"
	}
	return "has " + strconv.Quote(wrong) + ", which URIs do not allow there"
}

// Completion is the arguments of //mcp:complete.
type Completion struct{ Owner, Argument string }

func parseCompletion(a *arguments) Completion {
	owner, argument := a.cut()
	return Completion{owner, argument}
}

func parseIcon(a *arguments) string {
	icon := quotableText(a)
	if u, err := url.Parse(icon); err != nil || u.Scheme != "data" && (u.Scheme != "https" || u.Host == "") {
		a.errorf("clients load icons only from https: and data: URLs; give one of those")
	}
	return icon
}

// MetaEntry is the arguments of //mcp:meta.
type MetaEntry struct{ Key, JSON string }

// metaKey is the protocol's grammar for a key of _meta. reservedMeta matches the prefixes that it reserves.
var (
	metaKey      = regexp.MustCompile(`^(([A-Za-z]([A-Za-z0-9-]*[A-Za-z0-9])?\.)*[A-Za-z]([A-Za-z0-9-]*[A-Za-z0-9])?/)?[A-Za-z0-9]([\w.-]*[A-Za-z0-9])?$`)
	reservedMeta = regexp.MustCompile(`^[^./]+\.(modelcontextprotocol|mcp)(\.[^/]*)?/`)
)

// IsMetaKey reports whether //mcp:meta accepts a key.
func IsMetaKey(key string) bool { return metaKey.MatchString(key) && !reservedMeta.MatchString(key) }

func parseMeta(a *arguments) MetaEntry {
	key, value := a.cut()
	var compact bytes.Buffer
	if !IsMetaKey(key) {
		a.errorf("%q is malformed or reserved as a key of _meta; write one such as com.example/name", key)
	} else if err := json.Compact(&compact, []byte(value)); err != nil {
		a.errorf("the value of %s is not JSON (%v); put text in double quotes", key, err)
	}
	return MetaEntry{key, compact.String()}
}

func parseMIME(a *arguments) string {
	text := quotableText(a)
	if name, _, err := mime.ParseMediaType(text); err != nil || !strings.Contains(name, "/") {
		a.errorf("%q is not a MIME type; write one such as text/markdown", text)
	}
	return text
}

// HintWords holds each word of //mcp:hints, with its constant in runtime/bind.
var HintWords = []struct {
	Word, Constant string
	Value          bind.Hints
}{
	{"readonly", "ReadOnly", bind.ReadOnly},
	{"additive", "Additive", bind.Additive},
	{"destructive", "Destructive", bind.Destructive},
	{"idempotent", "Idempotent", bind.Idempotent},
	{"closedworld", "ClosedWorld", bind.ClosedWorld},
}

func parseHints(a *arguments) (hints bind.Hints) {
	const exclusive = bind.ReadOnly | bind.Additive | bind.Destructive
	var known, conflicting []string
	for _, hint := range HintWords {
		known = append(known, hint.Word)
	}
	for _, word := range a.list() {
		i := slices.Index(known, word)
		if i < 0 {
			a.errorf("unknown hint %q%s", word, ChooseFrom(word, known))
			continue
		}
		if HintWords[i].Value&exclusive&^hints != 0 {
			conflicting = append(conflicting, word)
		}
		hints |= HintWords[i].Value
	}
	if len(conflicting) > 1 {
		a.errorf("a tool cannot be both %s and %s; keep one", conflicting[0], conflicting[1])
	}
	return hints
}

// ParamKeywords is the arguments of //mcp:param.
type ParamKeywords struct {
	Param    string
	Keywords Keywords
}

func parseParam(a *arguments) ParamKeywords {
	name, text := a.cut()
	return ParamKeywords{name, parseKeywords(text, inDirective, a.Pos, a.diags)}
}

func parseSchema(a *arguments) Keywords { return parseKeywords(a.text, inDirective, a.Pos, a.diags) }

// Question is the arguments of //mcp:ask. It has either Text or Func.
type Question struct {
	Param string // the parameter that takes the answer; empty for a confirmation
	Text  string
	Func  string // the name of a function that returns the text
}

func parseQuestion(a *arguments) (q Question) {
	source := a.text
	if name, rest := a.cut(); rest != "" && token.IsIdentifier(name) {
		q.Param, source = name, rest
	}
	switch text, err := strconv.Unquote(source); {
	case token.IsIdentifier(source):
		q.Func = source
	case err != nil || strings.TrimSpace(text) == "":
		a.report(diag.Question, "%s is neither quoted text nor a function's name; write //mcp:ask [PARAM] \"Question?\"", a.text)
	default:
		q.Text = text
	}
	return q
}

func isQuotedOrComment(word string) bool {
	return strings.HasPrefix(word, "//") || strings.ContainsAny(word, "\"'`\\")
}

func parseAliases(a *arguments) (names []string) {
	for _, name := range a.list() {
		if isQuotedOrComment(name) {
			a.errorf("%q is not a name; write only former names here, without quotes or comments", name)
		} else {
			names = append(names, name)
		}
	}
	return names
}

// scopeToken is OAuth's grammar for a scope, which must fit in an HTTP header.
var scopeToken = regexp.MustCompile(`^[!#-\[\]-~]+$`)

// parseLabels parses a list of scopes or groups.
func parseLabels(a *arguments) []string {
	if len(a.list()) == 0 {
		a.errorf("%s names no %s; write %s", a, a.Name, a.Synopsis())
	}
	return a.labels(a.Name, a.list())
}

// labels returns the scopes or groups up to the first that is malformed.
func (a *arguments) labels(noun string, labels []string) []string {
	for i, label := range labels {
		if isQuotedOrComment(label) || !scopeToken.MatchString(label) {
			a.errorf("%q is not a %s; write printable ASCII, without quotes or comments", label, noun)
			return labels[:i]
		}
	}
	return labels
}

var namedPeriods = map[string]string{
	"s": "1s", "sec": "1s", "second": "1s", "m": "1m", "min": "1m", "minute": "1m", "h": "1h", "hour": "1h", "d": "24h", "day": "24h",
}

func parseRate(a *arguments) bind.Rate {
	count, period, _ := strings.Cut(strings.ToLower(a.text), "/")
	period = strings.TrimSpace(period)
	calls, countErr := strconv.ParseInt(strings.TrimSpace(count), 10, 32)
	per, periodErr := time.ParseDuration(cmp.Or(namedPeriods[period], period))
	if countErr != nil || periodErr != nil || calls < 1 || per < time.Millisecond {
		a.errorf("%s cannot be %q; write a count from 1 and a period, as in 10/s, 10/m, 100/h, 1000/d or 5/15m", a, a.text)
	}
	return bind.Rate{Calls: int(calls), Per: per}
}

// parseDuration parses the first word.
func parseDuration(a *arguments) time.Duration {
	word, _ := a.cut()
	duration, err := time.ParseDuration(word)
	if err != nil || duration < time.Millisecond {
		a.errorf("%s cannot be %q; give it at least 1ms, with a unit, as in 30s, 5m or 24h", a, word)
	}
	return duration
}

func parseTask(a *arguments) bind.Task {
	task := bind.AsTask
	for _, word := range a.list() {
		switch word {
		case "required":
			task |= bind.TaskRequired
		case "askfirst":
			task |= bind.TaskAsksFirst
		default:
			a.errorf("%s cannot be %q%s", a, word, cmp.Or(suggest.Clause(word, []string{"required", "askfirst"}), "; write "+a.Synopsis()))
		}
	}
	return task
}

func parseCache(a *arguments) bind.Cache {
	_, scope := a.cut()
	cache := bind.Cache{TTL: parseDuration(a), Public: scope == "public"}
	if scope != "" && scope != "private" && !cache.Public {
		a.errorf("%s takes only public after its duration; write %s", a, a.Synopsis())
	}
	return cache
}

// OutputForm is the argument of //mcp:output. It is empty if there is no such directive.
type OutputForm string

// The forms of //mcp:output. Any other is the name of a file.
const (
	OutputNone   OutputForm = "none"
	OutputText   OutputForm = "text"
	OutputClosed OutputForm = "closed"
)

// IsFile reports whether the form names a hand-written schema.
func (f OutputForm) IsFile() bool { return strings.HasSuffix(strings.ToLower(string(f)), ".json") }

// HidesSchema reports whether a tool with this form publishes no output schema.
func (f OutputForm) HidesSchema() bool { return f == OutputNone || f == OutputText }

func parseOutput(a *arguments) OutputForm {
	forms := []string{string(OutputNone), string(OutputText), string(OutputClosed), "FILE.json"}
	if !slices.Contains(forms, a.text) && !OutputForm(a.text).IsFile() {
		a.errorf("%s cannot be %q%s", a, a.text, ChooseFrom(a.text, forms))
		return ""
	}
	return OutputForm(a.text)
}

// parsePage returns the name of the parameter, or "".
func parsePage(a *arguments) string {
	if a.text != "" && !token.IsIdentifier(a.text) {
		a.errorf("%s takes only the Go name of a parameter for the function's own cursor; remove %s, since callers choose the size of a page with the argument limit", a, a.text)
		return ""
	}
	return a.text
}

func parseRules(a *arguments) []string {
	var known []string
	for _, rule := range diag.Rules {
		known = append(known, rule.Name)
	}
	for _, name := range a.list() {
		if i := slices.Index(known, name); i < 0 {
			a.errorf("unknown rule %q%s", name, suggestOrSeeHelp(name, known))
		} else if diag.Rules[i].Severity == diag.Error {
			a.errorf("%s is an error that cannot be allowed; remove it here and fix its cause", name)
		}
	}
	return a.list()
}

// ChooseFrom returns the end of a message about a name that is not among names.
func ChooseFrom(name string, names []string) string {
	if names == nil {
		return "; there is none to choose from"
	}
	return cmp.Or(suggest.Clause(name, names), "; choose from "+strings.Join(names, ", "))
}

func suggestOrSeeHelp(name string, names []string) string {
	return cmp.Or(suggest.Clause(name, names), "; see mcpgen help directives")
}
