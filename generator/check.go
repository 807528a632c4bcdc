package generator

import (
	"bytes"
	"context"
	"fmt"
	"go/token"
	"path/filepath"
	"slices"
	"strings"

	"github.com/aymanbagabas/go-udiff"

	"github.com/mcpgen/mcpgen/generator/contract"
	"github.com/mcpgen/mcpgen/generator/internal/diag"
)

// These limit how much of a difference a finding shows.
const (
	maxChanges   = 10
	maxDiffLines = 20
	maxDiffWidth = 160
)

// Finding is a diagnostic. For a stale file, it also says what differs.
type Finding struct {
	Diagnostic
	Changes []string // a sentence for each changed tool or field
	Diff    string   // the start of a unified diff, from the disk to the source
	// Change is set if the finding is a change since a git revision. Rule then holds the change's impact.
	Change *contract.Change
	// Cost is set if the finding says how the size of the tool definitions has changed since then.
	Cost *contract.CostChange
	// Allowed is set on a breaking change if the server's major version has risen.
	Allowed bool
}

// IsNotice reports whether f is a change that breaks nothing, or is allowed to.
func (f Finding) IsNotice() bool {
	return f.Allowed || f.Cost != nil || f.Change != nil && f.Change.Impact != contract.Breaking
}

// Findings returns the diagnostics as findings.
func (r *Result) Findings() []Finding {
	findings := make([]Finding, len(r.Diagnostics))
	for i, d := range r.Diagnostics {
		findings[i].Diagnostic = d
	}
	return findings
}

// Check returns r's diagnostics, then a finding for each file that
// [Result.Write] would change. It writes nothing. Each message tells the user to
// run the command that fixCommand returns for its package.
func (r *Result) Check(ctx context.Context, fixCommand func(*Package) string) ([]Finding, error) {
	edits, err := r.plan(ctx)
	if err != nil {
		return nil, err
	}
	findings := r.Findings()
	for _, e := range edits {
		f := Finding{Diagnostic: Diagnostic{Pos: token.Position{Filename: e.path, Line: 1}, Rule: diag.Stale.Name}}
		switch {
		case e.remove && len(e.pkg.Files) > 0:
			f.Rule, f.Message = diag.Orphaned.Name, "no directive asks for this output any more, but it is still here"
		case e.remove:
			f.Rule, f.Message = diag.Orphaned.Name, "the package has no annotations any more, but this output is still here"
		case e.info == nil:
			f.Message = "this file has not been generated"
		default:
			f.Message = "this file is out of date"
			f.Pos.Line = firstDifference(e.text, e.want)
			if e.isContract() {
				f.Changes = truncate(describeChanges(e.text, e.want), maxChanges, "changes")
			}
			// If the contract has changed too, a diff of the Go file would only repeat its diff.
			if e.isContract() || !slices.ContainsFunc(edits, func(o edit) bool { return o.pkg == e.pkg && o.isContract() && o.info != nil }) {
				f.Diff = shortDiff(e.text, e.want)
			}
		}
		f.Message += fmt.Sprintf("; run `%s`", fixCommand(e.pkg))
		findings = append(findings, f)
	}
	return findings, nil
}

// Contract returns the contents of the package's contract, or nil if it has no annotations.
func (p *Package) Contract() []byte {
	for _, f := range p.Files {
		if filepath.Base(f.Path) == contract.FileName {
			return f.Content
		}
	}
	return nil
}

// describeChanges returns a sentence for each change to a contract, or nil if the old one cannot be parsed.
func describeChanges(onDisk, want []byte) []string {
	before, errBefore := contract.Parse(onDisk)
	now, errNow := contract.Parse(want)
	if errBefore != nil || errNow != nil {
		return nil
	}
	var sentences []string
	for _, change := range contract.Compare(before, now) {
		sentences = append(sentences, change.String())
	}
	return sentences
}

func firstDifference(a, b []byte) (line int) {
	same := 0
	for same < min(len(a), len(b)) && a[same] == b[same] {
		same++
	}
	return 1 + bytes.Count(a[:same], []byte("\n"))
}

func shortDiff(have, want []byte) string {
	diff := udiff.Unified("on disk", "from the source", string(have), string(want))
	lines := truncate(strings.Split(strings.TrimSuffix(diff, "\n"), "\n"), maxDiffLines, "lines")
	for i, line := range lines {
		if runes := []rune(line); len(runes) > maxDiffWidth {
			lines[i] = string(runes[:maxDiffWidth]) + "…"
		}
	}
	return strings.Join(lines, "\n")
}

func truncate(all []string, limit int, noun string) []string {
	if len(all) <= limit+1 {
		return all
	}
	return append(all[:limit], fmt.Sprintf("… and %d more %s", len(all)-limit, noun))
}
