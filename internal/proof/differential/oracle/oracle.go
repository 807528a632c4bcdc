// Package oracle is the half of the differential test that runs inside each
// random package. Every tool there returns its arguments.
package oracle

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"flag"
	"fmt"
	"math/rand/v2"
	"os"
	"reflect"
	"regexp"
	"slices"
	"strings"

	"github.com/santhosh-tekuri/jsonschema/v5"

	"github.com/mcpgen/mcpgen/internal/formats"
	"github.com/mcpgen/mcpgen/internal/publish"
	"github.com/mcpgen/mcpgen/runtime/bind"
	"github.com/mcpgen/mcpgen/runtime/codec"
)

// UnlikeJSON is the description of a tool with types that encoding/json reads
// otherwise or not at all, such as unions.
const UnlikeJSON = "Echoes what encoding/json cannot."

// tally counts the calls that got as far as each check.
type tally struct{ calls, refused, accepted, compared, echoed, large int }

// Main calls each of a service's tools, and exits with 1 if any check fails.
func Main(service bind.Service) {
	seed, calls := flag.Uint64("seed", 1, "for the arguments"), flag.Int("calls", 100, "of each tool")
	flag.Parse()
	arguments := &instances{Rand: rand.New(rand.NewPCG(*seed, 1)), valid: map[*jsonschema.Schema][]any{}}
	var count tally
	failed := false
	for i, promised := range readContract() {
		t := service.Tools[i]
		published := t.Entry().InputSchema.(json.RawMessage)
		if again := publish.Input(published); !bytes.Equal(again, publish.Input(promised.InputSchema)) {
			fmt.Printf("%s: publishing twice gives %s\n", t.Name, again)
			failed = true
		}
		c := checker{
			Tool: t, schema: codec.NewSchema(t.InputSchema), count: &count,
			input: compile(promised.InputSchema), output: compile(publish.Output(promised.OutputSchema, nil)),
			publishedInput: compile(published), publishedOutput: compile([]byte(t.OutputSchema)),
		}
		for range *calls {
			instance := arguments.next(c.input)
			args := arguments.marshal(instance)
			if err := c.check(instance, args, arguments.marshal(instance)); err != nil {
				fmt.Printf("%s: %v\n\targuments: %s\n", t.Name, err, args)
				failed = true
				break
			}
		}
	}
	fmt.Printf("%+v\n", count)
	if min(count.refused, count.compared, count.echoed) < count.calls/20 || count.large == 0 {
		fmt.Println("too few calls reached one of the checks")
		failed = true
	}
	if failed {
		os.Exit(1)
	}
}

type contractTool struct{ InputSchema, OutputSchema json.RawMessage }

// readContract returns the tools of the contract file, which are in the service's order.
func readContract() []contractTool {
	var contract struct{ Tools []contractTool }
	data, err := os.ReadFile("mcp_contract.json")
	if err := errors.Join(err, json.Unmarshal(data, &contract)); err != nil {
		panic(err)
	}
	return contract.Tools
}

func compile(schema []byte) *jsonschema.Schema {
	c := jsonschema.NewCompiler()
	c.Draft, c.AssertFormat, c.AssertContent, c.ExtractAnnotations = jsonschema.Draft2020, true, true, true
	// The library's own formats are loose. Ours have their own tests.
	for _, name := range formats.Names() {
		c.Formats[name] = func(v any) bool {
			s, isString := v.(string)
			return !isString || formats.Lookup(name).Valid(s)
		}
	}
	if err := c.AddResource("oracle:schema", bytes.NewReader(schema)); err != nil {
		panic(err)
	}
	return c.MustCompile("oracle:schema")
}

type checker struct {
	bind.Tool
	schema                          *codec.Schema
	input, output                   *jsonschema.Schema // the contract's, without the formats that results are not held to
	publishedInput, publishedOutput *jsonschema.Schema
	count                           *tally
}

func (c checker) decode(args []byte, repair codec.Repair) (value any, problems *codec.Problems) {
	problems = codec.Decode(c.schema, args, codec.Options{Repair: repair}, func(d *codec.Decoder) { value = c.Func.Decode(d) })
	return value, problems
}

