package fairness

import (
	"cmp"
	"syscall"
)

// likeEthernet gives a socket small segments. With those of loopback, the kernel
// would take megabytes of unread replies off the server's hands.
func likeEthernet(_, _ string, conn syscall.RawConn) error {
	var err error
	controlErr := conn.Control(func(fd uintptr) { err = syscall.SetsockoptInt(int(fd), syscall.IPPROTO_TCP, syscall.TCP_MAXSEG, 1460) })
	return cmp.Or(controlErr, err)
}
