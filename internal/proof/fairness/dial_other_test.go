//go:build !linux

package fairness

import "syscall"

func likeEthernet(_, _ string, _ syscall.RawConn) error { return nil }
