// Package history reads files from a git commit, without touching the work tree.
package history

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"os/exec"
	"path"
	"path/filepath"
	"slices"
	"strings"
)

// Root returns the top of the work tree that holds dir.
func Root(ctx context.Context, dir string) (string, error) {
	out, err := git(ctx, dir, "rev-parse", "--show-toplevel")
	if err != nil {
		return "", fmt.Errorf("comparing with a revision needs git and a repository: %w", err)
	}
	return filepath.EvalSymlinks(strings.TrimRight(string(out), "\r\n"))
}

// Commit is the tree of one commit. Its paths use slashes, and are relative to the root of the work tree.
type Commit struct {
	Revision string // as the user wrote it
	root     string
	blobs    map[string]string   // the object ID of each file, by path
	files    map[string][]string // the names of the files in each folder
}

// Open finds the commit that a revision names.
func Open(ctx context.Context, root, revision string) (*Commit, error) {
	id, err := git(ctx, root, "rev-parse", "--verify", "--quiet", "--end-of-options", revision+"^{commit}")
	if err != nil {
		remedy := "check its spelling, or fetch it"
		if shallow, _ := git(ctx, root, "rev-parse", "--is-shallow-repository"); bytes.HasPrefix(shallow, []byte("true")) {
			remedy = "this clone is shallow, so run `git fetch --unshallow` and fetch the branch"
		}
		return nil, fmt.Errorf("git has no commit %q; %s (in GitHub Actions, give actions/checkout `fetch-depth: 0`)", revision, remedy)
	}
	tree, err := git(ctx, root, "ls-tree", "-r", "-z", "--full-tree", "--end-of-options", string(bytes.TrimSpace(id)))
	if err != nil {
		return nil, err
	}
	c := &Commit{Revision: revision, root: root, blobs: map[string]string{}, files: map[string][]string{}}
	for entry := range strings.SplitSeq(string(tree), "\x00") {
		about, name, _ := strings.Cut(entry, "\t")
		if fields := strings.Fields(about); len(fields) == 3 && strings.HasPrefix(fields[0], "100") { // a regular file
			c.blobs[name] = fields[2]
			c.files[path.Dir(name)] = append(c.files[path.Dir(name)], path.Base(name))
		}
	}
	return c, nil
}

// Files returns the names of the files in a folder.
func (c *Commit) Files(folder string) []string { return c.files[folder] }

// FoldersWith returns, sorted, the folders that have a file of this name.
func (c *Commit) FoldersWith(name string) []string {
	var folders []string
	for folder, files := range c.files {
		if slices.Contains(files, name) {
			folders = append(folders, folder)
		}
	}
	slices.Sort(folders)
	return folders
}

// Read returns a file's contents, or nil if there is no such file.
func (c *Commit) Read(ctx context.Context, name string) ([]byte, error) {
	if c.blobs[name] == "" {
		return nil, nil
	}
	return git(ctx, c.root, "cat-file", "blob", c.blobs[name])
}

func git(ctx context.Context, dir string, args ...string) ([]byte, error) {
	cmd := exec.CommandContext(ctx, "git", args...)
	cmd.Dir = dir
	out, err := cmd.Output()
	if exit, ok := errors.AsType[*exec.ExitError](err); ok {
		err = fmt.Errorf("git %s: %s", args[0], cmp.Or(strings.TrimSpace(string(exit.Stderr)), exit.Error()))
	}
	return out, err
}
