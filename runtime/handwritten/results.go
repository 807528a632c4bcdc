package handwritten

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"sync"

	"github.com/mcpgen/mcpgen/internal/jsonschema"
	"github.com/mcpgen/mcpgen/internal/jsonschema/validator"
)

// ResultChecker returns the function that holds a tool's results to a hand-written output
// schema. Its error is fit for the model: it names the place and the rule, but no value.
func ResultChecker(written string) func(result []byte) error {
	validators := sync.Pool{New: func() any {
		tree, err := jsonschema.Parse([]byte(written))
		v, faults := validator.Compile(tree)
		if err != nil || faults != nil {
			panic(fmt.Sprint("handwritten: damaged schema; run go generate: ", err, faults))
		}
		return v
	}}
	return func(result []byte) error {
		dec := json.NewDecoder(bytes.NewReader(result))
		dec.UseNumber()
		var value any
		if err := dec.Decode(&value); err != nil {
			return err
		}
		values, ok := countValues(value)
		if !ok {
			return fmt.Errorf("a number has more than %d digits", jsonschema.MaxDigits)
		}
		v := validators.Get().(*validator.Validator)
		defer validators.Put(v)
		return validate(v, value, baseSteps+stepsPerValue*values)
	}
}

var errTooComplex = errors.New("it nests too many alternatives to check")

func validate(v *validator.Validator, value any, steps int) (err error) {
	v.Step = func() {
		if steps--; steps < 0 {
			panic(errTooComplex)
		}
	}
	defer func() {
		if r := recover(); r != nil && steps >= 0 {
			panic(r)
		} else if r != nil {
			err = errTooComplex
		}
	}()
	if err := v.Validate(v.Root, value); err != nil {
		first := validator.Reasons(err)[0]
		place := cmp.Or(strings.Join(jsonschema.Split(first.Pointer), "."), "the result")
		return fmt.Errorf("%.200s breaks the output schema's rule %s", place, first.Keyword)
	}
	return nil
}

// countValues reports false if a number is too long for the validator.
func countValues(value any) (count int, ok bool) {
	var inner []any
	switch value := value.(type) {
	case json.Number:
		return 1, !jsonschema.TooManyDigits(string(value))
	case []any:
		inner = value
	case map[string]any:
		inner = slices.Collect(maps.Values(value))
	}
	for _, item := range inner {
		n, ok := countValues(item)
		if !ok {
			return 0, false
		}
		count += n
	}
	return count + 1, true
}
