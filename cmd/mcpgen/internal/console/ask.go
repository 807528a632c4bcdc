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

	"github.com/mcpgen/mcpgen/cmd/mcpgen/internal/arguments"
	"github.com/mcpgen/mcpgen/cmd/mcpgen/internal/display"
	"github.com/mcpgen/mcpgen/internal/jsonschema"
	"github.com/mcpgen/mcpgen/internal/jsonschema/validator"
	"github.com/mcpgen/mcpgen/runtime/client"
)

// Ask prints a question and reads the answer: a line for each field of its form, or one line to
// confirm. The end of input declines the question.
func (c *Console) Ask(ctx context.Context, q client.Question) (any, error) {
	c.asking.Lock()
	defer c.asking.Unlock()
	fields := arguments.NewSchema(q.Form).Fields()
	question := display.Text(strings.TrimSpace(q.Text))
	if len(fields) == 0 {
		return nil, c.confirm(ctx, question)
	}
	if c.interactive {
		question += " (" + endOfInput() + " declines)"
	}
	fmt.Fprintln(c, question)
	form, _ := jsonschema.Parse(q.Form)
	rules, _ := validator.Compile(form) // nil if the form has a fault; the server checks the answer anyway
	answer := jsonschema.Value{Type: jsonschema.Object}
	for _, f := range fields {
		if help := helpFor(f.Schema); help != "" {
			fmt.Fprintln(c, "  "+strings.ReplaceAll(display.Text(help), "\n", "\n  "))
		}
		err := c.read(ctx, "  "+display.Field(f)+" > ", f.Name, func(line string) error {
			value, err := parse(f, line, rules)
			if err == nil && !value.Missing() {
				answer.Add(f.Name, value)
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

// read prompts until accept takes a line. Piped input gets only one try, because its next line is
// meant for the next field.
func (c *Console) read(ctx context.Context, prompt, what string, accept func(line string) error) error {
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
		if !c.interactive {
			fmt.Fprintln(c)
		}
		err := accept(line)
		switch {
		case err == nil:
			return nil
		case !c.interactive:
			c.mu.Lock()
			defer c.mu.Unlock()
			c.err = fmt.Errorf("the answer on stdin for %s: %w", what, err)
			return c.err
		}
		fmt.Fprintln(c, "  "+display.Line(err.Error()))
	}
}

// Err returns the error in an answer from stdin, if there was one. A server on an older protocol
// revision does not report it back.
func (c *Console) Err() error {
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.err
}

// helpFor returns a field's description, and the titles of its choices if it has any.
func helpFor(field arguments.Schema) string {
	lines := []string{cmp.Or(field.Keyword("description").Text, field.Keyword("title").Text)}
	for _, s := range []arguments.Schema{field, field.Items()} {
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

// parse converts a line to a field's value and checks it. An optional field that is left blank gives
// its default, or a missing value.
func parse(f arguments.Field, line string, rules *validator.Validator) (value jsonschema.Value, err error) {
	switch trimmed := strings.TrimSpace(line); {
	case !utf8.ValidString(line):
		return value, errors.New("must be UTF-8")
	case trimmed == "":
		value = f.Keyword("default")
		if value.Missing() && f.Required {
			err = errors.New("is required")
		}
		return value, err
	case f.Allows(jsonschema.Boolean):
		yes, err := yesOrNo(line)
		return f.Value(strconv.FormatBool(yes)), err
	case f.Allows(jsonschema.Array) && !strings.HasPrefix(trimmed, "["):
		value.Type = jsonschema.Array
		for item := range strings.SplitSeq(trimmed, ",") {
			value.Items = append(value.Items, convert(f.Items(), strings.TrimSpace(item)))
		}
	default:
		value = convert(f.Schema, trimmed)
	}
	return value, check(f.Name, value, rules)
}

// convert converts text to JSON. It accepts a choice in any letter case, if only one choice matches.
func convert(schema arguments.Schema, text string) jsonschema.Value {
	matches := slices.DeleteFunc(schema.Choices(), func(choice jsonschema.Value) bool { return !strings.EqualFold(choice.Text, text) })
	if len(matches) == 1 {
		return matches[0]
	}
	return schema.Value(text)
}

func check(name string, value jsonschema.Value, rules *validator.Validator) (err error) {
	value.Walk(func(v jsonschema.Value, _ string) {
		if v.Type == jsonschema.Number && jsonschema.TooManyDigits(v.Text) {
			err = errors.New("has too many digits")
		}
	})
	if err != nil || rules == nil || rules.Root.Property(name) == nil {
		return err
	}
	if err := rules.Validate(rules.Root.Property(name), value.Any()); err != nil {
		return errors.New(validator.Reasons(err)[0].Message)
	}
	return nil
}
