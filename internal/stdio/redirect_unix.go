//go:build unix

package stdio

import (
	"os"

	"golang.org/x/sys/unix"
)

// redirect makes the descriptor of std refer to the file to, and returns the
// original file. Changing the descriptor also redirects C code and child processes.
func redirect(std, to *os.File) (*os.File, error) {
	fd, err := unix.FcntlInt(std.Fd(), unix.F_DUPFD_CLOEXEC, 3)
	if err != nil {
		return nil, os.NewSyscallError("fcntl", err)
	}
	return os.NewFile(uintptr(fd), std.Name()), os.NewSyscallError("dup2", unix.Dup2(int(to.Fd()), int(std.Fd())))
}
