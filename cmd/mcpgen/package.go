package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"strings"

	"github.com/spf13/cobra"

	"github.com/mcpgen/mcpgen/cmd/mcpgen/internal/bundle"
	"github.com/mcpgen/mcpgen/cmd/mcpgen/internal/display"
	"github.com/mcpgen/mcpgen/cmd/mcpgen/internal/target"
)

// packageFlags are the flags of mcpgen package.
type packageFlags struct {
	targetFlags
	version, out, cgo     string
	platforms             []string
	description, author   string
	repository, name, tag string
}

func newPackage() *cobra.Command {
	var f packageFlags
	cmd := &cobra.Command{
		Use:   "package [PACKAGE] --version V",
		Short: "Write one-click bundles, and the registry's server.json",
		Long: "Package regenerates a server, and writes an .mcpb bundle of it for macOS, Linux\n" +
			"and Windows, on amd64 and arm64. It also writes server.json for the MCP registry.\n" +
			"The tools and settings come from the contract. The same source gives the same\n" +
			"bytes. If a build fails, nothing is written. Nothing is ever published.",
		Example: "  mcpgen package --version 1.2.0\n  mcpgen package ./cmd/shop --version 1.2.0 --target linux/amd64",
		RunE:    f.run,
	}
	f.tags.register(cmd)
	flags := cmd.Flags()
	flags.StringVar(&f.version, "version", "", "the server's semantic `version`, such as 1.2.0")
	flags.StringVar(&f.out, "out", "dist", "the `folder` to write to")
	flags.StringSliceVar(&f.platforms, "target", nil, "build only for this `os/arch`; may be repeated")
	flags.StringVar(&f.cgo, "cgo", "", "build with cgo `on|off`, for a program that has C code")
	flags.StringVar(&f.description, "description", "", "one line of `text`, in place of the instructions' first sentence")
	flags.StringVar(&f.author, "author", "", "the author's `name`, in place of the repository's owner")
	flags.StringVar(&f.repository, "repository", "", "the `URL` on GitHub or GitLab, if the module's path does not give it")
	flags.StringVar(&f.name, "name", "", "the `name` in the registry, in place of io.github.OWNER/SERVER")
	flags.StringVar(&f.tag, "tag", "", "the `tag` of the release that will hold the bundles, in place of vVERSION")
	return cmd
}

func (f *packageFlags) run(cmd *cobra.Command, args []string) error {
	ctx := cmd.Context()
	if len(args) == 0 {
		args = []string{"."}
	}
	server, err := f.onlyTarget(cmd, args)
	if err != nil {
		return err
	}
	platforms, err := bundle.ParsePlatforms(f.platforms)
	if err != nil {
		return err
	}
	release, err := f.release(cmd, server)
	if err != nil {
		return err
	}
	if err := cmp.Or(release.Check(), release.CheckFolder(f.out)); err != nil {
		return err
	}
	var files []bundle.File
	for _, p := range platforms {
		cmd.PrintErrln("building for", p)
		program, err := f.build(ctx, server, target.Portable{OS: p.OS, Arch: p.Arch, Version: release.Version, Cgo: f.cgo == "on"})
		if err != nil {
			return failure{fmt.Errorf("cannot build for %s: %w\nNo bundle was written. --target chooses the systems to build for", p, err)}
		}
		file, err := release.Bundle(p, program)
		if err != nil {
			return err
		}
		files = append(files, file)
	}
	return f.write(cmd, release, files)
}

// release checks the other flags, and regenerates the server for its contract.
func (f *packageFlags) release(cmd *cobra.Command, server *target.Target) (_ *bundle.Release, err error) {
	switch {
	case !server.IsPackage():
		return nil, usageError(cmd, errors.New("a bundle holds a program, so name a Go package and not a URL"))
	case f.version == "":
		return nil, usageError(cmd, errors.New("give the server's version, as in --version 1.2.0"))
	case f.cgo != "" && f.cgo != "on" && f.cgo != "off":
		return nil, usageError(cmd, errors.New("--cgo must be on or off"))
	}
	r := &bundle.Release{
		Description: strings.TrimSpace(f.description), Author: strings.TrimSpace(f.author),
		RegistryName: strings.TrimSpace(f.name), Tag: strings.TrimSpace(f.tag),
	}
	if r.Version, err = bundle.ParseVersion(f.version); err != nil {
		return nil, err
	}
	main, err := server.Main(cmd.Context())
	if err != nil {
		return nil, err
	}
	r.Module, r.Repository = main.Module.Path, bundle.RepositoryOf(main.Module.Path)
	if f.repository != "" {
		if r.Repository, err = bundle.ParseRepository(f.repository); err != nil {
			return nil, err
		}
	}
	if err := server.Regenerate(cmd.Context()); err != nil {
		return nil, err
	}
	if r.Contract, r.MayServeMore, err = server.ProgramContract(cmd.Context()); err != nil {
		return nil, err
	}
	if r.Contract.Server.Name == "" {
		return nil, fmt.Errorf("%s has no contract that lists all its tools; name the packages that it serves with //mcp:include", server.Name)
	}
	return r, nil
}

func (f *packageFlags) build(ctx context.Context, server *target.Target, p target.Portable) ([]byte, error) {
	if f.cgo == "" {
		withC, err := server.CgoPackages(ctx, p)
		if err != nil {
			return nil, err
		}
		if len(withC) > 0 {
			return nil, fmt.Errorf("there is C code in %s, and Go alone cannot compile it.\n"+
				"Add --cgo=off if the program works without that code, or --cgo=on if you have a C compiler for the target", strings.Join(withC, ", "))
		}
	}
	return server.BuildPortable(ctx, p)
}

func (f *packageFlags) write(cmd *cobra.Command, release *bundle.Release, files []bundle.File) error {
	next := "For the registry's server.json too, add --repository with the server's address on GitHub or GitLab."
	if release.Repository != nil {
		listing, err := release.Listing(files)
		if err != nil {
			return err
		}
		files = append(files, listing)
		next = "Upload the bundles before you publish server.json, which expects them under " + release.Downloads()
	}
	if err := bundle.Write(f.out, files); err != nil {
		return err
	}
	for _, file := range files {
		cmd.PrintErrln("wrote", display.Line(filepath.Join(f.out, file.Name)))
	}
	cmd.PrintErrln(next)
	return nil
}
