package scaffold

import (
	"bytes"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
)

// journal records the state of files and folders before they change, so that the changes can be undone.
type journal []entry

type entry struct {
	path    string
	existed bool
	before  []byte
}

// watch records a file that is about to be created or changed.
func (j *journal) watch(path string) error {
	if slices.ContainsFunc(*j, func(e entry) bool { return e.path == path }) {
		return nil
	}
	before, err := os.ReadFile(path)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	*j = append(*j, entry{path, err == nil, before})
	return nil
}

func (j *journal) write(path string, data []byte) error {
	if err := errors.Join(j.makeDir(filepath.Dir(path)), j.watch(path)); err != nil {
		return err
	}
	return os.WriteFile(path, data, 0o666)
}

func (j *journal) makeDir(dir string) error {
	if _, err := os.Lstat(dir); !errors.Is(err, fs.ErrNotExist) || dir == filepath.Dir(dir) {
		return err
	}
	if err := j.makeDir(filepath.Dir(dir)); err != nil {
		return err
	}
	*j = append(*j, entry{path: dir})
	return os.Mkdir(dir, 0o777)
}

// changes lists the files that were created or changed.
func (j *journal) changes() []File {
	var files []File
	for _, e := range *j {
		switch now, err := os.ReadFile(e.path); {
		case err != nil: // it is a folder, or was never created
		case !e.existed:
			files = append(files, File{"created", e.path})
		case !bytes.Equal(now, e.before):
			files = append(files, File{"updated", e.path})
		}
	}
	return files
}

func (j *journal) rollBack() error {
	var failures error
	for _, e := range slices.Backward(*j) {
		if !e.existed {
			if err := os.Remove(e.path); !errors.Is(err, fs.ErrNotExist) {
				failures = errors.Join(failures, err)
			}
		} else if now, _ := os.ReadFile(e.path); !bytes.Equal(now, e.before) {
			failures = errors.Join(failures, os.WriteFile(e.path, e.before, 0o666))
		}
	}
	return failures
}
