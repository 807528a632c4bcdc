package model

import (
	"cmp"
	"go/token"
	"go/types"
	"slices"
	"strings"
	"time"

	"github.com/mcpgen/mcpgen/generator/internal/annotations"
	"github.com/mcpgen/mcpgen/generator/internal/diag"
)

// Func says how to call one of the user's functions.
type Func struct {
	Object   *types.Func
	Receiver *Receiver
	Params   []Param
	Input    *Value // a struct; nil if there are no arguments
	// InputFile, if not nil, is published in place of Input's schema. Input may then also be a map or an any.
	InputFile *InputFile

	Result       ResultKind
	Output       *Value // set if Result is Structured
	OutputAsText bool   // a tool's Output is sent as text alone
	OutputIsOpen bool   // it is a go-sdk handler's any, which is neither wrapped nor given a schema
	Page         *Page  // set by //mcp:page
	ReturnsOwn   bool   // a *mcp.CallToolResult comes before Output, as in go-sdk's handlers
	ReturnsError bool
	Response     types.Type // the message inside the result, if that is a connect.Response

	// Directives lets later stages read a directive that needs no resolving.
	Directives annotations.Directives
	Timeout    time.Duration
	Pos        token.Position
	Chain      *diag.Chain // names the function in diagnostics about its types
	Allowed    []string    // the rules that its //mcp:allow silences
}

// Param says where one of a function's parameters comes from.
type Param struct {
	Source   ParamSource
	Path     Path      // the field of Input for a PlainParam, or of bind.Request for a RequestParam
	Question *Question // set for an AnswerParam
	Pointer  bool      // a StructParam or an AnswerParam is taken by pointer
	Variadic bool
}

// ParamSource is the kind of a [Param].
type ParamSource int

// The kinds of parameter.
const (
	ContextParam ParamSource = iota
	RequestParam             // the SDK's request
	StructParam              // a struct of all the arguments
	PlainParam               // one argument
	AnswerParam              // the answer to a question
	PrefixParam              // in a completion, the text that the user has typed so far
	AfterParam               // the function's own cursor, which //mcp:page names
)

// Takes reports whether the function has a parameter of any of these kinds.
func (f *Func) Takes(sources ...ParamSource) bool {
	return slices.ContainsFunc(f.Params, func(p Param) bool { return slices.Contains(sources, p.Source) })
}

// Arguments returns the properties of the function's input.
func (f *Func) Arguments() []*Field {
	if f.Input == nil {
		return nil
	}
	return f.Input.Fields()
}

// argument finds an argument by its JSON name, or else by its Go name.
func (f *Func) argument(name string) *Field {
	for _, field := range f.Arguments() {
		if field.Name == name {
			return field
		}
	}
	for _, field := range f.Arguments() {
		if field.Path != nil && annotations.SnakeCase(field.Path[len(field.Path)-1].Name) == annotations.SnakeCase(name) {
			return field
		}
	}
	return nil
}

func (f *Func) argumentNames() (names []string) {
	for _, field := range f.Arguments() {
		names = append(names, field.Name)
	}
	return names
}

// signature holds a function while its parameters and results are being resolved.
type signature struct {
	*builder
	Func
	place annotations.Place
}

// signature begins to resolve a function. Diagnostics about its types call it by the label.
func (b *builder) signature(fn annotations.Func, label string) *signature {
	return &signature{builder: b, place: fn.Place, Func: Func{
		Object: fn.Object, Directives: fn.Directives, InputFile: b.inputFile(fn.Directives), Timeout: annotations.Timeout.Value(fn.Directives),
		Pos: fn.Pos, Chain: (*diag.Chain)(nil).To(label), Allowed: allowedFor(fn),
	}}
}

// callable finds the receiver, and reports whether generated code can call the function.
func (s *signature) callable() bool {
	sig := s.Object.Signature()
	if sig.Recv() != nil {
		s.Receiver = s.receiver(sig.Recv())
	}
	switch name := s.Object.Name(); {
	case sig.TypeParams() != nil || sig.RecvTypeParams() != nil || sig.Recv() != nil && s.Receiver == nil:
		s.diags.Addf(s.Pos, diag.Signature, "%s is generic or has no named receiver, so it cannot be called; annotate a plain function that calls it", name)
	case sig.Recv() != nil && isConstraint(s.Receiver.Type):
		s.diags.Addf(s.Pos, diag.Signature, "%s belongs to a constraint, which no value has as its type; annotate it on an ordinary interface or a concrete type", name)
	case name == "_" || sig.Recv() == nil && (name == "init" || name == "main" && s.pkg.Name == "main"):
		s.diags.Addf(s.Pos, diag.Signature, "%s cannot be served; annotate a function with another name", name)
	default:
		return !s.rejectStreams()
	}
	return false
}

func isConstraint(t types.Type) bool {
	iface, ok := t.Underlying().(*types.Interface)
	return ok && !iface.IsMethodSet()
}

func (s *signature) site(v *types.Var) site {
	return site{pos: cmp.Or(s.reader.Position(v.Pos()), s.Pos), chain: s.Chain}
}

// paramVars returns the parameters that need a value, with the message in place of a connect.Request.
func (s *signature) paramVars() []*types.Var {
	vars := withoutConnect(slices.Collect(s.Object.Signature().Params().Variables()), "Request")
	if s.endsWithOptions() {
		return vars[:len(vars)-1]
	}
	return vars
}

func isContext(v *types.Var) bool { return qualifiedName(v.Type()) == "context.Context" }

