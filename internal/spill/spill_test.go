package spill

import (
	"bytes"
	"errors"
	"io"
	"os"
	"path/filepath"
	"testing"

	"github.com/mcpgen/mcpgen/internal/share"
)

func useTempDir(t *testing.T, dir string) {
	t.Setenv("TMPDIR", dir)
	t.Setenv("TMP", dir) // Windows
}

func TestAFileIsEncryptedAndLeavesNothingBehind(t *testing.T) {
	dir, disk, result := t.TempDir(), share.NewPool(8<<20), bytes.Repeat([]byte("a secret "), 100_000)
	useTempDir(t, dir)
	f, err := Write(disk, "ann", result)
	if err != nil {
		t.Fatal(err)
	}
	for range 2 {
		if got, err := f.Read(); err != nil || !bytes.Equal(got, result) {
			t.Fatalf("read %d bytes that differ from the result: %v", len(got), err)
		}
	}
	stored, err := io.ReadAll(io.NewSectionReader(f.file, 0, 1<<30))
	if err != nil || len(stored) != len(result) || bytes.Contains(stored, []byte("secret")) {
		t.Errorf("the file has %d bytes, beginning %.20q: %v", len(stored), stored, err)
	}
	f.Close()
	if left, err := os.ReadDir(dir); err != nil || len(left) > 0 || disk.Used() > 0 {
		t.Errorf("left %v and a charge of %d: %v", left, disk.Used(), err)
	}
}

func TestCallersShareTheDisk(t *testing.T) {
	disk := share.NewPool(8 << 10)
	for i, want := range []error{nil, nil, nil, nil, ErrNoRoom, nil} {
		f, err := Write(disk, "aaaaab"[i:i+1], make([]byte, 1<<10))
		if !errors.Is(err, want) {
			t.Errorf("file %d: got %v, want %v", i, err, want)
		}
		if err == nil {
			t.Cleanup(f.Close)
		}
	}
}

func TestAFailedWriteIsNotCharged(t *testing.T) {
	disk := share.NewPool(8 << 10)
	useTempDir(t, filepath.Join(t.TempDir(), "missing"))
	if _, err := Write(disk, "ann", []byte("result")); !errors.Is(err, os.ErrNotExist) || disk.Used() > 0 {
		t.Errorf("got %v and a charge of %d", err, disk.Used())
	}
}
