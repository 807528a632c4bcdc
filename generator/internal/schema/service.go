package schema

import (
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	"github.com/mcpgen/mcpgen/generator/contract"
	"github.com/mcpgen/mcpgen/generator/internal/diag"
	"github.com/mcpgen/mcpgen/generator/internal/model"
	"github.com/mcpgen/mcpgen/runtime/bind"
)

// Set holds the schema of each function's Input and Output, and of each answer. The nil key has the
// schema for no arguments. Inputs are as enforced, and tools' outputs as published.
type Set map[*model.Value]json.RawMessage

const noArguments = `{"type":"object","properties":{},"additionalProperties":false}`

type serviceBuilder struct {
	service *model.Service
	diags   *diag.List
	set     Set
	sizes   map[*model.Def]size
	headers headerUses
}

func newServiceBuilder(service *model.Service, diags *diag.List) *serviceBuilder {
	return &serviceBuilder{service: service, diags: diags, set: Set{nil: json.RawMessage(noArguments)}, sizes: map[*model.Def]size{}, headers: headerUses{}}
}

// Check reports what is wrong with the schemas of values that belong to no service.
func Check(values []*model.Value, diags *diag.List) {
	s := newServiceBuilder(nil, diags)
	for _, v := range values {
		s.schema(v, origin{}, true)
	}
}

// Build makes and checks a service's schemas and its contract. Both are
// incomplete if any error has been reported.
func Build(service *model.Service, diags *diag.List) (Set, *contract.Contract) {
	s := newServiceBuilder(service, diags)
	c := contract.New(contract.Server{Name: service.Name, Instructions: service.Instructions, Major: service.Major})
	for i, tool := range service.Tools {
		c.Tools = append(c.Tools, s.tool(tool, i))
	}
	for _, r := range service.Resources {
		extra := s.extra(&r.Entry)
		if r.Output != nil {
			extra.OutputSchema, _ = s.schema(r.Output, s.start(&r.Func), false)
		}
		if !r.IsTemplate {
			entry := bind.Resource{URI: r.URI, Name: r.Name, Title: r.Title, Description: r.Description, Icons: r.Icons, Meta: r.Meta, MIME: r.MIME}
			c.Resources = append(c.Resources, contract.Resource{Resource: *entry.Entry(), Extra: extra})
			continue
		}
		input, origins := s.schema(r.Input, s.start(&r.Func), true)
		extra.InputSchema, extra.FieldRules = input, fieldRules(service.Package.Types, origins)
		entry := bind.Template{URI: r.URI, Name: r.Name, Title: r.Title, Description: r.Description, Icons: r.Icons, Meta: r.Meta, MIME: r.MIME}
		c.ResourceTemplates = append(c.ResourceTemplates, contract.ResourceTemplate{ResourceTemplate: *entry.Entry(), Extra: extra})
	}
	for _, e := range service.Embedded() {
		c.Resources = append(c.Resources, contract.Resource{Resource: *e.Entry(), Extra: contract.Extra{Scopes: e.Policy.Scopes, Groups: e.Policy.Groups}})
	}
	slices.SortStableFunc(c.Resources, func(a, b contract.Resource) int { return strings.Compare(a.Name, b.Name) })
	for _, p := range service.Prompts {
		extra := s.extra(&p.Entry)
		input, origins := s.schema(p.Input, s.start(&p.Func), true)
		extra.InputSchema, extra.FieldAliases, extra.FieldRules = input, fieldAliases(origins), fieldRules(service.Package.Types, origins)
		entry := bind.Prompt{Name: p.Name, Title: p.Title, Description: p.Description, Icons: p.Icons, Meta: p.Meta, Arguments: Arguments(input)}
		c.Prompts = append(c.Prompts, contract.Prompt{Prompt: *entry.Entry(), Extra: extra})
	}
	c.Settings = s.settings()
	s.headers.reportUnused(diags)
	return s.set, c
}

func (s *serviceBuilder) start(fn *model.Func) origin {
	return origin{chain: fn.Chain, allowed: slices.Concat(s.service.Allowed, fn.Allowed)}
}

