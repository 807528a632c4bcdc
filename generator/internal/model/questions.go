package model

import (
	"go/token"
	"go/types"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/mcpgen/mcpgen/generator/internal/annotations"
	"github.com/mcpgen/mcpgen/generator/internal/diag"
)

// Question is a question from //mcp:ask.
type Question struct {
	Key      string
	Answer   *Value // nil for a plain confirmation
	Optional bool
	After    []string // the keys of the questions whose answers its text needs

	// The text is either the Segments joined together, or the result of Func.
	Segments []Segment
	Func     *Func

	pos     token.Position
	param   *types.Var
	written annotations.Question
}

// Segment is a part of a question's text: either literal Text, or a placeholder for a value.
type Segment struct {
	Text  string
	From  *Question // the question whose answer holds the value; nil if it is an argument
	Path  Path
	Value *Value // resolved as an output, since it is written into the text
}

func (s *signature) questionErrorf(q *Question, format string, args ...any) {
	s.errorf(site{pos: q.pos}, diag.Question, format, args...)
}

// parseQuestions returns the function's questions, each with the parameter that
// takes its answer. Those parameters are not arguments.
func (s *signature) parseQuestions() (questions []*Question) {
	vars := s.paramVars()
	var names []string
	for _, v := range vars {
		names = append(names, v.Name())
	}
	keys := map[string]bool{}
	for _, d := range annotations.Ask.All(s.Directives) {
		q := &Question{pos: d.Pos, written: d.Value}
		if name := d.Value.Param; name != "" {
			i := slices.Index(names, name)
			if i < 0 {
				if !d.Malformed { // otherwise the name is probably the first word of an unquoted question
					s.questionErrorf(q, "%s has no parameter %s to take the answer; name one as in Go, and put the question in double quotes", s.Object.Name(), name)
				}
				continue
			}
			q.param, q.Key = vars[i], annotations.SnakeCase(name)
			if keys[q.Key] {
				s.questionErrorf(q, "%s is already asked for; keep one question", name)
			}
			keys[q.Key] = true
			s.answer(q)
		}
		questions = append(questions, q)
	}
	for _, q := range questions {
		for n := 1; q.Key == ""; n++ {
			if key := strings.TrimSuffix("confirm_"+strconv.Itoa(n), "_1"); !keys[key] {
				q.Key, keys[key] = key, true
			}
		}
	}
	return questions
}

// answer resolves the struct that takes an answer. The protocol allows only flat forms.
func (s *signature) answer(q *Question) {
	at := s.site(q.param)
	at.chain = at.chain.To("question " + q.Key)
	t, optional := pointee(q.param.Type())
	if !s.in.isPlainStruct(t) {
		s.errorf(at, diag.Question, "an answer is a form, so %s must be a struct or a pointer to one; put the %s in a field", q.param.Name(), s.typeName(t))
		return
	}
	q.Answer, q.Optional = s.in.value(t, at), optional
	for _, f := range q.Answer.Fields() {
		at := site{pos: f.Value.Pos, chain: at.chain.To(f.Link)}
		item, keywords := itemOf(f.Value).Inner(), f.Value.Inner().Rules.Keywords
		_, isNullable := f.Value.Shape.(Nullable)
		switch isChoice := item.Kind() == annotations.String && item.Rules.Enum != nil; {
		case !isScalar(f.Value) && !isChoice || isNullable || keywords.Is("nullable"):
			s.errorf(at, diag.Question, "a form cannot take this %s; use a string, number or boolean, or a slice of a string enum", s.typeName(f.Value.Go))
		case keywords.Is("writeOnly") || item.Rules.Keywords.Is("writeOnly"):
			s.errorf(at, diag.Question, "the protocol forbids asking for a secret in a form; take it from the server's own configuration or sign-in")
		}
	}
}

// resolveWording resolves a question's text or function. The arguments must have been resolved.
func (s *signature) resolveWording(q *Question, earlier []*Question) {
	if q.written.Func != "" {
		s.questionFunc(q, earlier)
	} else {
		s.questionText(q, q.written.Text, earlier)
	}
	slices.Sort(q.After)
	q.After = slices.Compact(q.After)
}

var placeholder = regexp.MustCompile(`\{\{|\}\}|\{[^{}]*\}|[{}]`)

func (s *signature) questionText(q *Question, text string, earlier []*Question) {
	var literal string
	for text != "" {
		at := placeholder.FindStringIndex(text)
		if at == nil {
			literal += text
			break
		}
		match := text[at[0]:at[1]]
		literal, text = literal+text[:at[0]], text[at[1]:]
		switch match {
		case "{{", "}}":
			literal += match[:1]
		case "{", "}":
			s.questionErrorf(q, "the question has a lone %s; double it", match)
		default:
			q.Segments = append(q.Segments, Segment{Text: literal}, s.placeholder(q, strings.TrimSpace(match[1:len(match)-1]), earlier))
			literal = ""
		}
	}
	q.Segments = append(q.Segments, Segment{Text: literal})
	q.Segments = slices.DeleteFunc(q.Segments, func(seg Segment) bool { return seg.Text == "" && seg.Value == nil })
}

