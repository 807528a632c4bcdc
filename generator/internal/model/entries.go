package model

import (
	"cmp"
	"go/token"
	"slices"
	"strings"

	"github.com/mcpgen/mcpgen/generator/internal/annotations"
	"github.com/mcpgen/mcpgen/generator/internal/diag"
	"github.com/mcpgen/mcpgen/runtime/bind"
)

// Entry holds what tools, resources and prompts have in common.
type Entry struct {
	Name        string
	NamePos     token.Position
	Title       string
	Description string
	Icons       []string
	Meta        bind.Meta
	Aliases     []Alias
	Policy      bind.Policy
	Questions   []*Question
	Completions []*Completion
	Func
}

// Tool is a function with //mcp:tool.
type Tool struct {
	Entry
	Hints        bind.Hints
	Task         bind.Task
	HidesOutput  bool       // no output schema is published
	ClosesOutput bool       // the result's structs refuse other keys
	OutputFile   *InputFile // if not nil, it is published in place of Output's schema
	IsForPage    bool       // its //mcp:app has only
}

// Prompt is a function with //mcp:prompt.
type Prompt struct{ Entry }

// Entries returns the service's tools, resources and prompts.
func (s *Service) Entries() (all []*Entry) {
	for _, tool := range s.Tools {
		all = append(all, &tool.Entry)
	}
	for _, resource := range s.Resources {
		all = append(all, &resource.Entry)
	}
	for _, prompt := range s.Prompts {
		all = append(all, &prompt.Entry)
	}
	return all
}

const sameShapeRemedy = "only one of them could be read, so give one some fixed text of its own"

func (b *builder) entries() {
	b.checkPackageOutput()
	s := b.service
	taken := map[[2]string]token.Position{}
	shapes := map[string]*Resource{}
	claim := func(kind, name string, e Entry) {
		if first, ok := taken[[2]string{kind, name}]; ok {
			b.diags.Addf(e.NamePos, diag.Name, "%s %q is also declared at %s; give one of them another name in its //mcp:%[1]s", kind, name, annotations.Brief(first))
		} else {
			taken[[2]string{kind, name}] = e.NamePos
		}
	}
	for _, fn := range b.pkg.Funcs {
		switch fn.Place {
		case annotations.OnTool:
			tool := b.tool(fn)
			s.Tools = append(s.Tools, tool)
			claim("tool", tool.Name, tool.Entry)
		case annotations.OnResource:
			for _, resource := range b.resources(fn) {
				s.Resources = append(s.Resources, resource)
				claim("resource", resource.URI, resource.Entry)
				if first := shapes[bind.Shape(resource.URI)]; first == nil {
					shapes[bind.Shape(resource.URI)] = resource
				} else if first.URI != resource.URI {
					b.diags.Addf(resource.NamePos, diag.Name, "%s matches the same URIs as %s at %s; %s", resource.URI, first.URI, annotations.Brief(first.NamePos), sameShapeRemedy)
				}
			}
		case annotations.OnPrompt:
			d, _ := annotations.Prompt.Get(fn.Directives)
			prompt := &Prompt{b.entry(fn, d.Directive, d.Value)}
			s.Prompts = append(s.Prompts, prompt)
			claim("prompt", prompt.Name, prompt.Entry)
		}
	}
	b.finishApps()
	b.skills()
	for _, e := range s.Embedded() {
		if first, ok := taken[[2]string{"resource", e.URI}]; ok {
			b.diags.Addf(e.Pos, diag.Name, "resource %q is also declared at %s; remove or rename one of them", e.URI, annotations.Brief(first))
		}
		taken[[2]string{"resource", e.URI}] = e.Pos
	}
	b.checkAliases(taken)
	b.completions()
	slices.SortStableFunc(s.Tools, func(x, y *Tool) int { return strings.Compare(x.Name, y.Name) })
	slices.SortStableFunc(s.Resources, func(x, y *Resource) int { return strings.Compare(x.Name, y.Name) })
	slices.SortStableFunc(s.Prompts, func(x, y *Prompt) int { return strings.Compare(x.Name, y.Name) })
}

// entry resolves what tools, resources and prompts share. The directive is the one
// that serves the function. If name is empty, the name comes from the function's.
func (b *builder) entry(fn annotations.Func, directive annotations.Directive, name string) Entry {
	ds := fn.Directives
	e := Entry{
		Name: cmp.Or(name, annotations.SnakeCase(fn.Object.Name())), NamePos: directive.Pos,
		Title: annotations.Title.Value(ds), Description: fn.Doc, Icons: annotations.Icon.Values(ds),
		Meta: b.meta(ds), Aliases: aliases(ds),
		Policy: bind.Policy{
			Scopes: sortedSet(annotations.Scope.Values(ds)), Groups: sortedSet(annotations.Group.Values(ds)), Rate: annotations.Rate.Value(ds),
		},
	}
	if lines := annotations.Description.Values(ds); lines != nil {
		e.Description = strings.TrimSpace(strings.Join(lines, "\n"))
	}

	s := b.signature(fn, directive.Name+" "+e.Name)
	e.Questions = s.parseQuestions()
	if s.callable() {
		s.params(e.Questions)
		s.results()
		s.checkResultDirectives()
		for i, q := range e.Questions {
			s.resolveWording(q, e.Questions[:i])
		}
		s.addSelection()
		s.addPageArguments(e.Meta)
	}
	e.Func = s.Func
	return e
}

func sortedSet(lists [][]string) []string {
	return slices.Compact(slices.Sorted(slices.Values(slices.Concat(lists...))))
}

func (b *builder) meta(ds annotations.Directives) bind.Meta {
	meta := bind.Meta{}
	for _, d := range annotations.Meta.All(ds) {
		if meta[d.Value.Key] != "" {
			b.diags.Addf(d.Pos, diag.Directive, "%s is given twice; keep one", d.Value.Key)
		}
		meta[d.Value.Key] = d.Value.JSON
	}
	return meta
}

func (b *builder) tool(fn annotations.Func) *Tool {
	d, _ := annotations.Tool.Get(fn.Directives)
	task, _ := annotations.Task.Get(fn.Directives)
	tool := &Tool{
		Entry: b.entry(fn, d.Directive, d.Value),
		Hints: annotations.Hints.Value(fn.Directives), Task: task.Value,
	}
	form := b.outputForm(fn.Directives)
	tool.ClosesOutput, tool.OutputFile = form == annotations.OutputClosed, b.outputFile(tool)
	tool.HidesOutput = form.HidesSchema() || (tool.OutputIsOpen || tool.returnsWholeMessage()) && tool.OutputFile == nil
	b.linkApp(tool, fn)
	if tool.Description == "" {
		b.diags.Addf(fn.Pos, diag.Description, "tool %s has no description, so a model cannot know when to call it; write a doc comment, or //mcp:description TEXT", tool.Name)
	}
	if tool.Task&bind.TaskAsksFirst != 0 && tool.Questions == nil {
		b.diags.Addf(task.Pos, diag.Directive, "askfirst has no effect, since tool %s has no question; remove it, or add //mcp:ask", tool.Name)
	}
	return tool
}
