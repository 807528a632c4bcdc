package transport

import (
	"net/http"
	"net/netip"
	"slices"
	"strings"
)

// Address returns the IP address of the caller. It is invalid on a Unix socket.
//
// Each proxy appends its own peer to X-Forwarded-For. So the header is read from its
// end, and only as far as the proxies are trusted: the caller can write anything before that.
func (s *Server) Address(r *http.Request) netip.Addr {
	peer, _ := netip.ParseAddrPort(r.RemoteAddr)
	address := peer.Addr().Unmap()
	if !s.trusts(address) {
		return address
	}
	hops := strings.Join(r.Header["X-Forwarded-For"], ",")
	for s.trusts(address) {
		comma := strings.LastIndexByte(hops, ',')
		hop, ok := parseHop(hops[comma+1:])
		if !ok {
			break
		}
		address, hops = hop, hops[:max(comma, 0)]
	}
	return address
}

func (s *Server) trusts(address netip.Addr) bool {
	return slices.ContainsFunc(s.TrustedProxies, func(network netip.Prefix) bool { return network.Contains(address.WithZone("")) })
}

// parseHop reads an address, to which some proxies add a port.
func parseHop(text string) (_ netip.Addr, ok bool) {
	text = strings.TrimSpace(text)
	if withPort, err := netip.ParseAddrPort(text); err == nil {
		return withPort.Addr().Unmap().WithZone(""), true
	}
	address, err := netip.ParseAddr(strings.Trim(text, "[]"))
	return address.Unmap().WithZone(""), err == nil
}
