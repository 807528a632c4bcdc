package contract

import (
	"cmp"
	"encoding/json"
	"fmt"
	"strings"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/mcpgen/mcpgen/internal/jsonschema"
)

// Compare returns the changes from one contract to another, entry by entry. Inputs may only widen and
// outputs may only narrow. A change that cannot be shown to do so is [Breaking]. Compare skips
// whatever only one contract has information about; see [Unknown].
func Compare(before, now *Contract) []Change {
	if before.FromLists != now.FromLists {
		before, now = asPublished(before, now, listedWhole(before, now)...)
	}
	c := comparison{extrasKnown: !before.FromLists && !now.FromLists, wasListed: before.FromLists, isListed: now.FromLists}
	if before.Server.Name != "" && now.Server.Name != "" {
		at := location{changes: &c.changes, kind: "server"}
		at.compare(safe, "name", valueOf(before.Server.Name), valueOf(now.Server.Name))
		at.compare(wording, "instructions", valueOf(before.Server.Instructions), valueOf(now.Server.Instructions))
		if c.extrasKnown {
			at.compare(safe, "major", valueOf(before.Server.MajorVersion()), valueOf(now.Server.MajorVersion()))
		}
	}
	entries(&c, "tool", before.Tools, now.Tools, (*Tool).names, c.tool)
	entries(&c, "resource", before.Resources, now.Resources, (*Resource).names, c.resource)
	entries(&c, "resource template", before.ResourceTemplates, now.ResourceTemplates, (*ResourceTemplate).names, c.template)
	entries(&c, "prompt", before.Prompts, now.Prompts, (*Prompt).names, c.prompt)
	if c.extrasKnown {
		c.settings(before.Settings, now.Settings)
	}
	return c.changes
}

// Unknown lists what [Compare] skips because only one of the contracts has information about it.
func Unknown(a, b *Contract) []string {
	var unknown []string
	note := func(what string, oneSided bool) {
		if oneSided {
			unknown = append(unknown, what)
		}
	}
	note("tools", oneSided(a.Tools, b.Tools))
	note("resources", oneSided(a.Resources, b.Resources))
	note("resource templates", oneSided(a.ResourceTemplates, b.ResourceTemplates))
	note("prompts", oneSided(a.Prompts, b.Prompts))
	note("settings", a.FromLists != b.FromLists && len(a.Settings)+len(b.Settings) > 0)
	note("what no list shows (aliases, scopes, groups, questions, tasks, rules of Go types, schemas of prompts and resources)", a.FromLists != b.FromLists)
	return unknown
}

func oneSided[T any](a, b []T) bool { return a == nil && len(b) > 0 || b == nil && len(a) > 0 }

type comparison struct {
	changes     []Change
	extrasKnown bool // both contracts have their Extra
	// These say that a contract comes from lists, which show no aliases and may withhold a result's formats.
	wasListed, isListed bool
}

func (t *Tool) names() names     { return names{t.Name, t.Extra.Aliases} }
func (p *Prompt) names() names   { return names{p.Name, p.Extra.Aliases} }
func (r *Resource) names() names { return names{name: r.URI} }

// A template also matches the URIs that it matched before its last query variables were added, so
// those forms count as aliases.
func (t *ResourceTemplate) names() names {
	n := names{name: t.URITemplate}
	if start := strings.LastIndex(n.name, "{"); start >= 0 && strings.HasPrefix(n.name[start:], "{?") && strings.HasSuffix(n.name, "}") {
		n.aliases = append(n.aliases, n.name[:start])
		for i := start; i < len(n.name); i++ {
			if n.name[i] == ',' {
				n.aliases = append(n.aliases, n.name[:i]+"}")
			}
		}
	}
	return n
}

func entries[T any](c *comparison, kind string, before, now []T, namesOf func(*T) names, compare func(at location, before, now *T)) {
	if before == nil || now == nil {
		return
	}
	hasAliases := kind == "tool" || kind == "prompt"
	for _, p := range match(before, now, namesOf) {
		at := location{changes: &c.changes, kind: kind, name: namesOf(cmp.Or(p.now, p.before)).name}
		switch {
		case p.before == nil:
			at.recordMessage(safe, "", "added")
		case p.now == nil && hasAliases:
			at.recordMessage(c.removed("calls to it will fail", "//mcp:alias "+at.name), "", "removed")
		case p.now == nil && isPage(p.before):
			at.recordMessage(safe, "", "removed")
		case p.now == nil:
			at.recordMessage(breaks("reading it will fail", "keep serving it at this URI, beside any new one"), "", "removed")
		default:
			at.names(namesOf(p.before), namesOf(p.now), hasAliases && c.extrasKnown)
			compare(at, p.before, p.now)
		}
	}
}

