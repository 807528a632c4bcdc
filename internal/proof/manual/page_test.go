package manual

import (
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"testing"
)

// checkout is the repository's root, as seen from a test.
const checkout = "../../.."

// A page is a Markdown file, split into prose and fenced blocks.
type page struct {
	prose  []string // by line, with the blocks' lines empty
	blocks []block
}

type block struct {
	place          string // FILE:LINE
	language, file string
	text           string
}

func readPage(t *testing.T, name string) page {
	t.Helper()
	return parsePage(name, readFile(t, filepath.Join(checkout, name)))
}

func readFile(t *testing.T, path string) string {
	t.Helper()
	data, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	return strings.ReplaceAll(string(data), "\r\n", "\n")
}

func parsePage(name, text string) (p page) {
	var open *block
	for i, line := range strings.Split(text, "\n") {
		label, isFence := strings.CutPrefix(strings.TrimSpace(line), "```")
		p.prose = append(p.prose, "")
		switch {
		case isFence && open == nil:
			open = &block{place: fmt.Sprintf("%s:%d", name, i+1)}
			open.language, open.file, _ = strings.Cut(label, " ")
		case isFence:
			p.blocks, open = append(p.blocks, *open), nil
		case open != nil:
			open.text += line + "\n"
		default:
			p.prose[i] = line
		}
	}
	return p
}

// pageNames returns the manual's pages, those beside the README, and the examples' READMEs.
func pageNames(t *testing.T) []string {
	var names []string
	for _, pattern := range []string{"*.md", "docs/*.md", "docs/*/*.md", "examples/*/README.md"} {
		found, err := fs.Glob(os.DirFS(checkout), pattern)
		if len(found) == 0 {
			t.Fatalf("no page matches %s (%v)", pattern, err)
		}
		names = append(names, found...)
	}
	return names
}
