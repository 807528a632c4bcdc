package generator

import (
	"bytes"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"github.com/mcpgen/mcpgen/generator/contract"
)

// onDisk is the file, if any, that exists at the path of an output.
type onDisk struct {
	path string
	info fs.FileInfo // nil if nothing is there
	text []byte      // normalized
}

func readFile(path string) (onDisk, error) {
	info, err := os.Lstat(path)
	if errors.Is(err, fs.ErrNotExist) {
		return onDisk{path: path}, nil
	}
	if err != nil {
		return onDisk{}, err
	}
	var data []byte
	if target, statErr := os.Stat(path); statErr == nil && target.Mode().IsRegular() {
		data, err = os.ReadFile(path)
	}
	return onDisk{path, info, normalize(data)}, err
}

func (f onDisk) isContract() bool { return filepath.Base(f.path) == contract.FileName }

// normalize removes the byte order mark and the CRLF line endings that git or an editor may have added.
func normalize(data []byte) []byte {
	return bytes.ReplaceAll(bytes.TrimPrefix(data, []byte("\ufeff")), []byte("\r\n"), []byte("\n"))
}

var errForeign = errors.New("not written by mcpgen")

// checkReplaceable returns nil if mcpgen wrote the file or it is blank.
// Otherwise it returns errForeign or [contract.ErrNewer].
func (f onDisk) checkReplaceable() error {
	if len(bytes.TrimSpace(f.text)) == 0 {
		return nil
	}
	if !f.isContract() {
		if !f.hasHeader() {
			return errForeign
		}
		return nil
	}
	mine, theirs := mergeSides(f.text)
	a, b := contract.Identify(mine), contract.Identify(theirs)
	switch {
	case errors.Is(a, contract.ErrNewer):
		return a
	case errors.Is(b, contract.ErrNewer):
		return b
	case a == nil || b == nil:
		return nil
	case errors.Is(a, contract.ErrSyntax):
		// Invalid JSON does not show who wrote it, so the Go file beside it decides.
		code, err := readFile(filepath.Join(filepath.Dir(f.path), GoFileName))
		if err == nil && code.info != nil && code.checkReplaceable() == nil {
			return nil
		}
	}
	return errForeign
}

// hasHeader reports whether mcpgen's header is the first line of a Markdown file, or
// is above the package clause of a Go file. Further down, it would only be a quotation.
func (f onDisk) hasHeader() bool {
	if isMarkdown(f.path) {
		mine, theirs := mergeSides(f.text)
		return bytes.HasPrefix(mine, []byte(markdownHeader)) || bytes.HasPrefix(theirs, []byte(markdownHeader))
	}
	for line := range strings.Lines(string(f.text)) {
		if line = strings.TrimSpace(line); line == Header || strings.HasPrefix(line, "package ") {
			return line == Header
		}
	}
	return false
}

// mergeSides returns the two versions of a file that has git's conflict markers.
func mergeSides(text []byte) (mine, theirs []byte) {
	inMine, inTheirs := true, true
	for line := range bytes.Lines(text) {
		switch string(line[:min(len(line), 7)]) {
		case "<<<<<<<":
			inMine, inTheirs = true, false
		case "|||||||":
			inMine, inTheirs = false, false
		case "=======":
			inMine, inTheirs = false, true
		case ">>>>>>>":
			inMine, inTheirs = true, true
		default:
			if inMine {
				mine = append(mine, line...)
			}
			if inTheirs {
				theirs = append(theirs, line...)
			}
		}
	}
	return mine, theirs
}
