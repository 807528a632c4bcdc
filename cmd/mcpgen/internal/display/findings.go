package display

import (
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"

	"github.com/mcpgen/mcpgen/generator"
	"github.com/mcpgen/mcpgen/generator/contract"
)

// Format is a way to print findings. It is the value of the --format flag.
type Format string

// The formats.
const (
	FormatText     Format = "text"
	FormatJSON     Format = "json"
	FormatGitHub   Format = "github"
	FormatMarkdown Format = "markdown"
)

// String returns the format's name.
func (f *Format) String() string { return string(*f) }

// Type names the flag's value in help.
func (*Format) Type() string { return "text|json|github|markdown" }

// Set chooses a format by name.
func (f *Format) Set(name string) error {
	switch chosen := Format(strings.ToLower(name)); chosen {
	case FormatText, FormatJSON, FormatGitHub, FormatMarkdown:
		*f = chosen
		return nil
	}
	return errors.New("use text, json, github or markdown")
}

// Findings prints findings. The text format goes to stderr and the others go to stdout.
func (f *Format) Findings(stdout, stderr io.Writer, findings []generator.Finding) error {
	var b strings.Builder
	switch *f {
	case FormatJSON:
		return JSON(stdout, records(findings))
	case FormatMarkdown:
		_, err := io.WriteString(stdout, markdown(findings))
		return err
	case FormatGitHub:
		for _, finding := range findings {
			b.WriteString(annotation(finding))
		}
		_, err := io.WriteString(stdout, b.String())
		return err
	}
	for _, finding := range findings {
		finding.Pos.Filename = Path(finding.Pos.Filename)
		if finding.Change != nil {
			finding.Message = Line(finding.Message)
		}
		b.WriteString(Text(finding.String()) + "\n" + details(finding))
	}
	_, err := io.WriteString(stderr, b.String())
	return err
}

func details(finding generator.Finding) string {
	var b strings.Builder
	for _, change := range finding.Changes {
		indented(&b, "  ", Line(change))
	}
	indented(&b, "    ", finding.Diff)
	return b.String()
}

func severity(finding generator.Finding) string {
	switch {
	case finding.IsNotice():
		return "notice"
	case finding.Warning:
		return "warning"
	}
	return "error"
}

type record struct {
	File     string               `json:"file,omitempty"`
	Line     int                  `json:"line,omitempty"`
	Column   int                  `json:"column,omitempty"`
	Severity string               `json:"severity"`
	Rule     string               `json:"rule"`
	Message  string               `json:"message"`
	Changes  []string             `json:"changes,omitempty"`
	Diff     string               `json:"diff,omitempty"`
	Change   *contract.Change     `json:"change,omitempty"`
	Cost     *contract.CostChange `json:"cost,omitempty"`
}

func records(findings []generator.Finding) []record {
	all := make([]record, len(findings))
	for i, f := range findings {
		all[i] = record{filepath.ToSlash(Path(f.Pos.Filename)), f.Pos.Line, f.Pos.Column, severity(f), f.Rule, f.Message, f.Changes, f.Diff, f.Change, f.Cost}
	}
	return all
}

var (
	escapeMessage  = strings.NewReplacer("%", "%25", "\n", "%0A")
	escapeProperty = strings.NewReplacer("%", "%25", "\n", "%0A", ":", "%3A", ",", "%2C")
)

// annotation returns the workflow command that marks a finding in GitHub Actions.
func annotation(f generator.Finding) string {
	var position string
	if f.Pos.Filename != "" {
		file := Path(f.Pos.Filename)
		if root := os.Getenv("GITHUB_WORKSPACE"); root != "" {
			file = relative(root, f.Pos.Filename) // GitHub ignores a step's working folder
		}
		position = "file=" + escapeProperty.Replace(Text(filepath.ToSlash(file))) + ","
	}
	if f.Pos.Line > 0 {
		position += fmt.Sprintf("line=%d,", f.Pos.Line)
	}
	if f.Pos.Column > 0 {
		position += fmt.Sprintf("col=%d,", f.Pos.Column)
	}
	message := strings.TrimSuffix(Text(f.Message)+"\n"+details(f), "\n")
	return fmt.Sprintf("::%s %stitle=%s::%s\n", severity(f), position, escapeProperty.Replace("mcpgen "+f.Rule), escapeMessage.Replace(message))
}
