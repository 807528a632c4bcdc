package model

import (
	"cmp"
	"go/types"
	"slices"
	"strings"

	"github.com/mcpgen/mcpgen/generator/internal/annotations"
	"github.com/mcpgen/mcpgen/generator/internal/diag"
)

// ResultKind says what a function returns besides an error.
type ResultKind int

// The kinds of result.
const (
	NoResult   ResultKind = iota
	Structured            // a value for JSON; if Output is synthetic, each result is one of its fields
	Text
	Bytes
	Suggestions // the []string of a completion
	Block       // mcp.Content
	Blocks
	ToolResult
	Part // *mcp.ResourceContents
	Parts
	ResourceResult
	Message // *mcp.PromptMessage
	Messages
	PromptResult
)

// sdkResults maps the SDK's result types, as [sdkName] writes them, to their kinds.
var sdkResults = map[string]ResultKind{
	"Content": Block, "[]Content": Blocks, "*CallToolResult": ToolResult,
	"*ResourceContents": Part, "[]*ResourceContents": Parts, "*ReadResourceResult": ResourceResult,
	"*PromptMessage": Message, "[]*PromptMessage": Messages, "*GetPromptResult": PromptResult,
}

var contentTypes = []string{"*TextContent", "*ImageContent", "*AudioContent", "*ResourceLink", "*EmbeddedResource"}

// allowedResults holds what each kind of function can return, with the words for a diagnostic.
var allowedResults = map[annotations.Place]struct {
	kinds []ResultKind
	words string
}{
	annotations.OnTool: {[]ResultKind{NoResult, Structured, Text, Block, Blocks, ToolResult},
		"a value, a string, mcp.Content or a slice of it, or *mcp.CallToolResult"},
	annotations.OnResource: {[]ResultKind{Structured, Text, Bytes, Part, Parts, ResourceResult},
		"a string, []byte, a value for JSON, *mcp.ResourceContents or a slice of it, or *mcp.ReadResourceResult"},
	annotations.OnPrompt: {[]ResultKind{Text, Block, Blocks, Message, Messages, PromptResult},
		"a string, *mcp.PromptMessage or mcp.Content or a slice of either, or *mcp.GetPromptResult"},
	annotations.OnCompletion: {[]ResultKind{Suggestions}, "[]string"},
}

func isInvalid(t types.Type) bool { return t.Underlying() == types.Typ[types.Invalid] }

// valueResults sets ReturnsOwn and ReturnsError, and returns the other results.
func (s *signature) valueResults() []*types.Var {
	results := slices.Collect(s.Object.Signature().Results().Variables())
	if n := len(results); n > 0 && qualifiedName(results[n-1].Type()) == "error" {
		results, s.ReturnsError = results[:n-1], true
	}
	if s.ReturnsError && len(results) == 1 {
		s.Response = InConnect(results[0].Type(), "Response")
		return withoutConnect(results, "Response")
	}
	if s.isSDKHandler() && !annotations.Page.In(s.Directives) {
		results, s.ReturnsOwn = results[1:], true
	}
	return results
}

func (s *signature) results() {
	results := s.valueResults()
	for _, v := range results {
		// In func() (T, error), a concrete T is data even if it has an Error method.
		isData := s.ReturnsError && len(results) == 1 && !types.IsInterface(v.Type())
		if t, _ := pointee(v.Type()); isInvalid(t) {
			s.reportInvalid(s.site(v))
			return
		} else if s.rejectMCPGo(v) {
			return
		} else if types.Implements(v.Type(), errorInterface) && !isData {
			s.errorf(s.site(v), diag.Signature, "%s would be sent as a result; an error must come last, with the type error", s.typeName(v.Type()))
			return
		}
	}
	s.OutputAsText = s.place == annotations.OnTool && s.outputForm(s.Directives) == annotations.OutputText
	if d, ok := annotations.Page.Get(s.Directives); ok {
		s.pagedResults(d, results)
		return
	}
	at, kind := site{pos: s.Pos, chain: s.Chain}, Structured
	switch len(results) {
	case 0:
		kind = NoResult
	case 1:
		at, kind = s.site(results[0]), s.resultKind(results[0].Type())
	}
	if s.ReturnsOwn && kind == Text {
		kind = Structured // go-sdk sends any value as JSON
	}
	at.paths = s.view()
	switch allowed := allowedResults[s.place]; {
	case !slices.Contains(allowed.kinds, kind):
		s.errorf(at, diag.Signature, "%s cannot be served with this result; return %s, and an error if need be", s.Object.Name(), allowed.words)
	case len(results) > 1 && slices.ContainsFunc(results, isSDKResult):
		s.errorf(at, diag.Signature, "%s returns one of the SDK's results beside a value, and only one can be sent; remove one, or in a tool return (*mcp.CallToolResult, T, error) as for go-sdk", s.Object.Name())
	case len(results) > 1:
		s.Result, s.Output = kind, s.namedResults(results, at)
	case len(results) == 1 && s.hasFlag("writeOnly", results[0].Type(), nil):
		s.errorf(at, diag.Signature, "%s is write-only, so it cannot be a result; return another type", s.typeName(results[0].Type()))
	case kind == Structured:
		s.Result, s.Output = kind, s.structured(results[0], at)
	default:
		s.Result = kind
	}
}

