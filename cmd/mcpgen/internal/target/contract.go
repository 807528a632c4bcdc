package target

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/mcpgen/mcpgen/cmd/mcpgen/internal/display"
	"github.com/mcpgen/mcpgen/generator"
	"github.com/mcpgen/mcpgen/generator/contract"
	"github.com/mcpgen/mcpgen/runtime/client"
)

// Contract returns the target's contract. Here Name may also be a file that [contract.Parse] reads.
// For a package the contract is generated in memory, and nothing is written or started.
func (t *Target) Contract(ctx context.Context) (c *contract.Contract, err error) {
	if !t.IsPackage() {
		err = t.Use(ctx, func(server *client.Client) error {
			c, err = contractFromLists(ctx, server)
			return err
		})
		return c, err
	}
	var data []byte
	info, statErr := os.Stat(t.Name)
	if statErr == nil && !info.IsDir() || statErr != nil && strings.EqualFold(filepath.Ext(t.Name), ".json") {
		data, err = os.ReadFile(t.Name)
	} else {
		data, err = t.generatedContract(ctx)
	}
	if err != nil {
		return nil, err
	}
	if c, err = contract.Parse(data); err != nil {
		return nil, fmt.Errorf("%s: %w", t.Name, err)
	}
	return c, nil
}

func (t *Target) generatedContract(ctx context.Context) ([]byte, error) {
	cfg, pattern, err := t.source()
	if err != nil {
		return nil, err
	}
	result, err := generator.Generate(ctx, cfg, pattern)
	if err != nil {
		return nil, err
	}
	if result.Failed() {
		errs := []error{fmt.Errorf("%s has no contract until these are mended:", t.Name)} //nolint:revive,staticcheck // a list follows
		for _, d := range result.Diagnostics {
			d.Pos.Filename = display.Path(d.Pos.Filename)
			if !d.Warning {
				errs = append(errs, errors.New(d.String()))
			}
		}
		return nil, errors.Join(errs...)
	}
	var contracts [][]byte
	for _, pkg := range result.Packages {
		if data := pkg.Contract(); data != nil && !pkg.Included {
			contracts = append(contracts, data)
		}
	}
	if len(contracts) != 1 {
		return nil, fmt.Errorf("%s matches %d annotated packages; name one", t.Name, len(contracts))
	}
	return contracts[0], nil
}

// ProgramContract returns the contract of the main package or, if that has none, of the one annotated package
// that it imports. Failing that, the contract has no name and no entries. It writes nothing.
//
// The program may import further annotated packages, and serve them or not. Their settings are then added
// as optional ones, and mayServeMore is true.
func (t *Target) ProgramContract(ctx context.Context) (c *contract.Contract, mayServeMore bool, err error) {
	result, err := t.generate(ctx)
	if err != nil {
		return nil, false, err
	}
	if result.Failed() {
		return nil, false, t.Write(result) // which only reports the mistakes
	}
	annotated := slices.DeleteFunc(result.Packages, func(p generator.Package) bool { return p.Included || p.Contract() == nil })
	c = contract.New(contract.Server{})
	var optional []contract.Setting
	for _, pkg := range annotated {
		parsed, err := contract.Parse(pkg.Contract())
		if err != nil {
			return nil, false, err
		}
		if pkg.Name == "main" || len(annotated) == 1 {
			c = parsed
			continue
		}
		for _, s := range parsed.Settings {
			s.Required = false
			optional = append(optional, s)
		}
	}
	c.IncludeSettings(optional)
	return c, len(annotated) > 1, nil
}

// contractFromLists requests all four lists. It parses them as it would a saved answer, so that both give the same contract.
func contractFromLists(ctx context.Context, server *client.Client) (*contract.Contract, error) {
	lists, err := server.Lists(ctx)
	if err != nil {
		return nil, fmt.Errorf("cannot list what the server offers: %w", err)
	}
	var answer bytes.Buffer
	enc := json.NewEncoder(&answer)
	enc.SetEscapeHTML(false)
	if err := enc.Encode(map[string]any{
		"serverInfo": server.Server().ServerInfo, "instructions": server.Server().Instructions,
		"tools": lists.Tools, "resources": lists.Resources, "resourceTemplates": lists.Templates, "prompts": lists.Prompts,
	}); err != nil {
		return nil, err
	}
	return contract.Parse(answer.Bytes())
}
