// Command bench compares mcpgen with other Go MCP libraries, as real processes,
// and prints Markdown tables. It runs on Linux, in this folder:
//
//	go run .
//
// See docs/performance.md for the method.
package main

import (
	"flag"
	"fmt"
	"log"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"runtime"
	"slices"
	"strings"
	"time"
)

// bench is one run.
type bench struct {
	dir     string         // for binaries and made-up packages
	only    *regexp.Regexp // of the calls to measure
	servers []string
	rounds  int
	turn    time.Duration
}

var sections = []struct {
	name string
	run  func(*bench) error
}{
	{"calls", (*bench).commonCalls},
	{"shapes", (*bench).otherCalls},
	{"pages", (*bench).pages},
	{"protobuf", (*bench).protobuf},
	{"client", (*bench).clients},
	{"start", (*bench).startUp},
	{"generator", (*bench).generator},
}

func main() {
	log.SetFlags(0)
	wanted := flag.String("sections", "calls,shapes,pages,protobuf,client,start,generator", "what to measure")
	only := flag.String("only", "", "measure only the calls whose name, transport and revision match this `regexp`")
	servers := flag.String("servers", strings.Join(contestants, ","), "the servers to measure")
	rounds := flag.Int("rounds", 5, "turns that each contestant gets; the median counts")
	turn := flag.Duration("turn", 100*time.Millisecond, "the length of a turn of calls")
	dir := flag.String("keep", "", "build in this `folder` and leave it, as a profiler needs")
	flag.Parse()
	pattern, err := regexp.Compile(*only)
	if err == nil {
		b := &bench{dir: *dir, only: pattern, servers: strings.Split(*servers, ","), rounds: max(*rounds, 1), turn: *turn}
		err = b.run(strings.Split(*wanted, ","))
	}
	if err != nil {
		log.Fatal(err)
	}
}

func (b *bench) run(wanted []string) (err error) {
	if b.dir == "" {
		if b.dir, err = os.MkdirTemp("", "mcpgen-bench-"); err != nil {
			return err
		}
		defer os.RemoveAll(b.dir)
	}
	if b.dir, err = filepath.Abs(b.dir); err != nil {
		return err
	}
	if err := b.buildServers(); err != nil {
		return err
	}
	fmt.Printf("Measured on %d cores of %s, with %s.\n", runtime.NumCPU(), procField("/proc/cpuinfo", "model name"), runtime.Version())
	for _, section := range sections {
		if slices.Contains(wanted, section.name) {
			began := time.Now()
			if err := section.run(b); err != nil {
				return fmt.Errorf("%s: %w", section.name, err)
			}
			log.Printf("(%s took %.0f s)", section.name, time.Since(began).Seconds())
		}
	}
	return nil
}

func (b *bench) path(name string) string { return filepath.Join(b.dir, name) }

// run runs a command in dir to its end.
func run(dir, name string, args ...string) (*os.ProcessState, error) {
	cmd := exec.Command(name, args...)
	cmd.Dir = dir
	if out, err := cmd.CombinedOutput(); err != nil {
		return nil, fmt.Errorf("%s: %w\n%s", cmd, err, out)
	}
	return cmd.ProcessState, nil
}

// build compiles the package in dir, and names the binary.
func (b *bench) build(name, dir string, args ...string) error {
	_, err := run(dir, "go", append([]string{"build", "-o", b.path(name)}, args...)...)
	return err
}
