package emit

import (
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/dave/jennifer/jen"

	"github.com/mcpgen/mcpgen/generator/internal/annotations"
	"github.com/mcpgen/mcpgen/generator/internal/model"
	"github.com/mcpgen/mcpgen/runtime/bind"
)

func (f *file) tool(tool *model.Tool) jen.Code {
	fields := f.presentation(&tool.Entry)
	var hints []jen.Code
	for _, h := range annotations.HintWords {
		if tool.Hints&h.Value != 0 {
			hints = append(hints, f.bind(h.Constant))
		}
	}
	if hints != nil {
		fields.add("Hints", jen.Custom(jen.Options{Separator: "|"}, hints...))
	}
	if tool.Task != 0 {
		task := f.bind("AsTask")
		if tool.Task&bind.TaskRequired != 0 {
			task.Op("|").Add(f.bind("TaskRequired"))
		}
		if tool.Task&bind.TaskAsksFirst != 0 {
			task.Op("|").Add(f.bind("TaskAsksFirst"))
		}
		fields.add("Task", task)
	}
	if tool.IsForPage {
		fields.add("Needs", f.qualified(appsPath, "apps", "Extension"))
	}
	input := f.addInput(&fields, tool)
	fields.addText("Loggable", withoutCursor(tool, loggable(input)))
	f.addHeaders(&fields, input)
	if tool.Output != nil && !tool.HidesOutput {
		output := f.schemaConstant(tool.Output, schemaName(tool.Output, "Result", "Output"))
		fields.add("OutputSchema", output)
		if tool.OutputFile != nil {
			fields.add("CheckResult", f.qualified(model.RuntimePath+"/handwritten", "handwritten", "ResultChecker").Call(output))
		}
	}
	return lines(append(fields, f.behavior(&tool.Entry)...)...)
}

func (f *file) resource(r *model.Resource) jen.Code {
	var fields keyed
	fields.addText("URI", r.URI)
	fields = append(fields, f.presentation(&r.Entry)...)
	fields.addText("MIME", r.MIME)
	if len(r.Arguments()) > 0 {
		fields.add("InputSchema", f.inputSchema(r.Input))
	}
	if r.IsTemplate {
		f.addArguments(&fields, r.Input, false)
		fields.addText("Loggable", loggable(f.schemas[r.Input]))
	}
	if r.Cache.TTL > 0 {
		var cache keyed
		cache.add("TTL", f.duration(r.Cache.TTL))
		f.addFlag(&cache, "Public", r.Cache.Public)
		fields.add("Cache", f.bind("Cache").Values(cache...))
	}
	return lines(append(fields, f.behavior(&r.Entry)...)...)
}

func (f *file) prompt(p *model.Prompt) jen.Code {
	fields := f.presentation(&p.Entry)
	fields.add("InputSchema", f.inputSchema(p.Input))
	f.addArguments(&fields, p.Input, true)
	fields.addText("Loggable", loggable(f.schemas[p.Input]))
	return lines(append(fields, f.behavior(&p.Entry)...)...)
}

func (f *file) presentation(e *model.Entry) (fields keyed) {
	fields.addText("Name", e.Name)
	fields.addText("Title", e.Title)
	fields.addText("Description", e.Description)
	f.addStrings(&fields, "Icons", e.Icons)
	var meta []jen.Code
	for _, key := range slices.Sorted(maps.Keys(e.Meta)) {
		meta = append(meta, jen.Lit(key).Op(":").Add(text(e.Meta[key])))
	}
	if meta != nil {
		fields.add("Meta", f.bind("Meta").Values(meta...))
	}
	return fields
}

func (f *file) policy(e *model.Entry) (fields keyed) {
	f.addStrings(&fields, "Aliases", e.AliasNames())
	var policy keyed
	f.addStrings(&policy, "Scopes", e.Policy.Scopes)
	f.addStrings(&policy, "Groups", e.Policy.Groups)
	if r := e.Policy.Rate; r.Calls > 0 {
		var rate keyed
		rate.add("Calls", jen.Lit(r.Calls))
		rate.add("Per", f.duration(r.Per))
		policy.add("Rate", f.bind("Rate").Values(rate...))
	}
	if policy != nil {
		fields.add("Policy", f.bind("Policy").Values(policy...))
	}
	return fields
}

func (f *file) behavior(e *model.Entry) keyed {
	fields := f.policy(e)
	f.addDefaults(&fields, e.Input, e.InputFile)
	addList(&fields, "Questions", f.bind("Question"), e.Questions, func(q *model.Question) jen.Code { return f.question(q, e.Input) })
	addList(&fields, "Completions", f.bind("Completion"), e.Completions, f.completion)
	f.addFlag(&fields, "WantsRequest", e.Takes(model.RequestParam))
	f.addFunc(&fields, &e.Func)
	return fields
}

