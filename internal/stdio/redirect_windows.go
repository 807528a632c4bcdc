package stdio

import (
	"os"

	"golang.org/x/sys/windows"
)

// divert points std at to, and returns where it led before. It changes the
// file in place, since loggers hold copies of the pointer.
func divert(std, to *os.File) (*os.File, error) {
	handle := uint32(windows.STD_OUTPUT_HANDLE)
	if std == os.Stdin {
		handle = windows.STD_INPUT_HANDLE
	}
	original := *std
	*std = *to
	return &original, os.NewSyscallError("SetStdHandle", windows.SetStdHandle(handle, windows.Handle(to.Fd())))
}