// removed returns the verdict for a name that no longer exists. The remedy is an alias.
func (c *comparison) removed(reason, alias string) verdict {
	if c.isListed {
		reason += ", unless it lives on as an alias, which no list shows"
	}
	return breaks(reason, "restore it; if it was renamed, keep the old name with "+alias)
}

func (c *comparison) tool(at location, before, now *Tool) {
	if before.IsForModel() && !now.IsForModel() {
		at.recordMessage(breaks("hosts will hide it from the model", "keep it visible, and give the page a tool of its own"), "_meta", "now for pages alone")
	}
	at.compare(wording, "title", shownTitle(before), shownTitle(now))
	at.descriptiveKeys(before, now, "description", "icons")
	at.hints(cmp.Or(before.Annotations, new(mcp.ToolAnnotations)), cmp.Or(now.Annotations, new(mcp.ToolAnnotations)))
	c.input(at.in("input"), c.readInput(before.InputSchema, before.Extra), c.readInput(now.InputSchema, now.Extra))
	c.output(at, before.OutputSchema, now.OutputSchema)
	c.extra(at, before.Extra, now.Extra)
}

func (c *comparison) output(at location, before, now json.RawMessage) {
	was, is := readSchema(before), readSchema(now)
	switch at := at.in("output"); {
	case was.missing && !is.missing:
		at.record(safe, "outputSchema", "added", jsonschema.Value{}, is.root.Value)
	case is.missing && !was.missing:
		v := breaks("clients rely on the shape of the result", "keep returning it in that shape, with its schema")
		at.record(v, "outputSchema", "removed", was.root.Value, jsonschema.Value{})
	default:
		(&schemaComparison{comparison: c, output: true}).run(at, was, is)
	}
}

func (c *comparison) input(at location, before, now *document) {
	(&schemaComparison{comparison: c}).run(at, before, now)
}

// descriptiveKeys compares the keys of an entry that only describe it, and its _meta.
func (at location) descriptiveKeys(before, now any, keys ...string) {
	was, is := valueOf(before), valueOf(now)
	for _, key := range keys {
		at.compare(wording, key, was.Get(key), is.Get(key))
	}
	at.compare(safe, "_meta", was.Get("_meta"), is.Get("_meta"))
}

// shownTitle returns the title that hosts show, which older servers put in the annotations.
func shownTitle(t *Tool) jsonschema.Value {
	tool := valueOf(t)
	if t.Title != "" {
		return tool.Get("title")
	}
	return tool.Get("annotations").Get("title")
}

func (at location) hints(before, now *mcp.ToolAnnotations) {
	was, is := promises(before), promises(now)
	for i, p := range was {
		switch lost := p.made && !is[i].made; {
		case jsonschema.Equal(p.value, is[i].value): // a promise that readOnlyHint implied is reported under readOnlyHint
		case lost:
			at.changed(breaks(p.reason, "keep the promise, and give the new behaviour to a new tool"), p.hint, p.value, is[i].value)
		case p.made != is[i].made: // otherwise only the spelling differs
			at.changed(safe, p.hint, p.value, is[i].value)
		}
	}
}

// promise is what one hint allows a host to assume about a tool.
type promise struct {
	hint   string
	value  jsonschema.Value
	made   bool
	reason string
}

func promises(a *mcp.ToolAnnotations) []promise {
	denied := func(hint *bool) bool { return hint != nil && !*hint }
	return []promise{
		{"readOnlyHint", valueOf(a.ReadOnlyHint), a.ReadOnlyHint, "hosts may run the tool unasked, trusting that it changes nothing"},
		{"destructiveHint", valueOf(a.DestructiveHint), a.ReadOnlyHint || denied(a.DestructiveHint), "hosts may run the tool unasked, trusting that it destroys nothing"},
		{"idempotentHint", valueOf(a.IdempotentHint), a.ReadOnlyHint || a.IdempotentHint, "clients may repeat a call, trusting that it has no further effect"},
		{"openWorldHint", valueOf(a.OpenWorldHint), denied(a.OpenWorldHint), "hosts may trust that the tool reaches nothing outside"},
	}
}

func (c *comparison) resource(at location, before, now *Resource) {
	at.descriptiveKeys(before, now, "name", "title", "description", "icons", "annotations", "size")
	at.mimeType(before.MIMEType, now.MIMEType)
	c.extra(at, before.Extra, now.Extra)
}

func (c *comparison) template(at location, before, now *ResourceTemplate) {
	at.descriptiveKeys(before, now, "name", "title", "description", "icons", "annotations")
	at.mimeType(before.MIMEType, now.MIMEType)
	if c.extrasKnown {
		c.input(at.in("input"), c.readInput(before.Extra.InputSchema, before.Extra), c.readInput(now.Extra.InputSchema, now.Extra))
	}
	c.extra(at, before.Extra, now.Extra)
}

func (at location) mimeType(before, now string) {
	v := breaks("clients read the contents as the old type", "keep the type, and serve the new one at another URI")
	at.compare(v.unless(before == "" || strings.EqualFold(before, now)), "mimeType", valueOf(before), valueOf(now))
}

