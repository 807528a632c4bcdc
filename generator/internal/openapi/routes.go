package openapi

import (
	"net/http"
	"regexp"
	"slices"
	"strings"
)

var placeholder = regexp.MustCompile(`\{([^{}/]*)\}`)

// rivals returns the paths of the other operations that a router would choose for some arguments of op.
func (d *Document) rivals(op *Operation) (paths []string) {
	own := strings.TrimSuffix(op.Path, "/") // many routers ignore that slash, or redirect to add it
	for _, other := range d.Operations {
		path := strings.TrimSuffix(other.Path, "/")
		sameMethod := other.Method == op.Method || op.Method == http.MethodHead && other.Method == http.MethodGet
		if sameMethod && strings.Count(path, "/") == strings.Count(own, "/") && outranks(path, own) && !slices.Contains(paths, other.Path) {
			paths = append(paths, other.Path)
		}
	}
	return paths
}

// outranks reports whether some path fits two templates with the same number of segments, and the
// first has more fixed text in the first segment where they differ.
func outranks(first, second string) bool {
	lead, others := 0, strings.Split(second, "/")
	for i, segment := range strings.Split(first, "/") {
		if segment == others[i] {
			continue
		}
		a, b := placeholder.Split(segment, -1), placeholder.Split(others[i], -1)
		if !mayOverlap(a, b) && !mayOverlap(b, a) {
			return false
		}
		if lead == 0 {
			lead = len(strings.Join(a, "")) - len(strings.Join(b, ""))
		}
	}
	return lead > 0
}

// mayOverlap takes the fixed parts of two segments. It reports whether the first has a placeholder,
// and begins and ends as the second does.
func mayOverlap(a, b []string) bool {
	return len(a) > 1 && strings.HasPrefix(b[0], a[0]) && strings.HasSuffix(b[len(b)-1], a[len(a)-1])
}
