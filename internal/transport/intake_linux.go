package transport

import (
	"net"

	"golang.org/x/sys/unix"
)

// ignoreNewcomers keeps the listener's queue from growing, since closing resets
// what is in it. A client whose SYN is dropped sends it again a second later,
// and is then refused.
func ignoreNewcomers(listener *net.TCPListener) {
	const flagsOffset, syn = 13, 0x02 // in a TCP header
	dropSYN := []unix.SockFilter{
		{Code: unix.BPF_LD | unix.BPF_B | unix.BPF_ABS, K: flagsOffset},
		{Code: unix.BPF_JMP | unix.BPF_JSET | unix.BPF_K, K: syn, Jf: 1},
		{Code: unix.BPF_RET | unix.BPF_K, K: 0},
		{Code: unix.BPF_RET | unix.BPF_K, K: ^uint32(0)},
	}
	// If this fails, the listener closes as on other systems.
	if raw, err := listener.SyscallConn(); err == nil {
		_ = raw.Control(func(fd uintptr) {
			_ = unix.SetsockoptSockFprog(int(fd), unix.SOL_SOCKET, unix.SO_ATTACH_FILTER, &unix.SockFprog{Len: uint16(len(dropSYN)), Filter: &dropSYN[0]})
		})
	}
}
