package console

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"runtime"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/santhosh-tekuri/jsonschema/v5"

	"github.com/mcpgen/mcpgen/cmd/mcpgen/internal/arguments"
	"github.com/mcpgen/mcpgen/cmd/mcpgen/internal/display"
	"github.com/mcpgen/mcpgen/internal/jsontree"
	"github.com/mcpgen/mcpgen/internal/schemafile"
	"github.com/mcpgen/mcpgen/runtime/client"
)

// Ask puts a question, and reads a line for each field of its form, or one to
// confirm. The end of input declines.
func (c *Console) Ask(ctx context.Context, q client.Question) (any, error) {
	c.asking.Lock()
	defer c.asking.Unlock()
	fields := fieldsOf(q.Form)
	question := display.Text(strings.TrimSpace(q.Text))
	if len(fields) == 0 {
		return nil, c.confirm(ctx, question)
	}
	if c.isTyped {
		question += " (" + endOfInput() + " declines)"
	}
	fmt.Fprintln(c, question)
	answer := jsontree.Value{Kind: jsontree.Object}
	for _, f := range fields {
		if help := f.help(); help != "" {
			fmt.Fprintln(c, "  "+strings.ReplaceAll(display.Text(help), "\n", "\n  "))
		}
		err := c.read(ctx, "  "+display.Property(f.name, f.schema, f.required)+" > ", f.name, func(line string) error {
			value, err := f.parse(line)
			if err == nil && !value.Missing() {
				answer.Members = append(answer.Members, jsontree.Member{Key: f.name, Value: value})
			}
			return err
		})
		if err != nil {
			return nil, err
		}
	}
	return json.RawMessage(answer.JSON()), nil
}

func endOfInput() string {
	if runtime.GOOS == "windows" {
		return "Ctrl-Z, Enter"
	}
	return "Ctrl-D"
}

func (c *Console) confirm(ctx context.Context, question string) error {
	var yes bool
	err := c.read(ctx, question+" [y/N] ", "the confirmation", func(line string) (err error) {
		if strings.TrimSpace(line) != "" {
			yes, err = yesOrNo(line)
		}
		return err
	})
	if err == nil && !yes {
		return client.ErrDeclined
	}
	return err
}

func yesOrNo(line string) (bool, error) {
	switch strings.ToLower(strings.TrimSpace(line)) {
	case "y", "yes", "true":
		return true, nil
	case "n", "no", "false":
		return false, nil
	}
	return false, errors.New("must be yes or no")
}

// read prompts until take accepts a line. Piped input gets one try, since its
// next line is meant for the next field.
func (c *Console) read(ctx context.Context, prompt, what string, take func(line string) error) error {
	for {
		fmt.Fprint(c, prompt)
		var (
			line string
			open bool
		)
		select {
		case line, open = <-c.lines():
		case <-ctx.Done():
			fmt.Fprintln(c)
			return ctx.Err()
		}
		if !open {
			fmt.Fprintln(c, "(end of input: declined)")
			return client.ErrDeclined
		}
		if !c.isTyped {
			fmt.Fprintln(c)
		}
		err := take(line)
		switch {
		case err == nil:
			return nil
		case !c.isTyped:
			c.mu.Lock()
			defer c.mu.Unlock()
			c.err = fmt.Errorf("the answer on stdin for %s: %w", what, err)
			return c.err
		}
		fmt.Fprintln(c, "  "+display.Line(err.Error()))
	}
}

// Err returns why a question could not be answered, which an older server is not told.
func (c *Console) Err() error {
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.err
}

// field is one of a form's.
type field struct {
	name     string
	required bool
	schema   arguments.Schema
	rules    *jsonschema.Schema // nil if the form does not compile; the server checks anyway
}

func fieldsOf(form json.RawMessage) (fields []field) {
	tree, _ := jsontree.Parse(form)
	compiled, _ := schemafile.Compile(tree)
	schema := arguments.NewSchema(form)
	for _, m := range tree.Get("properties").Members {
		f := field{name: m.Key, schema: schema.Property(m.Key)}
		f.required = slices.ContainsFunc(tree.Get("required").Items, func(v jsontree.Value) bool { return v.Text == m.Key })
		if compiled != nil {
			f.rules = compiled.Root.Properties[m.Key]
		}
		fields = append(fields, f)
	}
	return fields
}

// help returns the description, and what each choice stands for if the form says.
func (f field) help() string {
	lines := []string{cmp.Or(f.schema.Keyword("description").Text, f.schema.Keyword("title").Text)}
	for _, s := range []arguments.Schema{f.schema, f.schema.Items()} {
		for _, choice := range slices.Concat(s.Keyword("oneOf").Items, s.Keyword("anyOf").Items) {
			if title := choice.Get("title"); !title.Missing() {
				lines = append(lines, "  "+choice.Get("const").Text+": "+title.Text)
			}
		}
		choices, titles := s.Keyword("enum").Items, s.Keyword("enumNames").Items
		for i := range min(len(choices), len(titles)) {
			lines = append(lines, "  "+choices[i].Text+": "+titles[i].Text)
		}
	}
	return strings.Trim(strings.Join(lines, "\n"), "\n")
}

// parse returns a missing value for an optional field that is left blank.
func (f field) parse(line string) (value jsontree.Value, err error) {
	types := f.schema.Types()
	switch trimmed := strings.TrimSpace(line); {
	case !utf8.ValidString(line):
		return value, errors.New("must be UTF-8")
	case trimmed == "":
		if value = f.schema.Keyword("default"); value.Missing() && f.required {
			err = errors.New("is required")
		}
		return value, err
	case slices.Contains(types, "boolean"):
		yes, err := yesOrNo(line)
		return f.schema.Value(strconv.FormatBool(yes)), err
	case slices.Contains(types, "array") && !strings.HasPrefix(trimmed, "["):
		value.Kind = jsontree.Array
		for item := range strings.SplitSeq(trimmed, ",") {
			value.Items = append(value.Items, typed(f.schema.Items(), strings.TrimSpace(item)))
		}
	default:
		value = typed(f.schema, trimmed)
	}
	return value, f.check(value)
}

// typed takes a choice in any letter case, if only one is meant.
func typed(schema arguments.Schema, text string) jsontree.Value {
	matches := slices.DeleteFunc(schema.Choices(), func(choice jsontree.Value) bool { return !strings.EqualFold(choice.Text, text) })
	if len(matches) == 1 {
		return matches[0]
	}
	return schema.Value(text)
}

func (f field) check(value jsontree.Value) error {
	if value.Kind == jsontree.Number && !schemafile.IsModest(value.Text) {
		return errors.New("has too many digits")
	}
	if f.rules == nil {
		return nil
	}
	if invalid, ok := errors.AsType[*jsonschema.ValidationError](f.rules.Validate(value.Any())); ok {
		return errors.New(schemafile.Reasons(invalid)[0].Message)
	}
	return nil
}
