package oracle

import (
	"encoding/json"
	"fmt"
	"maps"
	"math"
	"reflect"
	"regexp"
	"slices"
	"strconv"

	"github.com/santhosh-tekuri/jsonschema/v5"

	"github.com/mcpgen/mcpgen/runtime/codec"
)

// host is a client that holds every number in a float64.
type host struct{}

func (host) RoundsIntegers() bool { return true }

var longDigits = regexp.MustCompile(`^-?[1-9][0-9]{15,}$`)

// isLarge reports whether text is an integer that is 2^53 or more, of either sign.
func isLarge(text string) bool {
	f, _ := strconv.ParseFloat(text, 64)
	return longDigits.MatchString(text) && math.Abs(f) >= 1<<53
}

// rounded returns what JavaScript makes of n. encoding/json writes a float64 as it does.
func rounded(n json.Number) any {
	f, _ := n.Float64()
	return min(max(f, -math.MaxFloat64), math.MaxFloat64)
}

// maxOpenDigits is the length past which a number in an open value is taken for a float.
const maxOpenDigits = 20

// replaceLarge returns a valid instance with each large integer replaced, where
// the schema asks for an integer or, if inOpenValues is set, for anything.
func replaceLarge(s *jsonschema.Schema, instance any, inOpenValues bool, replace func(json.Number) any) any {
	switch s = branch(s, instance); v := instance.(type) {
	case json.Number:
		if isLarge(string(v)) && (slices.Contains(s.Types, "integer") || s.Types == nil && inOpenValues && len(v) <= maxOpenDigits) {
			return replace(v)
		}
	case []any:
		items := make([]any, len(v))
		for i := range v {
			items[i] = replaceLarge(itemSchema(s), v[i], inOpenValues, replace)
		}
		return items
	case map[string]any:
		object := map[string]any{}
		for key, value := range v {
			object[key] = replaceLarge(memberSchema(s, key), value, inOpenValues, replace)
		}
		return object
	}
	return instance
}

// checkArgumentsFromHost checks that a call with large integers is refused if a
// host has rounded them, and has the same value if they are in quotes.
func (c checker) checkArgumentsFromHost(instance any) error {
	decode := func(instance any, opts codec.Options) (value any, problems *codec.Problems) {
		args, _ := json.Marshal(instance)
		problems = codec.Decode(c.schema, args, opts, func(d *codec.Decoder) { value = c.Func.Decode(d) })
		return value, problems
	}
	hasLarge := false
	damaged := replaceLarge(c.input, instance, true, func(n json.Number) any {
		hasLarge = true
		return rounded(n)
	})
	if !hasLarge {
		return nil
	}
	c.count.large++
	if _, problems := decode(damaged, codec.Options{Repair: codec.RepairValues, Client: host{}}); problems == nil {
		return fmt.Errorf("accepted rounded integers: %v", damaged)
	}
	exact, _ := decode(instance, codec.Options{})
	quoted := replaceLarge(c.input, instance, false, func(n json.Number) any { return string(n) })
	if value, problems := decode(quoted, codec.Options{}); problems != nil || !reflect.DeepEqual(value, exact) {
		return fmt.Errorf("quotes changed the value: %v: %v", quoted, problems)
	}
	return nil
}

// checkResultForHost checks that a host is sent the result with nothing that it
// would round, in a form that the published schema accepts.
func (c checker) checkResultForHost(write func(*codec.Encoder), exact any) error {
	out, err := codec.Encode(nil, 0, 0, func(e *codec.Encoder) {
		e.SendTo(host{})
		write(e)
	})
	if err != nil {
		return err
	}
	var sent any
	if err := unmarshal(out, &sent); err != nil {
		return fmt.Errorf("a host's result is not JSON: %w: %s", err, out)
	}
	want := replaceLarge(c.output, exact, false, func(n json.Number) any { return string(n) })
	if !sameButForOpenQuotes(sent, want) {
		return fmt.Errorf("a host's result is %s, not %v", out, want)
	}
	return c.publishedOutput.Validate(sent)
}

// sameButForOpenQuotes compares two results, of which the first may have more large integers in quotes.
func sameButForOpenQuotes(sent, want any) bool {
	switch want := want.(type) {
	case json.Number:
		return sent == want || isLarge(string(want)) && sent == string(want)
	case []any:
		items, _ := sent.([]any)
		return slices.EqualFunc(items, want, sameButForOpenQuotes)
	case map[string]any:
		object, _ := sent.(map[string]any)
		return maps.EqualFunc(object, want, sameButForOpenQuotes)
	}
	return sent == want
}
