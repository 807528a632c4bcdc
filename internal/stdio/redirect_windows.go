package stdio

import (
	"os"

	"golang.org/x/sys/windows"
)

// redirect makes std refer to the file to, and returns the original file. It
// changes *std in place, because loggers hold copies of the pointer.
func redirect(std, to *os.File) (*os.File, error) {
	handle := uint32(windows.STD_OUTPUT_HANDLE)
	if std == os.Stdin {
		handle = windows.STD_INPUT_HANDLE
	}
	original := *std
	*std = *to
	return &original, os.NewSyscallError("SetStdHandle", windows.SetStdHandle(handle, windows.Handle(to.Fd())))
}