// sdkRequests holds the SDK's request type for each kind of entry, with its type
// argument and its field in bind.Request.
var sdkRequests = map[annotations.Place]struct{ name, params, field string }{
	annotations.OnTool:     {"CallToolRequest", "CallToolParamsRaw", "Tool"},
	annotations.OnResource: {"ReadResourceRequest", "ReadResourceParams", "Resource"},
	annotations.OnPrompt:   {"GetPromptRequest", "GetPromptParams", "Prompt"},
}

// params decides where the value of each parameter comes from, and resolves Input.
func (s *signature) params(questions []*Question) {
	vars := s.paramVars()
	var plain []int
	for i, v := range vars {
		p := Param{Source: PlainParam, Variadic: s.Object.Signature().Variadic() && i == s.Object.Signature().Params().Len()-1}
		q := slices.IndexFunc(questions, func(q *Question) bool { return q.param == v })
		switch t, isPointer := pointee(v.Type()); {
		case q >= 0:
			p = Param{Source: AnswerParam, Question: questions[q], Pointer: isPointer}
		case s.isAfterParam(v):
			p.Source = AfterParam
		case isContext(v):
			p.Source = ContextParam
			if i > 0 {
				s.errorf(s.site(v), diag.Signature, "the context must be the first parameter; move it there")
			}
		case qualifiedName(t) == SDKPath+".ServerRequest":
			want := sdkRequests[s.place]
			if !isPointer || !strings.HasSuffix(types.Unalias(t).String(), "."+want.params+"]") {
				s.errorf(s.site(v), diag.Signature, "the request here has the type *mcp.%s; change it to that", want.name)
			}
			p = Param{Source: RequestParam, Path: Path{{Name: want.field}}}
		case qualifiedName(t) == SDKPath+".ServerSession":
			s.errorf(s.site(v), diag.Signature, "the session is no argument; take a *mcp.%s, which has it", sdkRequests[s.place].name)
			p.Source = ContextParam
		case s.rejectMCPGo(v):
			p.Source = ContextParam
		default:
			plain = append(plain, i)
		}
		s.Params = append(s.Params, p)
	}
	keywords, toFields := s.paramKeywords(plain)
	if len(plain) == 1 && len(keywords) == 0 {
		v := vars[plain[0]]
		if t, isPointer := pointee(v.Type()); s.in.isPlainStruct(t) || s.takesAll(v) || s.isHandlerInput(v) {
			s.Params[plain[0]] = Param{Source: StructParam, Pointer: isPointer}
			at := s.site(v)
			at.workaround, at.paths = holdInReceiver, s.argumentPaths(toFields)
			at.optional = annotations.Optional.In(s.pkg.Directives)
			if s.isHandlerInput(v) {
				at.keywords = s.inferred("type=object")
			}
			s.Input = s.in.value(t, at)
			return
		}
	}
	s.plainParams(plain, keywords, toFields)
}

// isPlainStruct reports whether t's JSON is an object of its fields.
func (r *resolver) isPlainStruct(t types.Type) bool {
	_, isStruct := t.Underlying().(*types.Struct)
	_, isWrapper := r.wrapper(t)
	return isStruct && !isWrapper && !isWellKnown(t) && r.marshaler(t) == ""
}

type paramDirective = annotations.Parsed[annotations.ParamKeywords]

// paramKeywords returns the keywords from //mcp:param, by the Go name of the parameter.
// It also returns the directives that name no parameter, and so must name fields.
func (s *signature) paramKeywords(plain []int) (keywords map[string]annotations.Keywords, toFields []paramDirective) {
	keywords = map[string]annotations.Keywords{}
	vars := s.paramVars()
	for _, d := range annotations.Param.All(s.Directives) {
		name := d.Value.Param
		switch i := slices.IndexFunc(vars, func(v *types.Var) bool { return v.Name() == name }); {
		case slices.Contains(plain, i):
			keywords[name] = keywords[name].Join(d.Value.Keywords, s.diags)
		case i >= 0:
			s.diags.Addf(d.Pos, diag.Directive, "%s is not an argument, so it takes no keywords; remove this, or put an answer's in its fields' tags", name)
		default:
			toFields = append(toFields, d)
		}
	}
	return keywords, toFields
}

func (s *signature) plainParams(indexes []int, keywords map[string]annotations.Keywords, toFields []paramDirective) {
	var goNames, names []string
	for _, i := range indexes {
		v := s.paramVars()[i]
		name := annotations.SnakeCase(v.Name())
		if slices.Contains(templateVariables(s.Directives), v.Name()) {
			name = v.Name()
		}
		goNames, names = append(goNames, v.Name()), append(names, cmp.Or(keywords[v.Name()].Text("name"), name))
	}
	whole := site{pos: s.Pos, chain: s.Chain, paths: s.plainPaths(toFields, goNames, names)}
	s.checkPaths(whole, s.Object.Name(), names)
	if indexes == nil {
		return
	}

	args, shares := s.in.newSynthetic(s.Object.Name()+"Args", whole), divide(whole.paths, names)
	for n, i := range indexes {
		v := s.paramVars()[i]
		at := s.site(v)
		if v.Name() == "" || v.Name() == "_" {
			s.errorf(at, diag.Signature, "parameter %d has no name for its argument to take; give it one, or remove it", i+1)
			continue
		}
		_, others := keywords[v.Name()].Take("name")
		if hidden, _ := others.Take("-", "readOnly"); hidden != nil {
			s.errorf(at.atKeyword(hidden[0]), diag.Keyword, "%s would leave %s without a value; remove the parameter instead", hidden[0], v.Name())
		}
		at.keywords, at.workaround, at.optional = others, holdInReceiver, annotations.Optional.In(s.pkg.Directives)
		s.Params[i].Path = args.addShare(&Field{Name: names[n], OmitEmpty: s.Params[i].Variadic}, v, at, shares[names[n]])
	}
	args.def.Body.flagZeroed(s.Object.Name())
	s.Input = args.value()
}
