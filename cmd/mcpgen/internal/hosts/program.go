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

// Program returns the path for an entry's build of a package. The file name has a hash of the entry,
// so that no other entry shares it, and a hash of the package.
func (c *Config) Program(name, importPath, packageDir string) (string, error) {
	dir, base, err := c.programsOf(name)
	if c.host.projectFile != "" {
		base += hashSuffix(importPath) // the same on each machine that shares the file
	} else {
		base += hashSuffix(packageDir) // two projects may have one module path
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
	return filepath.Join(home, ".mcpgen", "servers"), strings.ToLower(variableFor(name)) + hashSuffix(c.file.path+"\x00"+name), nil
}

func hashSuffix(text string) string { return fmt.Sprintf("-%.4x", sha256.Sum256([]byte(text))) }

var builtProgram = regexp.MustCompile(`\.mcpgen[/\\]servers[/\\].*-([0-9a-f]{8})(\.exe)?$`)

func areBuildsOfSamePackage(program, other string) bool {
	a, b := builtProgram.FindStringSubmatch(program), builtProgram.FindStringSubmatch(other)
	return a != nil && b != nil && a[1] == b[1]
}

// oldSuffix is the suffix for a program that was running when it was replaced.
const oldSuffix = ".old"

// PlaceProgram copies a built program to path. It works even if a host is running the previous one.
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
		_ = os.Rename(path, path+oldSuffix)
		defer os.Remove(path + oldSuffix)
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
