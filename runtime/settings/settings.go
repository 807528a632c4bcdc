// Package settings reads environment variables into a struct that has //mcp:config.
// The generated MCPConfig calls it, so programs have no need to import it themselves.
package settings

import (
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/mcpgen/mcpgen/runtime/codec"
)

// Struct describes a struct that has //mcp:config.
type Struct struct {
	Schema   string // of an object with a property for each variable
	Read     codec.Reader
	Aliases  map[string][]string // the former names of each variable
	Included []func() error      // each checks the settings of an included package
}

// Check turns an included package's MCPConfig into a member of [Struct.Included].
func Check[T any](read func() (T, error)) func() error {
	return func() error {
		_, err := read()
		return err
	}
}

// maxProblems is far above the limit for arguments, since a person reads these and must mend them all.
const maxProblems = 1000

// Read reads the environment into a T. If anything is wrong, it returns the zero T and
// an error with a line for each problem.
func Read[T any](s Struct) (T, error) {
	var v, zero T
	found := s.decode(&v)
	for _, check := range s.Included {
		err := check()
		included, ok := errors.AsType[problems](err)
		if err != nil && !ok {
			return zero, err
		}
		for _, p := range included {
			if !slices.Contains(found, p) { // packages may share a variable
				found = append(found, p)
			}
		}
	}
	if found != nil {
		return zero, found
	}
	return v, nil
}

func (s Struct) decode(v any) (found problems) {
	var schema struct {
		Properties map[string]property
	}
	if err := json.Unmarshal([]byte(s.Schema), &schema); err != nil {
		panic("settings: the generated schema is damaged; run go generate: " + err.Error())
	}
	values := map[string]string{}
	var notText []string
	for name, p := range schema.Properties {
		switch text := lookUp(append([]string{name}, s.Aliases[name]...)); {
		case !utf8.ValidString(text):
			notText = append(notText, name)
		case text != "":
			values[name] = p.asArgument(text)
		}
	}
	slices.Sort(notText)
	for _, name := range notText {
		found = append(found, name+": must be UTF-8 text")
	}
	options := codec.Options{Repair: codec.RepairValues, MaxProblems: maxProblems}
	result := codec.DecodeStrings(codec.NewSchema(s.Schema), values, options, func(d *codec.Decoder) { s.Read(d, v) })
	if result == nil {
		return found
	}
	for _, p := range result.List {
		name, index, _ := strings.Cut(strings.TrimPrefix(p.Path, "/"), "/")
		switch i, err := strconv.Atoi(index); {
		case slices.Contains(notText, name): // the decoder took it to be missing
		case name == "": // from the struct's Validate method
			found = append(found, p.Message)
		case err == nil:
			found = append(found, fmt.Sprintf("%s, item %d: %s", name, i+1, p.Message))
		default:
			found = append(found, name+": "+p.Message)
		}
	}
	if result.More > 0 {
		found = append(found, fmt.Sprintf("and %d more", result.More))
	}
	return found
}

// problems is the error that Read returns.
type problems []string

func (p problems) Error() string {
	return "invalid settings in the environment:\n- " + strings.Join(p, "\n- ")
}
