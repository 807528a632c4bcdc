// Package stdio reserves the process's standard streams for the protocol.
package stdio

import "os"

// Take returns standard input and output as files that nothing else uses and
// that child processes do not inherit. For the rest of the process's life,
// standard input is empty and standard output goes to standard error.
func Take() (in, out *os.File, err error) {
	null, err := os.Open(os.DevNull)
	if err != nil {
		return nil, nil, err
	}
	if in, err = redirect(os.Stdin, null); err != nil {
		return nil, nil, err
	}
	out, err = redirect(os.Stdout, os.Stderr)
	return in, out, err
}
