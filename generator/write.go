package generator

import (
	"bytes"
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"go/token"
	"os"
	"path/filepath"
	"slices"

	"github.com/mcpgen/mcpgen/generator/internal/diag"
	"github.com/mcpgen/mcpgen/internal/gocmd"
)

// Change is a file that [Result.Write] wrote or removed.
type Change struct {
	Path    string
	Removed bool
}

// Write brings the files on disk up to date, and removes output that is no longer
// needed. It changes nothing if r has failed. Nor does it if mcpgen must not change
// one of the files; it then adds a diagnostic to r, so that [Result.Failed] is true.
func (r *Result) Write(ctx context.Context) ([]Change, error) {
	edits, err := r.plan(ctx)
	if err != nil || r.Failed() {
		return nil, err
	}
	// Write every temporary file first, so that a full disk or a missing permission changes nothing.
	staged := make([]string, len(edits))
	for i, e := range edits {
		if !e.remove {
			if staged[i], err = e.stage(); err != nil {
				return nil, fmt.Errorf("writing %s: %w", e.path, err)
			}
			defer os.Remove(staged[i])
		}
	}
	var changes []Change
	for i, e := range edits {
		if e.remove {
			err = os.Remove(e.path)
		} else {
			err = os.Rename(staged[i], e.path)
		}
		if err != nil {
			return changes, err
		}
		changes = append(changes, Change{e.path, e.remove})
	}
	return changes, nil
}

// edit is a difference between the disk and a result.
type edit struct {
	pkg *Package
	onDisk
	want   []byte
	remove bool
}

// plan returns the edits that would make the disk match r, and adds a
// diagnostic for each that must not be made.
func (r *Result) plan(ctx context.Context) ([]edit, error) {
	if r.Failed() {
		return nil, nil
	}
	wanted := map[string]bool{}
	for _, pkg := range r.Packages {
		for _, file := range pkg.Files {
			wanted[file.Path] = true
		}
	}
	var edits []edit
	for i := range r.Packages {
		more, err := r.Packages[i].edits(wanted)
		if err != nil {
			return nil, err
		}
		edits = append(edits, more...)
	}
	if len(edits) == 0 {
		return nil, nil
	}
	moduleCache, err := gocmd.Go{}.Run(ctx, "env", "GOMODCACHE")
	if err != nil {
		return nil, err
	}
	return slices.DeleteFunc(edits, func(e edit) bool {
		rule, message := e.refusal(moduleCache)
		if rule != nil {
			r.Diagnostics = append(r.Diagnostics, Diagnostic{Pos: token.Position{Filename: e.path, Line: 1}, Rule: rule.Name, Message: message})
		}
		return rule != nil
	}), nil
}

// edits returns the package's edits. Removals come first: if one fails, the old
// Go file still lists the earlier outputs, and the next run can try again.
func (p *Package) edits(wanted map[string]bool) ([]edit, error) {
	earlier, err := p.earlierOutputs()
	if err != nil {
		return nil, err
	}
	var edits []edit
	for _, path := range earlier {
		if wanted[path] {
			continue
		}
		have, err := readFile(path)
		if err != nil {
			return nil, err
		}
		if have.info != nil && have.info.Mode().IsRegular() && !errors.Is(have.checkReplaceable(), errForeign) {
			edits = append(edits, edit{pkg: p, onDisk: have, remove: true})
		}
	}
	for _, file := range p.Files {
		have, err := readFile(file.Path)
		if err != nil {
			return nil, err
		}
		if have.info == nil || !bytes.Equal(have.text, normalize(file.Content)) {
			edits = append(edits, edit{pkg: p, onDisk: have, want: file.Content})
		}
	}
	return edits, nil
}

// refusal returns the reason why e must not be made. The rule is nil if there is none.
func (e edit) refusal(moduleCache string) (rule *diag.Rule, message string) {
	dir := nearestExisting(filepath.Dir(e.path))
	switch {
	case within(moduleCache, dir), within(filepath.Join(e.pkg.ModuleDir, "vendor"), dir):
		return diag.OutsideModule, "this file is out of date, but belongs to a dependency; run mcpgen in that module's own source"
	case !within(e.pkg.ModuleDir, dir):
		return diag.OutsideModule, "this file is out of date, but its real place is outside the module; run mcpgen in the module that holds it"
	case inNestedModule(e.pkg.ModuleDir, dir):
		return diag.OutsideModule, "this file is out of date, but its folder belongs to another module; choose a place in this one"
	case e.info == nil:
		return nil, ""
	case !e.info.Mode().IsRegular():
		return diag.ForeignFile, "mcpgen writes a file here, and will not replace a link or a folder; move it away"
	}
	switch err := e.checkReplaceable(); {
	case errors.Is(err, errForeign):
		return diag.ForeignFile, "mcpgen did not write this file, and will not replace it; rename or delete it"
	case err != nil:
		return diag.NewerContract, fmt.Sprintf("this contract was %v; upgrade mcpgen, or delete the file", err)
	}
	return nil, ""
}

// nearestExisting returns dir if it exists, and otherwise its nearest ancestor that does.
func nearestExisting(dir string) string {
	if _, err := os.Lstat(dir); err != nil && dir != filepath.Dir(dir) {
		return nearestExisting(filepath.Dir(dir))
	}
	return dir
}

// inNestedModule reports whether a go.mod lies between a module's root and a folder within it.
func inNestedModule(root, dir string) bool {
	for dir, _ = filepath.EvalSymlinks(dir); !within(dir, root) && within(root, dir); dir = filepath.Dir(dir) {
		if _, err := os.Stat(filepath.Join(dir, "go.mod")); err == nil {
			return true
		}
	}
	return false
}

// within reports whether dir is in root, once links are followed.
func within(root, dir string) bool {
	if !filepath.IsAbs(root) {
		return false
	}
	root, rootErr := filepath.EvalSymlinks(root)
	dir, dirErr := filepath.EvalSymlinks(dir)
	rel, err := filepath.Rel(root, dir)
	return errors.Join(rootErr, dirErr, err) == nil && filepath.IsLocal(rel)
}

// stage writes the new contents to a temporary file beside the real one. Its
// name begins with a dot, so the go command ignores it.
func (e edit) stage() (name string, err error) {
	if err := os.MkdirAll(filepath.Dir(e.path), 0o777); err != nil {
		return "", err
	}
	name = filepath.Join(filepath.Dir(e.path), "."+filepath.Base(e.path)+"."+rand.Text())
	f, err := os.OpenFile(name, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o666)
	if err != nil {
		return "", err
	}
	_, err = f.Write(e.want)
	if e.info != nil {
		err = errors.Join(err, f.Chmod(e.info.Mode().Perm()))
	}
	if err = errors.Join(err, f.Close()); err != nil {
		os.Remove(name)
	}
	return name, err
}
