package manual

import (
	"errors"
	"fmt"
	"io/fs"
	"net/url"
	"os"
	"path"
	"regexp"
	"slices"
	"strings"
	"testing"
)

var (
	codeSpan    = regexp.MustCompile("`[^`]*`")
	link        = regexp.MustCompile(`\]\(([^)\s]+)[^)]*\)|^\[[^\]]+\]: +(\S+)`)
	heading     = regexp.MustCompile(`^#{1,6} +(.+)`)
	notInAnchor = regexp.MustCompile(`\]\([^)]*\)|[^\pL\pN _-]`)
)

func TestLinksResolve(t *testing.T) {
	for _, name := range pageNames(t) {
		for i, line := range readPage(t, name).prose {
			for _, match := range link.FindAllStringSubmatch(codeSpan.ReplaceAllString(line, ""), -1) {
				if err := resolve(t, name, match[1]+match[2]); err != nil {
					t.Errorf("%s:%d: %v", name, i+1, err)
				}
			}
		}
	}
}

func TestBrokenLinksAreFound(t *testing.T) {
	for target, want := range map[string]string{
		"absent.md":           "there is no docs/absent.md",
		"../README.md#absent": "README.md has no heading #absent",
		"#absent":             "docs/architecture.md has no heading #absent",
	} {
		if err := resolve(t, "docs/architecture.md", target); err == nil || !strings.HasPrefix(err.Error(), want) {
			t.Errorf("%s: got %v, want %q", target, err, want)
		}
	}
}

func resolve(t *testing.T, from, target string) error {
	u, err := url.Parse(target)
	if err != nil || u.IsAbs() {
		return err
	}
	to := from
	if u.Path != "" {
		to = path.Join(path.Dir(from), u.Path)
	}
	if _, err := fs.Stat(os.DirFS(checkout), to); errors.Is(err, fs.ErrNotExist) {
		return fmt.Errorf("there is no %s", to)
	} else if err != nil || u.Fragment == "" {
		return err
	}
	if anchors := readPage(t, to).anchors(); !slices.Contains(anchors, u.Fragment) {
		return fmt.Errorf("%s has no heading #%s, only %v", to, u.Fragment, anchors)
	}
	return nil
}

// anchors returns the names that GitHub gives to the headings.
func (p page) anchors() (anchors []string) {
	for _, line := range p.prose {
		if match := heading.FindStringSubmatch(line); match != nil {
			anchors = append(anchors, strings.ReplaceAll(notInAnchor.ReplaceAllString(strings.ToLower(match[1]), ""), " ", "-"))
		}
	}
	return anchors
}
