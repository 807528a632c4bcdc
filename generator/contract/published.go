package contract

import (
	"slices"

	"github.com/mcpgen/mcpgen/internal/publish"
)

// asPublished returns both contracts with their tools as hosts would be sent them.
// A tool list lacks the rules that are withheld, so only then can it be compared with a contract file.
// The input schemas of the tools in whole stay as they are.
func asPublished(before, now *Contract, whole ...string) (_, _ *Contract) {
	handWritten := map[string]bool{}
	for _, t := range slices.Concat(before.Tools, now.Tools) {
		handWritten[t.Name] = handWritten[t.Name] || t.Extra.HandWritten
	}
	published := func(c Contract) *Contract {
		c.Tools = slices.Clone(c.Tools)
		for i := range c.Tools {
			t := &c.Tools[i]
			if input := parseUpgraded(t.InputSchema); !handWritten[t.Name] && !slices.Contains(whole, t.Name) && !input.Missing() {
				t.InputSchema = publish.Restore(publish.Input([]byte(input.JSON())))
			}
			t.OutputSchema = publish.Output(t.OutputSchema, nil)
		}
		return &c
	}
	return published(*before), published(*now)
}

// listedWhole returns the listed tools that have a rule which mcpgen would withhold. Another
// library published them, so their schemas lack nothing.
func listedWhole(contracts ...*Contract) (names []string) {
	for _, c := range contracts {
		for _, t := range c.Tools {
			if c.FromLists && publish.Withholds(t.InputSchema) {
				names = append(names, t.Name)
			}
		}
	}
	return names
}

// restoreListed gives listed tools the shapes that their contract has, if mcpgen published them.
func restoreListed(tools []Tool) {
	for i := range tools {
		t := &tools[i]
		t.InputSchema, t.OutputSchema = publish.Restore(t.InputSchema), publish.Restore(t.OutputSchema)
	}
}

// mayWithhold reports whether the new side could lack a result's format only because mcpgen does not publish it.
// Between two lists the loss of a date still counts, since clients parse those, and an imported server keeps them.
func (c *comparison) mayWithhold(format string) bool {
	return c.isListed && format != "" && (!c.wasListed || format != "date" && format != "date-time")
}
