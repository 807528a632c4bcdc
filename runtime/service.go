package runtime

import (
	"cmp"
	"encoding/json"
	"fmt"
	"sync"
	"time"

	"github.com/mcpgen/mcpgen/runtime/bind"
	"github.com/mcpgen/mcpgen/runtime/codec"
	"github.com/mcpgen/mcpgen/runtime/internal/rate"
)

// Service is all that one annotated package offers. The package's generated
// MCPService function returns it. It may be added to any number of servers.
type Service struct {
	name, instructions, pkg string
	publicErrors            []bind.PublicError
	decl                    bind.Service
	entries                 []*entry // with those of included packages, which belong to services of their own

	// These are set in a server's own copy.
	source *Service // the service that was added
	groups []string // those of its entries, with the ones that are left out
}

// entry is a function, ready to be called.
type entry struct {
	Entry
	service      *Service // nil for one that was added through the SDK
	listing      any      // the SDK's Tool, Resource, ResourceTemplate or Prompt
	aliases      []string // a tool's or prompt's former names, or the other files of a skill
	rate         rate.Limit
	inputSchema  string
	schema       *codec.Schema
	sourceHints  Hints        // repair follows these, since an edit does not change what the function does with a blank
	handwritten  bind.Decoder // takes the place of schema, if set
	timeout      time.Duration
	task         bind.Task
	wantsRequest bool
	headers      []bind.Header
	loggable     bind.Names // the arguments that hold no secret
	fn           bind.Func
	defaults     []bind.Default
	checkResult  func([]byte) error // nil unless the output schema is hand-written

	questions   []question
	completions map[string]*completion // by argument
	resource    *resource

	listed         func() ([]byte, error) // a tool's listing as JSON
	needsExtension string                 // a tool is listed only to clients that have this one
}

// NewService is for generated code.
func NewService(decl bind.Service) *Service {
	s := &Service{name: decl.Name, instructions: decl.Instructions, pkg: decl.Package, publicErrors: decl.Errors, decl: decl}
	add := func(about Entry, policy bind.Policy, listing any, schema string, timeout time.Duration, wantsRequest bool, fn bind.Func) *entry {
		about.Groups, about.Scopes = policy.Groups, policy.Scopes
		e := &entry{
			Entry: about, service: s, listing: listing, sourceHints: about.Hints,
			inputSchema: cmp.Or(schema, noArguments), schema: newSchema(schema),
			timeout: timeout, wantsRequest: wantsRequest, fn: fn, rate: rate.Limit(policy.Rate),
		}
		s.entries = append(s.entries, e)
		return e
	}
	for _, t := range decl.Tools {
		e := add(Entry{Kind: KindTool, Name: t.Name, Hints: t.Hints}, t.Policy, t.Entry(), t.InputSchema, t.Timeout, t.WantsRequest, t.Func)
		e.aliases, e.questions, e.task = t.Aliases, newQuestions(t.Questions), t.Task
		e.handwritten, e.headers, e.loggable = t.Decode, t.Headers, t.Loggable
		e.defaults, e.checkResult = t.Defaults, t.CheckResult
		e.listed, e.needsExtension = marshalOnce(e.listing), t.Needs
	}
	for _, p := range decl.Prompts {
		e := add(Entry{Kind: KindPrompt, Name: p.Name, Hints: ReadOnly}, p.Policy, p.Entry(), p.InputSchema, p.Timeout, p.WantsRequest, p.Func)
		e.aliases, e.questions, e.loggable = p.Aliases, newQuestions(p.Questions), p.Loggable
		e.defaults, e.completions = p.Defaults, newCompletions(e, p.Completions)
	}
	for _, r := range decl.Resources {
		e := add(Entry{Kind: KindResource, Name: r.URI, Hints: ReadOnly}, r.Policy, r.Entry(), r.InputSchema, r.Timeout, r.WantsRequest, r.Func)
		e.resource = &resource{mime: r.MIME, cache: r.Cache, decl: &r}
		if r.Bundle != nil {
			e.aliases = r.Bundle.URIs
		}
	}
	for _, t := range decl.Templates {
		parsed, err := newTemplateResource(t)
		if err != nil {
			panic(fmt.Sprintf("runtime: resource %q of %s: %v", t.URI, s.pkg, err))
		}
		e := add(Entry{Kind: KindResource, Name: t.URI, Hints: ReadOnly}, t.Policy, t.Entry(), t.InputSchema, t.Timeout, t.WantsRequest, t.Func)
		e.resource = parsed
		e.loggable, e.defaults = t.Loggable, t.Defaults
		e.completions = newCompletions(e, t.Completions)
	}
	for _, included := range decl.Included() {
		s.entries = append(s.entries, NewService(included).entries...)
	}
	return s
}

// Declaration is for generated code, which passes it an included package's service.
func Declaration(s *Service) bind.Service { return s.decl }

const noArguments = `{"type":"object","properties":{},"additionalProperties":false}`

func newSchema(json string) *codec.Schema { return codec.NewSchema(cmp.Or(json, noArguments)) }

func marshalOnce(listing any) func() ([]byte, error) {
	return sync.OnceValues(func() ([]byte, error) { return json.Marshal(listing) })
}
