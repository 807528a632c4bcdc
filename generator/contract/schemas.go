package contract

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"github.com/mcpgen/mcpgen/internal/jsonschema"
)

// schemaComparison compares two versions of one schema.
//
// The outer version must allow every value that the inner version allows. For an input the new version
// is the outer one, and for an output the old version is. Every difference of meaning is recorded,
// even a safe one, so two schemas with nothing recorded are equivalent. The comparison of opaque rules
// relies on that.
type schemaComparison struct {
	*comparison
	output  bool
	setting bool // an input that comes from the environment
	seen    map[visit]bool
	visits  []visit  // the keys of seen, in order
	queue   []func() // breadth first, so that paths are short and long chains of references use no stack
	budget  int
}

// visit keeps a shared or recursive definition from being compared twice.
type visit struct {
	before, now *node
	undecidable bool
}

// sides returns the inner version and the outer.
func sides[T any](s *schemaComparison, before, now T) (inner, outer T) {
	if s.output {
		return now, before
	}
	return before, now
}

// incompatible is the verdict when the inner version allows a value that the outer one refuses.
func (s *schemaComparison) incompatible() verdict {
	if s.output {
		return breaks("clients may get results that the old schema ruled out", "keep results within the old schema, and put what is new in a new field")
	}
	if s.setting {
		return breaks("a value that was valid may keep the server from starting", "keep accepting what it did, or make the change under a new name")
	}
	return breaks("calls that were valid may be refused", "keep accepting what the old schema did, or make the change under a new name")
}

func (s *schemaComparison) run(at location, before, now *document) {
	// References can pair every definition with every other. Real schemas come nowhere near this.
	const leastBudget, rounds = 200_000, 20
	s.seen, s.budget = map[visit]bool{}, leastBudget+rounds*(before.size+now.size)

	was, is := before.root.Value, now.root.Value
	same := jsonschema.Equal(was, is)
	dialect := wording
	if before.dependsOnDraft || now.dependsOnDraft {
		dialect = undecided("the drafts of JSON Schema read some of these keywords differently")
	}
	at.compare(dialect, "$schema", was.Get("$schema"), is.Get("$schema"))
	s.schema(at, before.root, now.root)
	s.drain()
	switch {
	case same:
	case s.budget < 0:
		at.recordMessage(undecided("its references make too many pairs to compare"), "", "changed")
	case before.hiddenRefs || now.hiddenRefs:
		at.recordMessage(undecided("it has a reference that is not a plain pointer to one of its own schemas"), "$ref", "changed, perhaps behind a reference")
	}
}

func (s *schemaComparison) drain() {
	for ; len(s.queue) > 0 && s.budget >= 0; s.queue = s.queue[1:] {
		s.queue[0]()
	}
}

// fits reports whether comparing two schemas finds nothing that refuses a value. It records nothing.
func (s *schemaComparison) fits(before, now view) bool {
	var changes []Change
	queue, start := s.queue, len(s.visits)
	s.queue = nil
	s.views(location{changes: &changes}, before, now, false)
	s.drain()
	for _, key := range s.visits[start:] {
		delete(s.seen, key)
	}
	s.queue, s.visits = queue, s.visits[:start]
	return !slices.ContainsFunc(changes, func(c Change) bool { return c.Impact == Breaking })
}

func (s *schemaComparison) schema(at location, before, now *node) {
	s.views(at, before.unwrap(), now.unwrap(), false)
}

