package main

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"os"
	"slices"
	"strings"
	"text/tabwriter"

	"github.com/spf13/cobra"

	"github.com/mcpgen/mcpgen/cmd/mcpgen/internal/display"
	"github.com/mcpgen/mcpgen/generator"
)

// openAPIFlags choose among the operations of an OpenAPI document.
type openAPIFlags struct{ generator.OpenAPIConfig }

func (f *openAPIFlags) register(cmd *cobra.Command) {
	cmd.Flags().StringSliceVar(&f.Only, "only", nil, "of an OpenAPI document, import the `operations` with these IDs")
	cmd.Flags().StringSliceVar(&f.Tags, "tag", nil, "of an OpenAPI document, import the operations with these `tags`")
	cmd.Flags().BoolVar(&f.All, "all", false, "of an OpenAPI document, import every operation")
}

// importFile imports an OpenAPI document. It returns nil if the source is something else, and no flag says that it should not be.
func (f *openAPIFlags) importFile(cmd *cobra.Command, name, dir string) (*generator.Imported, error) {
	isExpected := slices.ContainsFunc([]string{"only", "tag", "all"}, cmd.Flags().Changed) ||
		strings.HasSuffix(strings.ToLower(name), ".yaml") || strings.HasSuffix(strings.ToLower(name), ".yml")
	// Reading would use up a pipe that holds a list of tools.
	if info, err := os.Stat(name); !isExpected && (err != nil || !info.Mode().IsRegular()) {
		return nil, nil
	}
	if name == "" || strings.Contains(name, "://") {
		return nil, usageError(cmd, errors.New("an OpenAPI document is not fetched; save it, and name the file"))
	}
	if len(f.Only)+len(f.Tags) == 0 && slices.ContainsFunc([]string{"only", "tag"}, cmd.Flags().Changed) { // as from an unset variable
		return nil, usageError(cmd, errors.New("--only or --tag is empty; name some operations, or take --all"))
	}
	document, err := os.ReadFile(name)
	if err != nil {
		return nil, err
	}
	f.Dir = dir
	imported, err := generator.ImportOpenAPI(document, f.OpenAPIConfig)
	if choice, ok := errors.AsType[*generator.ChoiceError](err); ok {
		err = cmp.Or(listOperations(cmd.OutOrStdout(), choice.Operations), fmt.Errorf("%w; choose with --only ID,… or --tag TAG,…, or take --all", err))
	}
	switch {
	case errors.Is(err, generator.ErrNotOpenAPI) && !isExpected:
		return nil, nil
	case err != nil:
		return nil, fmt.Errorf("%s: %w", name, err)
	}
	return imported, nil
}

// listOperations prints the operations under each of their tags.
func listOperations(out io.Writer, operations []generator.Operation) error {
	var tags []string
	byTag := map[string][]generator.Operation{}
	for _, op := range operations {
		if len(op.Tags) == 0 {
			op.Tags = []string{""}
		}
		for _, tag := range op.Tags {
			if byTag[tag] == nil {
				tags = append(tags, tag)
			}
			byTag[tag] = append(byTag[tag], op)
		}
	}
	w := tabwriter.NewWriter(out, 0, 0, 2, ' ', 0)
	for _, tag := range tags {
		fmt.Fprintf(w, "%s (%d)\n", display.Line(cmp.Or(tag, "Without a tag")), len(byTag[tag]))
		for _, op := range byTag[tag] {
			fmt.Fprintf(w, "  %s\t%s\n", display.Line(op.ID), strings.TrimSpace(display.Line(op.Method+" "+op.Path)+"  "+display.Line(op.Summary)))
		}
		fmt.Fprintln(w)
	}
	return w.Flush()
}