func (c *comparison) prompt(at location, before, now *Prompt) {
	at.descriptiveKeys(before, now, "title", "description", "icons")
	was, is := before.Extra.InputSchema, now.Extra.InputSchema
	if was == nil || is == nil {
		was, is = before.listedInput(), now.listedInput()
	}
	c.input(at.in("input"), c.readInput(was, before.Extra), c.readInput(is, now.Extra))
	c.extra(at, before.Extra, now.Extra)
}

// readInput reads an input schema, and adds the aliases and rules that the contract records for its fields.
func (c *comparison) readInput(schema json.RawMessage, extra Extra) *document {
	d := readSchema(schema)
	for pointer, former := range extra.FieldAliases {
		if property := d.nodes[d.root.At(pointer)]; property != nil {
			property.aliases = former
		}
	}
	for pointer, rules := range extra.FieldRules {
		if n := d.nodes[d.root.At(pointer)]; n != nil && c.extrasKnown {
			for _, rule := range valueOf(rules).Members {
				n.Rules[rule.Key] = rule.Value
			}
		}
	}
	return d
}

// listedInput returns a schema for the arguments that prompts/list shows.
func (p *Prompt) listedInput() json.RawMessage {
	type property struct {
		Title       string `json:"title,omitempty"`
		Description string `json:"description,omitempty"`
	}
	properties, required := map[string]property{}, []string{}
	for _, arg := range p.Arguments {
		if arg == nil {
			continue
		}
		properties[arg.Name] = (property{arg.Title, arg.Description})
		if arg.Required {
			required = append(required, arg.Name)
		}
	}
	schema, _ := json.Marshal(map[string]any{"properties": properties, "required": required, "additionalProperties": false})
	return schema
}

func (c *comparison) extra(at location, before, now Extra) {
	if !c.extrasKnown {
		return
	}
	c.output(at, before.OutputSchema, now.OutputSchema)
	was, is := valueOf(before.Scopes), valueOf(now.Scopes)
	for _, scope := range without(now.Scopes, before.Scopes) {
		v := breaks("callers whose token lacks it will be refused", "grant it to every caller first, or ask for it on a new entry only")
		at.record(v, "scopes", fmt.Sprintf("scope %q added", scope), was, is)
	}
	for _, scope := range without(before.Scopes, now.Scopes) {
		at.record(safe, "scopes", fmt.Sprintf("scope %q removed", scope), was, is)
	}
	was, is = valueOf(before.Groups), valueOf(now.Groups)
	for _, group := range without(before.Groups, now.Groups) {
		v := breaks("deployments that choose this group will no longer serve it", "keep it in the group, beside any new one")
		at.record(v, "groups", fmt.Sprintf("removed from group %q", group), was, is)
	}
	for _, group := range without(now.Groups, before.Groups) {
		at.record(safe, "groups", fmt.Sprintf("added to group %q", group), was, is)
	}
	c.task(at, before.Task, now.Task)
	for _, p := range match(before.Questions, now.Questions, func(q *Question) names { return names{name: q.Key} }) {
		c.question(at.in(fmt.Sprintf("question %q", cmp.Or(p.now, p.before).Key)), p.before, p.now)
	}
}

// task compares whether a tool runs as a task. A client that supports tasks must also accept plain
// results, and questions before or during the task, so only a newly required task is breaking.
func (c *comparison) task(at location, before, now *Task) {
	required := func(t *Task) bool { return t != nil && t.Required }
	was, is := valueOf(before), valueOf(now)
	switch {
	case before.directive() == now.directive():
	case required(now) && !required(before):
		v := breaks("clients without the tasks extension will be refused", "write //mcp:task without required")
		at.record(v, "task", "now runs only as a task", was, is)
	default:
		at.record(safe, "task", before.directive()+" is now "+now.directive(), was, is)
	}
}

func (t *Task) directive() string {
	if t == nil {
		return "a plain call"
	}
	return strings.Join(append([]string{"//mcp:task"}, t.Words()...), " ")
}

func (c *comparison) question(at location, before, now *Question) {
	switch {
	case before == nil:
		at.recordMessage(breaks("calls that ran unattended will wait for an answer, or fail", "ask it in a new entry, or take an optional argument instead"), "", "added")
	case now == nil:
		at.recordMessage(safe, "", "removed")
	default:
		v := breaks("calls from clients that cannot ask will fail", "keep the answer's parameter a pointer")
		at.compare(v.unless(now.Optional), "optional", valueOf(before.Optional), valueOf(now.Optional))
		c.input(at, before.answer(), now.answer())
	}
}

func (q *Question) answer() *document {
	if q.Schema == nil {
		return readSchema([]byte(`{"type":"object","additionalProperties":false}`))
	}
	return readSchema(q.Schema)
}
