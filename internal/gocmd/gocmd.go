// Package gocmd runs the go command.
package gocmd

import (
	"bytes"
	"cmp"
	"context"
	"fmt"
	"os/exec"
	"strings"
)

// Go says where and how to run the go command.
type Go struct {
	Dir string   // empty for the current folder
	Env []string // added to the environment
}

// Run runs the go command and returns its trimmed standard output. If the command
// fails, the error includes its standard error.
func (g Go) Run(ctx context.Context, args ...string) (string, error) {
	var stderr bytes.Buffer
	cmd := exec.CommandContext(ctx, "go", args...)
	cmd.Dir, cmd.Stderr = g.Dir, &stderr
	cmd.Env = append(cmd.Environ(), g.Env...)
	out, err := cmd.Output()
	if err != nil {
		return "", fmt.Errorf("go %s failed:\n%s", args[0], cmp.Or(strings.TrimSpace(stderr.String()), err.Error()))
	}
	return strings.TrimSpace(string(out)), nil
}