// views compares one use of two schemas. alwaysSent is set for a field that no default can stand in for.
func (s *schemaComparison) views(at location, before, now view, alwaysSent bool) {
	if was, is := before.flat(), now.flat(); !was.Has("allOf", "$ref") && !is.Has("allOf", "$ref") {
		before, now = was, is // otherwise their parts are compared one by one
	}
	s.budget -= 1 + len(before.annotations) + len(now.annotations)
	if before.annotations != nil && now.annotations != nil {
		for _, key := range sortedKeys(before.annotations, now.annotations) {
			// A default that its own schema refuses could not have stood in for the field.
			isDefaultUnused := alwaysSent || now.annotations[key].Missing() && !before.mayBe(before.annotations[key])
			s.annotation(at, key, before.annotations[key], now.annotations[key], isDefaultUnused)
		}
	}
	if inner, outer := sides(s, before, now); before.orNull != now.orNull {
		message := "null is no longer among its values"
		if now.orNull {
			message = "null is now among its values"
		}
		v := s.incompatible().unless(!inner.orNull || outer.takesNull())
		at.record(v, "null", message, valueOf(before.orNull), valueOf(now.orNull))
	}
	if key := (visit{before.node, now.node, at.whyUndecidable != ""}); !s.seen[key] {
		s.seen[key], s.visits = true, append(s.visits, key)
		s.overriddenAnnotations(at, before, now)
		s.queue = append(s.queue, func() { s.nodes(at, before.node, now.node) })
	}
}

// overriddenAnnotations compares a definition's own title and description where a reference to it overrides them.
func (s *schemaComparison) overriddenAnnotations(at location, before, now view) {
	for _, key := range []string{"title", "description"} {
		was, is := before.node.annotations[key], now.node.annotations[key]
		if !jsonschema.Equal(was, before.annotations[key]) && !jsonschema.Equal(is, now.annotations[key]) && before.annotations != nil && now.annotations != nil {
			at.compare(wording, key, was, is)
		}
	}
}

var wordingAnnotations = setOf(strings.Fields(`title description examples example deprecated $comment contentMediaType
	enumNames enumDescriptions markdownDescription errorMessage discriminator externalDocs xml`))

// IsWording reports whether a key of a schema is known to make no difference to a call.
func IsWording(key string) bool {
	return wordingAnnotations[key] || strings.HasPrefix(key, "x-") && key != "x-mcp-header"
}

func (s *schemaComparison) annotation(at location, key string, before, now jsonschema.Value, isDefaultUnused bool) {
	v := undecided("the keyword is not one that mcpgen knows")
	switch {
	case key == "default":
		v = breaks("leaving the field out no longer means the same", "keep the old default").unless(before.Missing() || isDefaultUnused)
	case key == "x-mcp-header":
		v = breaks("HTTP clients that do not send this header will be refused", "put the header on a new field").unless(now.Missing() || s.output)
	case key == "readOnly" || key == "writeOnly":
		withheld := now.Text == "true" && s.output == (key == "writeOnly")
		v = breaks("the field is no longer exchanged in this direction", "take the flag away again").unless(!withheld)
	case IsWording(key):
		v = wording
	}
	at.compare(v, key, before, now)
}

func (s *schemaComparison) nodes(at location, before, now *node) {
	s.budget -= before.size + now.size
	inner, outer := sides(s, before, now)
	if before.IsFalse() || now.IsFalse() {
		at.compare(s.incompatible().unless(inner.IsFalse()), "schema", before.Value, now.Value)
		return
	}
	if why := cmp.Or(before.whyInterdependent(), now.whyInterdependent()); why != "" {
		at = at.undecidable(why)
	}
	if before.isUnion() && now.variants == nil || now.isUnion() && before.variants == nil {
		s.union(at, before, now)
		return
	}
	if before.types != now.types && (before.values == nil || now.values == nil) {
		at.changed(s.incompatible().unless(inner.possibleTypes()&^outer.types == 0), "type", before.Rules["type"], now.Rules["type"])
		if possible := inner.possibleTypes(); possible != 0 && possible&outer.types == 0 {
			return // the rules of unrelated types would be noise
		}
	}
	s.values(at, before, now)
	s.scalars(at, before, now)
	s.properties(at, before, now)
	s.contents(at, before, now, "items", "[]")
	s.contents(at, before, now, "additionalProperties", ".*")
	s.contents(at, before, now, "propertyNames", "(keys)")
	s.combinators(at, before, now)
	for _, keyword := range sortedKeys(before.Rules, now.Rules) {
		if isOpaque(keyword) {
			s.opaque(at, before, now, keyword)
		}
	}
	for _, keyword := range sortedKeys(before.Malformed, now.Malformed) {
		at.compare(undecided(at.whyUndecidable), keyword, before.Malformed[keyword], now.Malformed[keyword])
	}
}