// check takes one instance, written twice with its keys in different orders.
func (c checker) check(instance any, args, shuffled []byte) error {
	c.count.calls++
	value, problems := c.decode(args, codec.Strict)
	if err := c.checkRepair(value, problems, args, shuffled); err != nil {
		return err
	}
	switch invalid := c.input.Validate(instance); {
	case invalid == nil && c.publishedInput.Validate(instance) != nil:
		return fmt.Errorf("the published schema refuses what the contract accepts: %w", c.publishedInput.Validate(instance))
	case invalid != nil && problems == nil:
		return fmt.Errorf("accepted what the contract refuses: %w", invalid)
	case invalid == nil && problems != nil && slices.ContainsFunc(problems.List, isFromSchema):
		return fmt.Errorf("refused what the contract accepts: %s", problems.Text(c.Name))
	case problems != nil:
		c.count.refused++
		return nil
	}
	c.count.accepted++
	if err := c.checkArgumentsFromHost(instance); err != nil {
		return err
	}
	if c.Description != UnlikeJSON {
		c.count.compared++
		plain, _ := json.Marshal(asUnderstood(c.input, instance))
		if err := readsAs(plain, value, false); err != nil {
			return err
		}
	}
	return c.checkResult(value, asUnderstood(c.input, instance))
}

// beyondSchema matches the refusals that no schema foretells: the range of a
// Go number, and a type's own unmarshaler.
var beyondSchema = regexp.MustCompile(`^(bad key: )?(is not valid|must be at (least|most) -?` +
	`(12[78]|255|3276[78]|65535|214748364[78]|4294967295|922337203685477580[78]|18446744073709551615|3\.4e38|1\.79e308);)`)

func isFromSchema(p codec.Problem) bool { return !beyondSchema.MatchString(p.Message) }

func (c checker) checkRepair(strict any, strictProblems *codec.Problems, args, shuffled []byte) error {
	for _, repair := range []codec.Repair{codec.Strict, codec.RepairValues, codec.RepairBlanks} {
		value, problems := c.decode(args, repair)
		if strictProblems == nil && (problems != nil || !reflect.DeepEqual(value, strict)) {
			return fmt.Errorf("repair level %d changed a valid value: %v", repair, problems)
		}
		_, again := c.decode(shuffled, repair)
		// Of two keys that repair makes the same, the second is the duplicate.
		if a, b := places(problems), places(again); a != b && !strings.Contains(a+b, " duplicate\n") {
			return fmt.Errorf("the order of keys changed the problems from %q to %q", a, b)
		}
	}
	return nil
}

func places(problems *codec.Problems) (all string) {
	if problems == nil {
		return ""
	}
	for _, p := range problems.List {
		all += p.Path + " " + p.Code + "\n"
	}
	return fmt.Sprint(all, problems.More)
}

// leftZero matches a result that is broken since a field was never filled in.
var leftZero = regexp.MustCompile(` is (nil|(""|0|"0"|null), not )|could not be encoded`)

func (c checker) checkResult(value, understood any) error {
	result, err := c.Func.Call(context.Background(), nil, value)
	if err != nil {
		return err
	}
	structured := result.(bind.Structured)
	write := func(e *codec.Encoder) { structured.Write(e, structured.Value) }
	out, err := codec.Encode(nil, 0, 0, write)
	if err != nil && leftZero.MatchString(err.Error()) {
		return nil
	} else if err != nil {
		return err
	}
	c.count.echoed++
	var echo any
	if err := unmarshal(out, &echo); err != nil {
		return fmt.Errorf("the result is not JSON: %w: %s", err, out)
	}
	err = errors.Join(c.output.Validate(echo), holds(c.input, echo, understood), c.checkResultForHost(write, echo))
	if err == nil && c.Description != UnlikeJSON {
		err = readsAs(out, value, true)
	}
	if err != nil {
		return fmt.Errorf("%w\n\tresult: %s", err, out)
	}
	return nil
}

func unmarshal(data []byte, v any) error {
	d := json.NewDecoder(bytes.NewReader(data))
	d.UseNumber()
	return d.Decode(v)
}

// readsAs checks that encoding/json makes value of data.
func readsAs(data []byte, value any, isResult bool) error {
	reference := reflect.New(reflect.TypeOf(value).Elem())
	if err := unmarshal(data, reference.Interface()); err != nil {
		return fmt.Errorf("encoding/json refuses it: %w", err)
	}
	if where, differs := difference(reflect.ValueOf(value), reference, isResult); differs {
		return fmt.Errorf("encoding/json reads another value at %s", where)
	}
	return nil
}