func (s *serviceBuilder) tool(tool *model.Tool, index int) contract.Tool {
	listed := (&bind.Tool{Icons: tool.Icons, Meta: tool.Meta, Hints: tool.Hints}).Entry()
	entry := contract.Tool{
		Name: tool.Name, Title: tool.Title, Description: tool.Description,
		Annotations: listed.Annotations, Icons: listed.Icons, Meta: listed.Meta, Extra: s.extra(&tool.Entry),
	}
	if tool.Task != 0 {
		entry.Extra.Task = &contract.Task{Required: tool.Task&bind.TaskRequired != 0, AskFirst: tool.Task&bind.TaskAsksFirst != 0}
	}
	at, origins := s.start(&tool.Func), map[contract.Part][]origin{}
	if tool.InputFile != nil {
		entry.InputSchema, entry.Extra.HandWritten = s.inputFile(tool, at), true
	} else {
		entry.InputSchema, origins[contract.InputSchema] = s.schema(tool.Input, at, true)
	}
	if tool.Output != nil {
		at.isClosed = tool.ClosesOutput
		output, outputOrigins := s.schema(tool.Output, at, false)
		if tool.OutputFile != nil {
			entry.OutputSchema = s.outputFile(tool, at)
		} else if !tool.HidesOutput {
			entry.OutputSchema, origins[contract.OutputSchema] = output, outputOrigins
		}
	}
	entry.Extra.FieldAliases, entry.Extra.FieldRules = fieldAliases(origins[contract.InputSchema]), fieldRules(s.service.Package.Types, origins[contract.InputSchema])
	s.checkHeaders(origins[contract.InputSchema])
	findings := contract.CheckHosts(s.service.Name, index, s.publish(tool, entry, origins[contract.OutputSchema]))
	s.checkHosts(tool, s.reportHostFindingsInFile(tool, findings, at), at, origins)
	return entry
}

// extra makes the schemas of an entry's questions and completions.
func (s *serviceBuilder) extra(e *model.Entry) (extra contract.Extra) {
	extra.Aliases, extra.Scopes, extra.Groups = e.AliasNames(), e.Policy.Scopes, e.Policy.Groups
	for _, q := range e.Questions {
		question := contract.Question{Key: q.Key, Optional: q.Optional}
		if q.Answer != nil {
			question.Schema, _ = s.schema(q.Answer, s.start(&e.Func), true)
		}
		extra.Questions = append(extra.Questions, question)
	}
	for _, c := range e.Completions {
		if c.Func != nil {
			s.schema(c.Func.Input, s.start(c.Func), true)
		}
	}
	return extra
}

// schema returns nil if v cannot have one.
func (s *serviceBuilder) schema(v *model.Value, at origin, input bool) (json.RawMessage, []origin) {
	if v == nil {
		return s.set[nil], nil
	}
	at = at.to(v)
	if !s.fits(at) {
		return nil, nil
	}
	b := builder{diags: s.diags, input: input}
	root := b.root(at)
	s.headers.note(b.origins)
	if b.broken {
		s.verifyScalars(b.origins)
		return nil, b.origins
	}
	raw, err := marshal(root)
	if err == nil {
		err = verify(raw, b.origins, s.diags)
	}
	if err != nil {
		at.report(s.diags, diag.Finding{Pos: v.Pos, Rule: diag.Type, Message: fmt.Sprintf("mcpgen made an invalid schema of this; please report it: %v", err)})
		return nil, nil
	}
	s.set[v] = raw
	s.hiddenDefaults(b.origins)
	return raw, b.origins
}

// checkHosts reports each finding at the innermost value that its pointer leads into.
func (s *serviceBuilder) checkHosts(tool *model.Tool, findings []contract.HostFinding, entry origin, origins map[contract.Part][]origin) {
	type node struct {
		part    contract.Part
		pointer string
	}
	index := map[node]origin{}
	for part, all := range origins {
		for i := 0; i < len(all) && findings != nil; i++ {
			index[node{part, all[i].pointer}] = all[i]
		}
	}
	for _, f := range findings {
		at, pos := entry, tool.NamePos
		for pointer := f.Pointer; pointer != ""; pointer = pointer[:strings.LastIndexByte(pointer, '/')] {
			if inner, ok := index[node{f.Part, pointer}]; ok {
				at, pos = inner, inner.value.Pos
				break
			}
		}
		at.report(s.diags, diag.Finding{Pos: pos, Rule: f.Rule, Message: f.Message})
	}
}
