package hosts

import (
	"crypto/sha256"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"runtime"
	"strings"
)

// Program returns the place for an entry's build of a package. Its name has a
// mark of the entry, so that no other shares it, and one of the package.
func (c *Config) Program(name, importPath, packageDir string) (string, error) {
	dir, base, err := c.programsOf(name)
	if c.host.projectFile != "" {
		base += mark(importPath) // the same on each machine that shares the file
	} else {
		base += mark(packageDir) // two projects may have one module path
	}
	if runtime.GOOS == "windows" {
		base += ".exe"
	}
	return filepath.Join(dir, base), err
}

func (c *Config) programsOf(name string) (dir, prefix string, err error) {
	home, err := os.UserHomeDir()
	if err != nil {
		return "", "", err
	}
	return filepath.Join(home, ".mcpgen", "servers"), strings.ToLower(variableFor(name)) + mark(c.file.path+"\x00"+name), nil
}

func mark(text string) string { return fmt.Sprintf("-%.4x", sha256.Sum256([]byte(text))) }

var builtProgram = regexp.MustCompile(`\.mcpgen[/\\]servers[/\\].*-([0-9a-f]{8})(\.exe)?$`)

func ofOnePackage(program, other string) bool {
	a, b := builtProgram.FindStringSubmatch(program), builtProgram.FindStringSubmatch(other)
	return a != nil && b != nil && a[1] == b[1]
}

// aside ends the name of a program that was running when it was replaced.
const aside = ".old"

// PlaceProgram puts a copy of a built program at path. A host may be running the one that is there.
func PlaceProgram(built, path string) error {
	data, err := os.ReadFile(built)
	if err != nil {
		return err
	}
	if err := os.MkdirAll(filepath.Dir(path), 0o777); err != nil {
		return err
	}
	staged, err := os.CreateTemp(filepath.Dir(path), "new-")
	if err != nil {
		return err
	}
	defer os.Remove(staged.Name())
	_, err = staged.Write(data)
	if err := errors.Join(err, staged.Chmod(0o755), staged.Close()); err != nil {
		return err
	}
	if runtime.GOOS == "windows" {
		// A running program can be renamed there, but not replaced.
		_ = os.Rename(path, path+aside)
		defer os.Remove(path + aside)
	}
	return os.Rename(staged.Name(), path)
}

// RemoveProgram deletes what was built for the entry with this name, if anything.
func (c *Config) RemoveProgram(name string) error {
	dir, prefix, err := c.programsOf(name)
	files, _ := os.ReadDir(dir) // there may be none
	for _, file := range files {
		if strings.HasPrefix(file.Name(), prefix) {
			err = errors.Join(err, os.Remove(filepath.Join(dir, file.Name())))
		}
	}
	return err
}