// whyInterdependent returns the reason why the node's rules cannot be compared one at a time, or "".
func (n *node) whyInterdependent() string {
	for _, keyword := range []string{"unevaluatedProperties", "unevaluatedItems"} {
		if n.Has(keyword) {
			return keyword + " depends on every rule beside it"
		}
	}
	if len(n.Malformed) > 0 {
		return slices.Min(slices.Collect(maps.Keys(n.Malformed))) + " is not written as JSON Schema 2020-12 has it"
	}
	return ""
}

// cannotRefuse reports whether a keyword of the outer version cannot refuse a value of the inner.
func cannotRefuse(inner, outer *node, keyword string) bool {
	return !outer.Has(keyword) || inner.possibleTypes()&cmp.Or(jsonschema.Keywords[keyword].AppliesTo, jsonschema.Any) == 0
}

// contents compares the subschemas of items, additionalProperties or propertyNames.
func (s *schemaComparison) contents(at location, before, now *node, keyword, step string) {
	was, is := before.child(keyword), now.child(keyword)
	if was != nil && is != nil && !was.IsFalse() && !is.IsFalse() {
		s.schema(at.to(step), was, is)
		return
	}
	inner, outer := sides(s, before, now)
	fits := cannotRefuse(inner, outer, keyword) || inner.Has(keyword) && inner.child(keyword).IsFalse()
	if !fits {
		limit := outer.child(keyword).unwrap()
		fits = limit.allowsAnything() || keyword == "propertyNames" && limit.isOnly("type") && limit.types&jsonschema.String != 0
	}
	at.compare(s.incompatible().unless(fits), keyword, before.Rules[keyword], now.Rules[keyword])
}

// opaque compares a rule for which [isOpaque] is true. Any change is undecidable, except that adding
// or dropping a rule that no other rule depends on has a known direction.
func (s *schemaComparison) opaque(at location, before, now *node, keyword string) {
	why := "mcpgen does not reason about " + keyword
	form := jsonschema.Keywords[keyword].Form
	sameKeys := slices.Equal(slices.Sorted(slices.Values(before.keys(keyword))), slices.Sorted(slices.Values(now.keys(keyword))))
	switch inner, outer := sides(s, before, now); {
	case form == jsonschema.OneSchema && before.Has(keyword) && now.Has(keyword):
		s.schema(at.to("("+keyword+")").undecidable(why), before.child(keyword), now.child(keyword))
	case (form == jsonschema.SchemaList || form == jsonschema.SchemaMap) && before.Has(keyword) && now.Has(keyword) && sameKeys:
		for _, was := range before.list(keyword) {
			is := now.doc.nodes[now.At(jsonschema.Join("", keyword, was.Key))]
			s.schema(at.to("("+keyword+" "+was.Key+")").undecidable(why), was, is)
		}
	case keyword == "not":
		at.changed(s.incompatible().unless(cannotRefuse(inner, outer, keyword)), keyword, before.Rules[keyword], now.Rules[keyword])
	default:
		standsAlone := strings.HasPrefix(keyword, "dependen")
		at.compare(undecided(why).unless(standsAlone && cannotRefuse(inner, outer, keyword)), keyword, before.Rules[keyword], now.Rules[keyword])
	}
}

func sortedKeys(a, b map[string]jsonschema.Value) []string {
	keys := slices.AppendSeq(slices.Collect(maps.Keys(a)), maps.Keys(b))
	slices.Sort(keys)
	return slices.Compact(keys)
}