func (f *file) addFunc(fields *keyed, fn *model.Func) {
	if fn.Timeout > 0 {
		fields.add("Timeout", f.duration(fn.Timeout))
	}
	var function keyed
	function.add("Reader", f.newReader(fn.Input))
	if fn.Page != nil {
		function.add("Paging", f.paging(fn))
	}
	f.addFlag(&function, "ShowsStatus", fn.UsesMessages())
	function.add("Call", f.closure(fn.Input, usesOf(fn), f.bind("Result"), f.callAndReturn(fn)...))
	fields.add("Func", f.bind("Func").Add(lines(function...)))
}

// newReader writes the bind.Reader for v, which is nil for no arguments.
func (f *file) newReader(v *model.Value) jen.Code {
	pointer, read := jen.Op("*").Struct(), f.codec("NoArguments")
	if v != nil {
		pointer, read = f.pointerTo(v), f.reader(v)
	}
	var fields keyed
	fields.add("Like", jen.Parens(pointer).Call(f.builtin("nil")))
	fields.add("Read", read)
	return f.bind("Reader").Values(fields...)
}

func (f *file) completion(c *model.Completion) jen.Code {
	var fields keyed
	fields.addText("Argument", c.Argument)
	if c.Func == nil {
		f.addStrings(&fields, "Values", c.Values)
		return jen.Values(fields...)
	}
	if c.Func.Input != nil {
		fields.add("InputSchema", f.inputSchema(c.Func.Input))
		f.addArguments(&fields, c.Func.Input, false)
	}
	f.addFunc(&fields, c.Func)
	return lines(fields...)
}

func (f *file) question(q *model.Question, input *model.Value) jen.Code {
	var fields keyed
	fields.addText("Key", q.Key)
	f.addStrings(&fields, "After", q.After)
	f.addFlag(&fields, "Optional", q.Optional)
	if q.Answer != nil {
		fields.add("Schema", f.inputSchema(q.Answer))
		fields.add("Form", f.jsonConstant(form(f.schemas[q.Answer]), schemaName(q.Answer, "Args", "Form")))
		fields.add("Reader", f.newReader(q.Answer))
		f.addDefaults(&fields, q.Answer, nil)
	}
	used, results := f.questionText(q)
	fields.add("Text", f.closure(input, used, f.builtin("string"), jen.Return(results...)))
	return lines(fields...)
}

// questionText returns the expressions for a question's text and error.
func (f *file) questionText(q *model.Question) (used uses, results []jen.Code) {
	if q.Func != nil {
		if results = append(results, f.call(q.Func)); !q.Func.ReturnsError {
			results = append(results, f.builtin("nil"))
		}
		return usesOf(q.Func), results
	}
	var parts []jen.Code
	for _, seg := range q.Segments {
		if seg.Value == nil {
			parts = append(parts, jen.Lit(seg.Text))
			continue
		}
		source := operand{f.local("in"), true}
		if seg.From != nil {
			source.code = f.builtin("new").Call(f.answer(seg.From, false))
		}
		used.request, used.arguments = used.request || seg.From != nil, used.arguments || seg.From == nil
		value, _ := f.along(source, seg.Path)
		parts = append(parts, f.bind("Show").Call(value.address(), f.writer(seg.Value)))
	}
	return used, []jen.Code{jen.Custom(jen.Options{Separator: "+"}, parts...), f.builtin("nil")}
}

func (f *file) inputSchema(v *model.Value) jen.Code {
	if v == nil {
		return f.schemaConstant(nil, "NoInput")
	}
	return f.schemaConstant(v, schemaName(v, "Args", "Input"))
}

// schemaName ends a value's name with suffix, in place of the one that synthetic structs have.
func schemaName(v *model.Value, synthetic, suffix string) string {
	return strings.TrimSuffix(strings.TrimSuffix(v.Inner().Name(), synthetic), suffix) + suffix
}

func (f *file) addFlag(fields *keyed, name string, set bool) {
	if set {
		fields.add(name, f.builtin("true"))
	}
}

func (f *file) addStrings(fields *keyed, name string, values []string) {
	var literals []jen.Code
	for _, value := range values {
		literals = append(literals, jen.Lit(value))
	}
	if literals != nil {
		fields.add(name, jen.Index().Add(f.builtin("string")).Values(literals...))
	}
}

var timeUnits = []struct {
	size time.Duration
	name string
}{{time.Hour, "Hour"}, {time.Minute, "Minute"}, {time.Second, "Second"}, {time.Millisecond, "Millisecond"}}

// duration writes d in the largest unit that divides it, to the millisecond.
func (f *file) duration(d time.Duration) jen.Code {
	unit := timeUnits[0]
	for i := 1; i < len(timeUnits) && d%unit.size != 0; i++ {
		unit = timeUnits[i]
	}
	return jen.Lit(int(d / unit.size)).Op("*").Add(f.qualified("time", "time", unit.name))
}
