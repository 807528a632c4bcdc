package model

import (
	"encoding/json"
	"errors"
	"fmt"
	"go/token"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"golang.org/x/mod/module"

	"github.com/mcpgen/mcpgen/runtime/skills"
)

// These keep a file, as base64 or as a JSON string, within a server's default limit on a message.
const (
	maxEmbeddedFile = 8 << 20
	maxEmbeddedJSON = 15 << 20
)

// File is a file that generated code embeds.
type File struct {
	Name string // the path from the package's folder, with forward slashes
	Data []byte

	lines *token.File
}

// Position returns the place of a byte of Data.
func (f *File) Position(offset int) token.Position {
	pos := f.lines.Position(f.lines.Pos(offset))
	pos.Line = max(pos.Line, 1) // an empty file has no lines
	return pos
}

func (b *builder) newFile(name string, data []byte) *File {
	f := &File{Name: name, Data: data, lines: token.NewFileSet().AddFile(b.onDisk(name), -1, len(data))}
	f.lines.SetLinesForContent(data)
	return f
}

func (b *builder) onDisk(name string) string {
	return filepath.Join(b.pkg.Dir, filepath.FromSlash(name))
}

// statEmbedded describes a file or folder. It returns an error, which ends with a remedy, if //go:embed
// would refuse it or leave it out. Letter case counts on every system, so that a package builds on all.
func (b *builder) statEmbedded(name string) (info fs.FileInfo, _ error) {
	at := "."
	for part := range strings.SplitSeq(name, "/") {
		entries, _ := os.ReadDir(b.onDisk(at)) // what is not a folder has no entries
		i := slices.IndexFunc(entries, func(e fs.DirEntry) bool { return e.Name() == part })
		if i < 0 {
			if i = slices.IndexFunc(entries, func(e fs.DirEntry) bool { return strings.EqualFold(e.Name(), part) }); i >= 0 {
				return nil, fmt.Errorf("%s is spelt %s on disk; give it the same letter case", path.Join(at, part), entries[i].Name())
			}
			return nil, fmt.Errorf("%s does not exist; give its path from the package's folder", name)
		}
		at = path.Join(at, part)
		var err error
		if info, err = entries[i].Info(); err != nil {
			return nil, err
		}
		if err := b.checkEmbeddable(at, info.Mode()); err != nil {
			return nil, err
		}
	}
	return info, nil
}

func (b *builder) checkEmbeddable(name string, mode fs.FileMode) error {
	switch {
	case mode&fs.ModeSymlink != 0:
		return fmt.Errorf("%s is a link, which Go does not embed; put a copy of its target there", name)
	case !mode.IsRegular() && !mode.IsDir():
		return fmt.Errorf("%s is neither a file nor a folder; remove it", name)
	case module.CheckFilePath(name) != nil:
		return fmt.Errorf("Go does not embed %s (%w); rename it", name, errors.Unwrap(module.CheckFilePath(name))) //nolint:staticcheck // Go is a name
	}
	if _, err := os.Stat(b.onDisk(path.Join(name, "go.mod"))); err == nil {
		return fmt.Errorf("%s has a go.mod, so Go does not embed it; rename that file, as in go.mod.txt", name)
	}
	return nil
}

func (b *builder) readEmbedded(name string, info fs.FileInfo) ([]byte, error) {
	if !info.Mode().IsRegular() || info.Size() > maxEmbeddedFile {
		return nil, fmt.Errorf("%s is not a file of at most 8 MiB, so it cannot be sent in one message; name one that is", name)
	}
	data, err := os.ReadFile(b.onDisk(name))
	if skills.IsText(data) {
		if quoted, _ := json.Marshal(string(data)); len(quoted) > maxEmbeddedJSON { // a string cannot fail
			return nil, fmt.Errorf("%s has over 15 MiB once JSON has escaped characters such as < and >, so it cannot be sent in one message; make it smaller", name)
		}
	}
	return data, err
}