func answerNamed(name string, questions []*Question) *Question {
	for _, q := range questions {
		if q.Answer != nil && q.Key == annotations.SnakeCase(name) {
			return q
		}
	}
	return nil
}

// placeholder resolves {argument}, {argument.field} or {answer.field}.
func (s *signature) placeholder(q *Question, name string, earlier []*Question) (seg Segment) {
	within, steps := s.Input, strings.Split(name, ".")
	if seg.From = answerNamed(steps[0], earlier); seg.From != nil && len(steps) > 1 {
		within, steps = seg.From.Answer, steps[1:]
		q.After = append(q.After, seg.From.Key)
	} else {
		seg.From = nil
	}
	for _, step := range steps {
		fields := Func{Input: within}
		f := fields.argument(step)
		switch {
		case f == nil:
			s.questionErrorf(q, "{%s} is no argument, nor a field of an earlier answer%s", name, annotations.ChooseFrom(step, fields.argumentNames()))
			return Segment{}
		case f.Path.hasPointer() || within.Inner() != within && !IsMessageType(within.Inner().Go):
			s.questionErrorf(q, "{%s} lies behind a pointer that may be nil; word the question in a function", name)
			return Segment{}
		case itemOf(f.Value).Inner().Rules.Keywords.Is("writeOnly") || f.Value.Inner().Rules.Keywords.Is("writeOnly"):
			s.questionErrorf(q, "{%s} is write-only, so it cannot be shown; remove it from the question", name)
			return Segment{}
		}
		if IsMessageType(within.Inner().Go) {
			f = throughGetter(within.Inner().Go, f)
		}
		within, seg.Path = f.Value, append(seg.Path, f.Path...)
	}
	// A type with its own marshalers keeps the JSON type that its field declared.
	at := site{pos: within.Pos, chain: s.Chain.To("{" + name + "}"), paths: within.paths}
	if scalar, _ := within.Inner().Shape.(Scalar); scalar.Codec == "JSON" {
		at.keywords = s.inferred("type=" + scalar.Kind.String())
	}
	seg.Value = s.shown.value(within.Go, at)
	return seg
}

// questionFunc resolves the function that returns a question's text. It may take
// any of the arguments and earlier answers.
func (s *signature) questionFunc(q *Question, earlier []*Question) {
	obj := s.pkg.Types.Scope().Lookup(q.written.Func)
	var receiver *Receiver
	if s.Receiver != nil {
		if m, _, _ := types.LookupFieldOrMethod(s.Receiver.Type, true, s.pkg.Types, q.written.Func); m != nil {
			obj, receiver = m, s.Receiver
		}
	}
	fn, ok := obj.(*types.Func)
	if !ok || fn.Signature().TypeParams() != nil || fn.Signature().Variadic() {
		s.questionErrorf(q, "%s is no plain function of this package, nor a method of the same type; name one, or write //mcp:ask [PARAM] \"Question?\"", q.written.Func)
		return
	}
	if receiver != nil {
		_, needsPointer := pointee(fn.Signature().Recv().Type())
		receiver.Pointer = receiver.Pointer || needsPointer
	}
	text := &signature{builder: s.builder, Func: Func{Object: fn, Receiver: receiver, Input: s.Input, Result: Text, Pos: s.reader.Position(fn.Pos()), Chain: s.Chain}}
	q.Func = &text.Func
	if results := text.valueResults(); len(results) != 1 || !types.Identical(results[0].Type(), types.Typ[types.String]) {
		s.errorf(site{pos: text.Pos, chain: s.Chain}, diag.Question, "%s words a question, so it must return a string, and an error if need be", fn.Name())
	}
	for i, v := range text.paramVars() {
		var p Param
		t, isPointer := pointee(v.Type())
		answered, field := answerNamed(v.Name(), earlier), s.argument(v.Name())
		switch {
		case i == 0 && isContext(v):
		case answered != nil && types.Identical(t, answered.Answer.Go):
			p, q.After = Param{Source: AnswerParam, Question: answered, Pointer: isPointer}, append(q.After, answered.Key)
		case s.Input != nil && types.Identical(t, s.Input.Go):
			p = Param{Source: StructParam, Pointer: isPointer}
		case field != nil && types.Identical(v.Type(), field.Value.Go) && !field.Path.hasPointer():
			p = Param{Source: PlainParam, Path: field.Path}
		default:
			s.errorf(text.site(v), diag.Question, "%s is neither an argument of %s nor an earlier answer; give it the same name and type as one", v.Name(), s.Object.Name())
		}
		text.Params = append(text.Params, p)
	}
}
