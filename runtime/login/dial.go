package login

import (
	"context"
	"errors"
	"net"
	"net/netip"
	"slices"
)

// publicDialer connects only to addresses on the public internet. It dials the
// very address that it has checked, so a name cannot change its meaning in between.
type publicDialer struct {
	lookup func(ctx context.Context, network, host string) ([]netip.Addr, error)
	dial   func(ctx context.Context, network, address string) (net.Conn, error)
}

func (d *publicDialer) DialContext(ctx context.Context, network, hostPort string) (net.Conn, error) {
	ctx, cancel := context.WithTimeout(ctx, documentTimeout) // net/http lets a dial outlive its request.
	defer cancel()
	host, port, err := net.SplitHostPort(hostPort)
	if err != nil {
		return nil, err
	}
	addresses, err := d.lookup(ctx, "ip", host)
	if err != nil {
		return nil, err
	}
	err = errors.New("the host has no public address")
	for _, address := range addresses {
		if address = address.Unmap(); isPublic(address) {
			var conn net.Conn
			if conn, err = d.dial(ctx, network, net.JoinHostPort(address.String(), port)); err == nil {
				return conn, nil
			}
		}
	}
	return nil, err
}

// globalIPv6 is the only part of IPv6 that is given out. The rest includes the
// forms that carry an IPv4 address, such as NAT64's.
var globalIPv6 = netip.MustParsePrefix("2000::/3")

// specialNetworks are those that are not public, although package netip does not call them private.
var specialNetworks = []netip.Prefix{
	netip.MustParsePrefix("0.0.0.0/8"),
	netip.MustParsePrefix("100.64.0.0/10"),    // shared by carriers, clouds and VPNs
	netip.MustParsePrefix("168.63.129.16/32"), // Azure's platform services
	netip.MustParsePrefix("192.0.0.0/24"),     // protocol assignments
	netip.MustParsePrefix("192.0.2.0/24"),     // documentation
	netip.MustParsePrefix("192.88.99.0/24"),   // 6to4 relays
	netip.MustParsePrefix("198.18.0.0/15"),    // benchmarking
	netip.MustParsePrefix("198.51.100.0/24"),  // documentation
	netip.MustParsePrefix("203.0.113.0/24"),   // documentation
	netip.MustParsePrefix("240.0.0.0/4"),      // reserved
	netip.MustParsePrefix("2001::/23"),        // protocol assignments, with Teredo
	netip.MustParsePrefix("2001:db8::/32"),    // documentation
	netip.MustParsePrefix("2002::/16"),        // 6to4
	netip.MustParsePrefix("3fff::/20"),        // documentation
}

func isPublic(address netip.Addr) bool {
	return address.IsGlobalUnicast() && !address.IsPrivate() && (address.Is4() || globalIPv6.Contains(address)) &&
		!slices.ContainsFunc(specialNetworks, func(network netip.Prefix) bool { return network.Contains(address) })
}
