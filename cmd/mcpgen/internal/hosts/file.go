package hosts

import (
	"cmp"
	"crypto/rand"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
)

const (
	maxFileSize = 1 << 20
	// maxBrackets limits nesting, because the parser does not.
	maxBrackets = 20_000
)

const byteOrderMark = "\ufeff"

// file holds a configuration's original text and its edited text.
type file struct {
	document
	path, original string
	hasMark        bool // it is saved with a byte order mark
}

func readFile(path string) (*file, error) {
	r, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer r.Close()
	data, err := io.ReadAll(io.LimitReader(r, maxFileSize+1))
	if err != nil {
		return nil, err
	}
	return parseFile(path, string(data))
}

func parseFile(path, text string) (*file, error) {
	f := &file{path: path, original: text}
	text, f.hasMark = strings.CutPrefix(text, byteOrderMark)
	switch {
	case len(f.original) > maxFileSize:
		return nil, f.withPath(errors.New("it is larger than 1 MiB"))
	case strings.Count(text, "{")+strings.Count(text, "[") > maxBrackets:
		return nil, f.withPath(fmt.Errorf("it has more than %d objects and arrays", maxBrackets))
	case strings.Contains(text, "\x00"):
		return nil, f.withPath(errors.New("it is UTF-16, or not text; save it as UTF-8"))
	case strings.EqualFold(filepath.Ext(path), ".toml"):
		d := new(tomlDocument)
		f.document = d
		return f, f.withPath(d.parse(text))
	case strings.TrimSpace(text) == "":
		text = "{}" + cmp.Or(text, "\n")
	}
	d := new(jsonDocument)
	f.document = d
	return f, f.withPath(d.parse(text))
}

// withPath prefixes err with the file's path.
func (f *file) withPath(err error) error {
	if err == nil {
		return nil
	}
	return fmt.Errorf("%s: %w", f.path, err)
}

// save replaces the file atomically, if it has changed. If the path is a symbolic link, it replaces
// the link's target.
func (f *file) save() (changed bool, err error) {
	text := f.String()
	if f.hasMark {
		text = byteOrderMark + text
	}
	if text == f.original {
		return false, nil
	}
	path, err := filepath.EvalSymlinks(f.path)
	isNew := errors.Is(err, fs.ErrNotExist)
	switch {
	case isNew && exists(f.path):
		return false, f.withPath(errors.New("it is a link to nothing; fix or delete the link"))
	case isNew:
		path, err = f.path, os.MkdirAll(filepath.Dir(f.path), 0o777)
	}
	if err != nil {
		return false, err
	}
	staged := path + "." + rand.Text()
	defer os.Remove(staged)
	if isNew {
		err = os.WriteFile(staged, []byte(text), 0o666)
	} else {
		err = f.stageLike(path, staged, text)
	}
	if err != nil {
		return false, err
	}
	return true, os.Rename(staged, path)
}

// stageLike writes text to staged, with the mode of the file at path. It fails if that file has
// changed since it was read.
func (f *file) stageLike(path, staged, text string) error {
	info, err := os.Stat(path)
	if err != nil {
		return err
	}
	if info.Mode().Perm()&0o222 == 0 {
		return f.withPath(errors.New("it is read-only"))
	}
	if now, err := os.ReadFile(path); err != nil || string(now) != f.original {
		return cmp.Or(err, f.withPath(errors.New("another program has just changed it; try again")))
	}
	w, err := os.OpenFile(staged, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o600) // other entries may hold secrets
	if err != nil {
		return err
	}
	_, err = w.WriteString(text)
	return errors.Join(err, w.Chmod(info.Mode().Perm()), w.Sync(), w.Close())
}
