package display

import (
	"fmt"
	"io"
	"path/filepath"
	"slices"
	"strings"
	"unicode"

	"github.com/mcpgen/mcpgen/generator"
	"github.com/mcpgen/mcpgen/generator/contract"
)

var impacts = []struct {
	impact  contract.Impact
	heading string
}{{contract.Breaking, "Breaking"}, {contract.Safe, "Safe"}, {contract.Wording, "Wording only"}}

// Changes prints the changes between two contracts, and the change in their cost if that is not nil.
func (f *Format) Changes(w, stderr io.Writer, changes []contract.Change, cost *contract.CostChange) error {
	switch *f {
	case FormatJSON:
		if cost != nil { // the array holds only changes
			fmt.Fprintln(stderr, "mcpgen:", cost)
		}
		return JSON(w, append([]contract.Change{}, changes...))
	case FormatGitHub, FormatMarkdown:
		return f.Findings(w, w, append(generator.ChangeFindings(changes, "", nil), generator.CostFindings(cost, "")...))
	}
	var b strings.Builder
	for _, group := range impacts {
		heading := group.heading + ":\n"
		for _, c := range changes {
			if c.Impact != group.impact {
				continue
			}
			b.WriteString(heading + "  " + Line(c.String()) + "\n")
			heading = ""
			if c.Reason != "" {
				b.WriteString("    why: " + Line(c.Reason) + "\n    fix: " + Line(c.Remedy) + "\n")
			}
		}
	}
	b.WriteString(summary(changes) + "\n")
	if cost != nil {
		b.WriteString("The " + cost.String() + ".\n")
	}
	_, err := io.WriteString(w, b.String())
	return err
}

func summary(changes []contract.Change) string {
	if len(changes) == 0 {
		return "No changes."
	}
	count := map[contract.Impact]int{}
	for _, c := range changes {
		count[c.Impact]++
	}
	return fmt.Sprintf("%d breaking, %d safe, %d wording only.", count[contract.Breaking], count[contract.Safe], count[contract.Wording])
}

// markdown returns findings as a comment for a pull request.
func markdown(findings []generator.Finding) string {
	var b strings.Builder
	var changes []contract.Change
	var costs []generator.Finding
	severalFiles := false
	for _, f := range findings {
		severalFiles = severalFiles || f.Pos.Filename != findings[0].Pos.Filename
		if f.Change != nil {
			changes = append(changes, *f.Change)
			continue
		}
		if f.Cost != nil {
			costs = append(costs, f)
			continue
		}
		f.Pos.Filename = filepath.ToSlash(Path(f.Pos.Filename))
		b.WriteString("- " + code(f.String()) + "\n")
	}
	if b.Len() > 0 {
		b.WriteString("\n")
	}
	if len(changes) > 0 {
		b.WriteString("**MCP contract:** " + summary(changes) + "\n")
		if slices.ContainsFunc(findings, func(f generator.Finding) bool { return f.Allowed }) {
			b.WriteString("\nThe major version has risen, so that server's breaking changes are allowed.\n")
		}
	} else if len(findings) == 0 {
		b.WriteString("**MCP contract:** nothing to report.\n")
	}
	for _, f := range costs {
		opening := "The "
		if severalFiles {
			opening = "In " + folderOf(f) + ", the "
		}
		b.WriteString("\n" + opening + f.Message + ".\n")
	}
	for _, group := range impacts {
		columns := []string{"Where", "Change", "Why", "Remedy"}
		if group.impact != contract.Breaking {
			columns = columns[:2]
		}
		heading := "\n### " + group.heading + "\n\n" + row(columns) + row(slices.Repeat([]string{"---"}, len(columns)))
		for _, f := range findings {
			if c := f.Change; c != nil && c.Impact == group.impact {
				where := code(c.Place())
				if severalFiles {
					where = folderOf(f) + " " + where
				}
				b.WriteString(heading + row([]string{where, code(c.Message), prose(c.Reason), prose(c.Remedy)}[:len(columns)]))
				heading = ""
			}
		}
	}
	return b.String()
}

func folderOf(f generator.Finding) string {
	return code(filepath.ToSlash(filepath.Dir(Path(f.Pos.Filename))))
}

// Markdown renderers disagree about a bar after a backslash, so that bar is written as a JSON escape.
var escapeCell = strings.NewReplacer(`\|`, `\\u007c`, "|", `\|`)

func row(cells []string) string {
	line := "|"
	for _, cell := range cells {
		line += " " + escapeCell.Replace(cell) + " |"
	}
	return line + "\n"
}

// code returns untrusted text as inline code, so that it is not read as Markdown, HTML, a link or a mention.
func code(text string) string {
	text = Line(text)
	longest, run := 0, 0
	for _, r := range text {
		run++
		if r != '`' {
			run = 0
		}
		longest = max(longest, run)
	}
	if fence := strings.Repeat("`", longest+1); longest > 0 {
		return fence + " " + text + " " + fence
	}
	return "`" + text + "`"
}

// prose formats one of mcpgen's own sentences. The sentence may quote a name, so each word that is not
// all letters becomes code.
func prose(text string) string {
	words := strings.Fields(text)
	for i, word := range words {
		if strings.ContainsFunc(strings.TrimRight(word, ",;:"), func(r rune) bool { return !unicode.IsLetter(r) }) {
			words[i] = code(word)
		}
	}
	return strings.Join(words, " ")
}
