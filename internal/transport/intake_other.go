//go:build !linux

package transport

import "net"

// ignoreNewcomers has no way to do so here: a connection that is made at the
// instant of closing is reset.
func ignoreNewcomers(*net.TCPListener) {}
