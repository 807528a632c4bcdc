package generator

import (
	"errors"
	"fmt"
	"go/parser"
	"go/token"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/mcpgen/mcpgen/generator/contract"
	"github.com/mcpgen/mcpgen/generator/internal/importer"
)

// ImportConfig holds the options of [Import].
type ImportConfig struct {
	Dir    string // the package's folder, which need not exist
	Client bool   // write a typed client instead of a server's interface
}

// Imported is the result of [Import]. Nothing is on disk until [Imported.Write].
type Imported struct {
	Files []File
	Notes []string // one for each difference between the Go and the contract
}

// Import returns the annotated Go that serves what a contract describes, or a
// client for it. It changes no file and fetches nothing. If the folder holds a
// package already, the files join it.
func Import(c *contract.Contract, cfg ImportConfig) (*Imported, error) {
	if len(c.Tools)+len(c.Resources)+len(c.ResourceTemplates)+len(c.Prompts) == 0 {
		return nil, errors.New("there is no tool, resource or prompt to import")
	}
	dir, err := filepath.Abs(cfg.Dir)
	if err != nil {
		return nil, err
	}
	pkg := packageIn(dir, "")
	if cfg.Client {
		code, err := importer.Client(Header, c, pkg)
		return &Imported{Files: []File{{filepath.Join(dir, importer.ClientFileName), code}}}, err
	}
	files, notes, err := importer.Server(c, pkg)
	return newImported(dir, files, notes), err
}

func newImported(dir string, files []importer.File, notes []string) *Imported {
	imported := &Imported{Notes: notes}
	for _, f := range files {
		imported.Files = append(imported.Files, File{filepath.Join(dir, filepath.FromSlash(f.Name)), f.Content})
	}
	return imported
}

// packageIn returns the name and declarations of the package in dir. It skips the file named by
// except, and files that do not parse.
func packageIn(dir, except string) importer.Package {
	pkg := importer.Package{Name: importer.PackageName(filepath.Base(dir)), Folder: filepath.Base(dir)}
	entries, _ := os.ReadDir(dir) // there may be no folder yet
	for _, entry := range entries {
		if name := entry.Name(); strings.HasSuffix(name, ".go") && !strings.HasSuffix(name, "_test.go") && name != except {
			if file, err := parser.ParseFile(token.NewFileSet(), filepath.Join(dir, name), nil, 0); err == nil {
				pkg.Name = file.Name.Name
				pkg.Declared = slices.AppendSeq(pkg.Declared, maps.Keys(file.Scope.Objects))
			}
		}
	}
	return pkg
}

// Write creates all the files. If one of them exists already, it creates none.
func (im *Imported) Write() (err error) {
	for _, f := range im.Files {
		if _, err := os.Lstat(f.Path); err == nil {
			return fmt.Errorf("%s exists, and import overwrites nothing; move it away, or name another folder", f.Path)
		}
	}
	for _, f := range im.Files {
		if err := os.MkdirAll(filepath.Dir(f.Path), 0o777); err != nil {
			return err
		}
		file, openErr := os.OpenFile(f.Path, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o666)
		if openErr != nil {
			return openErr
		}
		defer func() {
			if err != nil {
				os.Remove(f.Path)
			}
		}()
		_, writeErr := file.Write(f.Content)
		if err := errors.Join(writeErr, file.Close()); err != nil {
			return err
		}
	}
	return nil
}
