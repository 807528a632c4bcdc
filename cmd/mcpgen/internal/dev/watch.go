package dev

import (
	"context"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/mcpgen/mcpgen/cmd/mcpgen/internal/target"
	"github.com/mcpgen/mcpgen/generator"
	"github.com/mcpgen/mcpgen/generator/contract"
)

// The watcher polls, because that works however an editor saves, and on mounts that send no events.
const (
	pollInterval = 250 * time.Millisecond
	settleTime   = 50 * time.Millisecond
)

// watcher notices changes to the files that a server is made from.
type watcher struct {
	target  *target.Target
	sources []target.Source
	files   []string // those that no package's folder or pattern covers
	seen    map[string]stamp
}

// stamp changes when a file does.
type stamp struct{ size, modified int64 }

// restart finds the server's sources again. After it, wait returns when one of them changes.
func (w *watcher) restart(ctx context.Context) {
	before := w.scan()
	if sources, err := w.target.Sources(ctx); err == nil && len(sources) > 0 { // otherwise the mistake is in a file that is watched already
		w.sources, w.files = sources, nil
		for _, s := range sources {
			w.files = append(w.files, s.NamedFiles()...)
			w.files = append(w.files, s.Module.GoMod, filepath.Join(s.Module.Dir, "go.sum"))
		}
		slices.Sort(w.files)
		w.files = slices.Compact(w.files)
	}
	w.seen = w.scan()
	for path := range w.seen {
		if earlier, ok := before[path]; ok {
			w.seen[path] = earlier // a save in the meantime may have added an import
		}
	}
}

// wait returns true once files have changed and then stopped changing, and false when ctx ends.
func (w *watcher) wait(ctx context.Context) bool {
	for pause, changed := pollInterval, false; ; {
		select {
		case <-ctx.Done():
			return false
		case <-time.After(pause):
		}
		if now := w.scan(); !maps.Equal(now, w.seen) {
			w.seen, pause, changed = now, settleTime, true
		} else if changed {
			return true
		}
	}
}

// sourceExtensions are those of the files that the go command compiles.
var sourceExtensions = []string{".go", ".c", ".h", ".cc", ".cpp", ".hpp", ".m", ".s", ".syso"}

func (w *watcher) scan() map[string]stamp {
	stamps := map[string]stamp{}
	note := func(path string) {
		if name := filepath.Base(path); name == generator.GoFileName || name == contract.FileName {
			return
		}
		if info, err := os.Stat(path); err == nil && !info.IsDir() {
			stamps[path] = stamp{info.Size(), info.ModTime().UnixNano()}
		}
	}
	for _, path := range w.files {
		_ = filepath.WalkDir(path, func(path string, _ fs.DirEntry, _ error) error { // it may be a folder, or not exist yet
			if filepath.Base(path)[0] != '.' {
				note(path)
			}
			return nil
		})
	}
	for _, s := range w.sources {
		entries, _ := os.ReadDir(s.Dir) // a folder that is gone has no files
		for _, entry := range entries {
			if name := entry.Name(); slices.Contains(sourceExtensions, filepath.Ext(name)) && !isHidden(name) && !strings.HasSuffix(name, "_test.go") {
				note(filepath.Join(s.Dir, name))
			}
		}
		for _, pattern := range s.EmbedPatterns {
			eachEmbedded(s.Dir, pattern, note)
		}
	}
	return stamps
}

// eachEmbedded visits the files that a //go:embed pattern matches now.
func eachEmbedded(dir, pattern string, visit func(path string)) {
	pattern, all := strings.CutPrefix(pattern, "all:")
	folder := os.DirFS(dir)
	matches, _ := fs.Glob(folder, pattern) // the build reports a bad pattern
	for _, match := range matches {
		_ = fs.WalkDir(folder, match, func(path string, entry fs.DirEntry, err error) error {
			switch {
			case err != nil:
			case all || path == match || !isHidden(entry.Name()):
				visit(filepath.Join(dir, path))
			case entry.IsDir():
				return fs.SkipDir
			}
			return nil
		})
	}
}

// isHidden reports whether the go command ignores a file of this name, such as an editor's lock file.
func isHidden(name string) bool { return name[0] == '.' || name[0] == '_' }
