package contract

import (
	"bytes"
	"cmp"
	"encoding/json"
	"fmt"
	"math"
	"slices"
)

// bytesPerToken was measured on the tools of real servers; docs/reference/commands.md gives the method.
const bytesPerToken = 4.5

// Size is how much of a model's context some JSON takes.
type Size struct {
	Bytes  int `json:"bytes"`
	Tokens int `json:"tokens"` // an estimate
}

func sizeOf(bytes int) Size { return Size{bytes, int(math.Round(float64(bytes) / bytesPerToken))} }

// Cost is the size of a server's tool definitions, which a host may give to the model on every turn.
type Cost struct {
	Tools []ToolCost `json:"tools"` // the largest first
	Total Size       `json:"total"`
}

// ToolCost is the size of one tool's definition.
type ToolCost struct {
	Name string `json:"name"`
	Size
	// OutputBytes is the part that the output schema takes. Most hosts do not show that to the model.
	OutputBytes int `json:"outputBytes"`
}

// CostOf measures tools as compact JSON. It leaves out their icons, which no model is shown.
func CostOf(tools []Tool) Cost {
	cost, total := Cost{Tools: []ToolCost{}}, 0
	for _, tool := range tools {
		tool.Icons, tool.Extra = nil, Extra{}
		whole := compactLength(tool)
		tool.OutputSchema = nil
		cost.Tools = append(cost.Tools, ToolCost{tool.Name, sizeOf(whole), whole - compactLength(tool)})
		total += whole
	}
	slices.SortFunc(cost.Tools, func(a, b ToolCost) int { return cmp.Or(b.Bytes-a.Bytes, cmp.Compare(a.Name, b.Name)) })
	cost.Total = sizeOf(total)
	return cost
}

func compactLength(tool Tool) int {
	var buf bytes.Buffer
	enc := json.NewEncoder(&buf)
	enc.SetEscapeHTML(false)
	_ = enc.Encode(tool) // every part of it was read from JSON
	return len(bytes.TrimSpace(buf.Bytes()))
}

// CostChange holds the total size of a server's tool definitions before and after a change.
type CostChange struct {
	Old Size `json:"old"`
	New Size `json:"new"`
}

// CompareCost measures the tools of two contracts as hosts would be sent them. It
// returns nil if the totals are the same, or if either list of tools is unknown.
func CompareCost(before, now *Contract) *CostChange {
	if before.Tools == nil || now.Tools == nil {
		return nil
	}
	if !before.FromLists || !now.FromLists {
		before, now = asPublished(before, now)
	}
	change := CostChange{CostOf(before.Tools).Total, CostOf(now.Tools).Total}
	if change.Old == change.New {
		return nil
	}
	return &change
}

// String says how the total changed.
func (c CostChange) String() string {
	verb := "grew"
	if c.New.Bytes < c.Old.Bytes {
		verb = "shrank"
	}
	return fmt.Sprintf("tool definitions %s from %d to %d bytes, or from about %d to %d tokens (%+d)",
		verb, c.Old.Bytes, c.New.Bytes, c.Old.Tokens, c.New.Tokens, c.New.Tokens-c.Old.Tokens)
}
