package main

import (
	"bytes"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"time"
)

// cost is what a command took, time after time.
type cost struct {
	wall   []time.Duration
	memory int64 // the peak of its own process, without the go commands that it runs
}

func (c *cost) add(dir, name string, args ...string) error {
	cmd := exec.Command(name, args...)
	var stderr bytes.Buffer
	cmd.Dir, cmd.Stderr = dir, &stderr
	began := time.Now()
	if err := cmd.Start(); err != nil {
		return err
	}
	done := make(chan error)
	go func() { done <- cmd.Wait() }()
	for {
		select {
		case err := <-done:
			c.wall = append(c.wall, time.Since(began))
			if err != nil {
				err = fmt.Errorf("%s: %w\n%s", cmd, err, &stderr)
			}
			return err
		case <-time.After(10 * time.Millisecond):
			c.memory = max(c.memory, peakMemory(cmd.Process.Pid))
		}
	}
}

func (c *cost) time() time.Duration { return median(c.wall) }

func (b *bench) generator() error {
	if err := b.build("stringer", ".", "golang.org/x/tools/cmd/stringer"); err != nil {
		return err
	}
	table("After an edit, ms", 0, "Tools", "mcpgen", "Its memory, MB", "stringer", "mcpgen ÷ stringer", "Target", "Compiling without mcp_gen.go", "Compiling with it")
	for _, size := range []struct {
		tools, rounds int
		target        float64
	}{{10, b.rounds, 1.5}, {200, min(b.rounds, 3), 3}, {2000, 1, 0}} {
		if err := b.regenerate(size.tools, size.rounds, size.target); err != nil {
			return err
		}
	}
	return b.check()
}

// regenerate times stringer on the package as it would be without mcpgen: with
// mcp_gen.go, stringer would have to compile that too.
func (b *bench) regenerate(tools, rounds int, target float64) error {
	p, err := b.newProject(1, tools)
	if err != nil {
		return err
	}
	dir := p.packages[0]
	var ours, stringer, without, with cost
	compile := func(c *cost) error {
		if tools > 200 { // it would take longer than the rest of the run
			return nil
		}
		return c.add(dir, "go", "list", "-export", ".")
	}
	for range rounds {
		err := errors.Join(
			p.edit(), ours.add(dir, b.path(generatorBinary)), compile(&with),
			os.Rename(filepath.Join(dir, "mcp_gen.go"), b.path("mcp_gen.go")),
			os.WriteFile(filepath.Join(dir, "stub.go"), []byte(stubSource), 0o600),
			p.edit(), stringer.add(dir, b.path("stringer"), "-type=Colour", "-output="+b.path("colour_string.go")),
			p.edit(), compile(&without),
			os.Remove(filepath.Join(dir, "stub.go")),
			os.Rename(b.path("mcp_gen.go"), filepath.Join(dir, "mcp_gen.go")),
		)
		if err != nil {
			return err
		}
	}
	goal := verdict(target, float64(ours.time()) <= target*float64(stringer.time()))
	row(figure(float64(tools)), millis(ours.time()), megabytes(ours.memory), millis(stringer.time()), ratio(ours.time(), stringer.time()), goal,
		millis(without.time()), millis(with.time()))
	return nil
}

// stubSource lets main compile without the generated code.
const stubSource = `package main

import "github.com/mcpgen/mcpgen/runtime"

func MCPService() *runtime.Service { return nil }
`

// check shows that many packages are loaded at once.
func (b *bench) check() error {
	table("mcpgen check ./..., 10 tools in each package", 0, "Packages", "ms")
	for _, packages := range []int{1, 20} {
		p, err := b.newProject(packages, 10)
		var c cost
		for i := 0; i < b.rounds && err == nil; i++ {
			err = c.add(p.dir, b.path(generatorBinary), "check", "./...")
		}
		if err != nil {
			return err
		}
		row(fmt.Sprint(packages), millis(c.time()))
	}
	return nil
}
