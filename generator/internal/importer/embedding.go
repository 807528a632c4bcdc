package importer

import (
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/mcpgen/mcpgen/generator/internal/annotations"
)

// Arguments are moved to an embedded struct if at least minSharers tools have them, and
// that replaces at least minDeclarations fields. With fewer, repeating them is easier to read.
const (
	minSharers      = 3
	minDeclarations = 5
)

// sharedArguments is a set of fields that exactly the same structs have.
type sharedArguments struct {
	fields []field
	users  []*decl
}

// embedSharedArguments declares once the arguments that many tools have in common, with
// the same type and rules. Each tool's struct then embeds them.
func (im *importer) embedSharedArguments(inputs []*decl) {
	useUsualDescriptions(inputs)
	for _, shared := range findSharedArguments(inputs) {
		if len(shared.users) < minSharers || len(shared.users)*len(shared.fields) < minDeclarations {
			continue
		}
		embedded := &decl{fields: shared.fields, purpose: fmt.Sprintf("embedded in the arguments of %d tools", len(shared.users))}
		for embedded.name == "" || slices.ContainsFunc(shared.users, func(d *decl) bool { return d.hasField(embedded.name) }) {
			embedded.name = im.names.claim(shared.name())
		}
		for _, d := range shared.users {
			isShared := func(f field) bool {
				return !f.isEmbedded && slices.ContainsFunc(shared.fields, func(other field) bool { return other.key == f.key })
			}
			first := slices.IndexFunc(d.fields, isShared)
			d.fields = slices.Insert(slices.DeleteFunc(slices.Clone(d.fields), isShared), first, field{typ: embedded, isEmbedded: true})
		}
	}
}

// plainKey matches a key that is a path of //mcp:param as it stands.
var plainKey = regexp.MustCompile(`^\w[\w-]*$`)

// useUsualDescriptions lets an argument be shared although some tools word it differently. If a third
// of its users agree on a description, the others take that too, and restore theirs with //mcp:param.
func useUsualDescriptions(inputs []*decl) {
	rulesOf := func(f field) string {
		f.description = ""
		return f.signature()
	}
	users, agreeing, usual := map[string]int{}, map[string]int{}, map[string]field{}
	for _, d := range inputs {
		for _, f := range d.fields {
			users[rulesOf(f)]++
			agreeing[f.signature()]++
			if agreeing[f.signature()] > agreeing[usual[rulesOf(f)].signature()] {
				usual[rulesOf(f)] = f
			}
		}
	}
	for _, d := range inputs {
		d.fields = slices.Clone(d.fields)
		for i, f := range d.fields {
			common := usual[rulesOf(f)]
			count := agreeing[common.signature()]
			if count < minDeclarations || 3*count < users[rulesOf(f)] || f.description == common.description {
				continue
			}
			own, ok := annotations.Keywords{keyword("description", f.description)}.Spell()
			if ok && f.description != "" && oneLine(f.description) == f.description && plainKey.MatchString(f.key) {
				d.fields[i], d.params = common, append(d.params, "param "+f.key+" "+own)
			}
		}
	}
}

// findSharedArguments groups the fields by the structs that have them. The group with the most users comes first.
func findSharedArguments(inputs []*decl) (all []*sharedArguments) {
	var fields []field
	users := map[string][]*decl{} // by the field's signature
	for _, d := range inputs {
		for _, f := range d.fields {
			if users[f.signature()] == nil {
				fields = append(fields, f)
			}
			users[f.signature()] = append(users[f.signature()], d)
		}
	}
	byUsers := map[string]*sharedArguments{}
	for _, f := range fields {
		key := fmt.Sprint(users[f.signature()]) // their addresses
		if byUsers[key] == nil {
			byUsers[key] = &sharedArguments{users: users[f.signature()]}
			all = append(all, byUsers[key])
		}
		byUsers[key].fields = append(byUsers[key].fields, f)
	}
	slices.SortStableFunc(all, func(a, b *sharedArguments) int { return len(b.users) - len(a.users) })
	return all
}

// name joins the names of the first few fields, as in OwnerRepoArgs.
func (s *sharedArguments) name() string {
	const named = 3
	var name strings.Builder
	for _, f := range s.fields[:min(len(s.fields), named)] {
		name.WriteString(f.name)
	}
	if len(s.fields) == 1 {
		return name.String() + "Arg"
	}
	return name.String() + "Args"
}

func (d *decl) hasField(name string) bool {
	return slices.ContainsFunc(d.fields, func(f field) bool { return f.name == name })
}
