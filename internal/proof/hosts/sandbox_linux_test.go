package hosts

import (
	"errors"
	"fmt"
	"io/fs"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"syscall"
	"testing"

	"golang.org/x/sys/unix"
)

var (
	// installed is the folder in which .ci/hosts/run installed the hosts.
	installed = os.Getenv("MCPGEN_HOSTS")
	// work is a temporary folder. Its bin has mcpgen, shop and node.
	work = os.Getenv("MCPGEN_HOSTS_WORK")
)

// TestMain runs the tests in a second process, in namespaces of its own. There the only network is
// loopback, this machine's settings for the hosts are hidden, and whatever a host starts ends with the tests.
func TestMain(m *testing.M) {
	var err error
	switch {
	case installed == "":
		m.Run() // each test skips
	case work == "":
		err = runInNamespaces()
	default:
		if err = setUpNamespaces(); err == nil {
			m.Run()
		}
	}
	if err != nil {
		fmt.Fprintln(os.Stderr, err)
		os.Exit(1)
	}
}

func needHosts(t *testing.T) {
	if installed == "" {
		t.Skip("this test needs real hosts; run .ci/hosts/run")
	}
}

func runInNamespaces() error {
	dir, err := os.MkdirTemp("", "hosts-")
	if err != nil {
		return err
	}
	defer os.RemoveAll(dir)
	if err := fillWorkFolder(dir); err != nil {
		return err
	}
	tests := exec.Command(os.Args[0], os.Args[1:]...)
	tests.Env = append(os.Environ(), "MCPGEN_HOSTS_WORK="+dir)
	tests.Stdout, tests.Stderr = os.Stdout, os.Stderr
	tests.SysProcAttr = &syscall.SysProcAttr{
		Cloneflags:  syscall.CLONE_NEWUSER | syscall.CLONE_NEWNET | syscall.CLONE_NEWNS | syscall.CLONE_NEWPID,
		UidMappings: []syscall.SysProcIDMap{{HostID: os.Getuid(), Size: 1}},
		GidMappings: []syscall.SysProcIDMap{{HostID: os.Getgid(), Size: 1}},
	}
	if err := tests.Start(); err != nil {
		return noNamespaces(err)
	}
	return tests.Wait()
}

func noNamespaces(err error) error {
	return fmt.Errorf("cannot isolate the hosts: %w\nThese tests need unprivileged user namespaces; see CONTRIBUTING.md", err)
}

// fillWorkFolder builds the programs, which may need the network, and puts the libraries' scripts beside their packages.
func fillWorkFolder(dir string) error {
	bin := filepath.Join(dir, "bin")
	build := exec.Command("go", "build", "-o", bin+"/", "./shop", "github.com/mcpgen/mcpgen/cmd/mcpgen")
	if output, err := build.CombinedOutput(); err != nil {
		return fmt.Errorf("%w\n%s", err, output)
	}
	node, err := exec.LookPath("node")
	return errors.Join(err,
		os.Symlink(node, filepath.Join(bin, "node")),
		os.Symlink(filepath.Join(installed, "node_modules"), filepath.Join(dir, "node_modules")),
		os.CopyFS(dir, os.DirFS("../../../.ci/hosts/libraries")),
	)
}

// machineSettings are the folders in which the hosts look for settings that apply to every user.
var machineSettings = []string{"/etc/claude-code", "/etc/codex", "/etc/gemini-cli", "/etc/opencode"}

func setUpNamespaces() error {
	interfaces, err := net.Interfaces()
	if err != nil {
		return err
	}
	for _, i := range interfaces {
		if i.Flags&net.FlagUp != 0 { // in a new namespace even loopback is down
			return errors.New("this process has a network; unset MCPGEN_HOSTS_WORK")
		}
	}
	if err := errors.Join(startLoopback(), unix.Mount("proc", "/proc", "proc", 0, "")); err != nil {
		return noNamespaces(err)
	}
	for _, dir := range machineSettings {
		if err := unix.Mount("empty", dir, "tmpfs", unix.MS_RDONLY, ""); err != nil && !errors.Is(err, fs.ErrNotExist) {
			return noNamespaces(err)
		}
	}
	return nil
}

func startLoopback() error {
	socket, err := unix.Socket(unix.AF_INET, unix.SOCK_DGRAM, 0)
	if err != nil {
		return err
	}
	defer unix.Close(socket)
	request, err := unix.NewIfreq("lo")
	if err != nil {
		return err
	}
	request.SetUint16(unix.IFF_UP)
	return unix.IoctlIfreq(socket, unix.SIOCSIFFLAGS, request)
}