// outputForm returns what //mcp:output says for a tool that has these directives.
func (b *builder) outputForm(tool annotations.Directives) annotations.OutputForm {
	return cmp.Or(annotations.Output.Value(tool), annotations.Output.Value(b.pkg.Directives))
}

func isSDKResult(v *types.Var) bool {
	name, ok := sdkName(v.Type())
	return ok && (sdkResults[name] != NoResult || slices.Contains(contentTypes, strings.TrimPrefix(name, "[]")))
}

// unservable is the kind of one of the SDK's results that lacks its pointer.
const unservable ResultKind = -1

func (s *signature) resultKind(t types.Type) ResultKind {
	if name, ok := sdkName(t); ok {
		elem := strings.TrimPrefix(name, "[]")
		if slices.Contains(contentTypes, elem) {
			name = strings.Replace(name, elem, "Content", 1)
		}
		if kind, ok := sdkResults[name]; ok {
			return kind
		} else if slices.Contains(contentTypes, "*"+elem) || sdkResults["*"+elem] != NoResult {
			return unservable
		}
	}
	// A tool's result of a named string type is structured, so that it keeps its schema.
	// Other entries have no output schema, so only the underlying type matters.
	if s.place != annotations.OnTool && s.out.marshaler(t) == "" {
		t = t.Underlying()
	}
	switch {
	case types.Identical(t, types.Typ[types.String]):
		return Text
	case s.place == annotations.OnResource && types.Identical(t, types.NewSlice(types.Typ[types.Byte])):
		return Bytes
	case s.place == annotations.OnCompletion && types.Identical(t, types.NewSlice(types.Typ[types.String])):
		return Suggestions
	}
	return Structured
}

// sdkName writes []*mcp.T as []*T, if t is made of one of the SDK's types.
func sdkName(t types.Type) (string, bool) {
	var prefix string
	if slice, ok := t.Underlying().(*types.Slice); ok {
		prefix, t = "[]", slice.Elem()
	}
	t, isPointer := pointee(t)
	if isPointer {
		prefix += "*"
	}
	name, ok := strings.CutPrefix(qualifiedName(t), SDKPath+".")
	return prefix + name, ok
}

// structured resolves a single result. A tool's result that is not an object is
// wrapped in one, since older clients drop every tool if one output schema has another type.
func (s *signature) structured(v *types.Var, at site) *Value {
	t, _ := pointee(v.Type())
	_, isMap := t.Underlying().(*types.Map)
	s.OutputIsOpen = s.ReturnsOwn && isAny(v.Type())
	isSentAsItIs := s.OutputAsText || s.OutputIsOpen || s.outputForm(s.Directives).IsFile()
	if s.place != annotations.OnTool || isSentAsItIs || s.out.isPlainStruct(t) || isProtoObject(t) || isMap && s.out.marshaler(t) == "" {
		return s.out.value(v.Type(), at)
	}
	wrapper := s.out.newSynthetic(s.Object.Name()+"Result", at)
	f := &Field{Name: "result"}
	wrapper.add(f, types.NewVar(v.Pos(), nil, "result", v.Type()), at)
	if f.Value != nil {
		_, isPointer := f.Value.Shape.(Pointer)
		f.Required = f.Required || isPointer
	}
	return wrapper.value()
}

func (s *signature) namedResults(results []*types.Var, at site) *Value {
	var names []string
	for _, v := range results {
		names = append(names, annotations.SnakeCase(v.Name()))
	}
	s.checkPaths(at, "the result of "+s.Object.Name(), names)
	object, shares := s.out.newSynthetic(s.Object.Name()+"Result", at), divide(at.paths, names)
	for i, v := range results {
		if v.Name() == "" || v.Name() == "_" {
			s.errorf(s.site(v), diag.Signature, "several results become one object, so each needs a name; name them, or return one struct")
			break
		}
		object.addShare(&Field{Name: names[i]}, v, s.site(v), shares[names[i]])
	}
	return object.value()
}
