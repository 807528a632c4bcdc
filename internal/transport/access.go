package transport

import (
	"errors"
	"fmt"
	"net"
	"net/http"
	"net/netip"
	"net/url"
	"slices"
	"strings"
)

const remedies = "use runtime.WithBearerAuth, put authentication before the server's Handler, or serve anyone with runtime.WithAnonymousAccess()"

// isForwarded looks for the headers by which proxies and tunnels show themselves.
func isForwarded(h http.Header) bool {
	for name := range h {
		switch name {
		case "Forwarded", "Via", "X-Real-Ip", "Cf-Connecting-Ip", "True-Client-Ip":
			return true
		}
		if strings.HasPrefix(name, "X-Forwarded-") {
			return true
		}
	}
	return false
}

// checkAccess says why a request must not be served, if it must not.
func (s *Server) checkAccess(r *http.Request, from Sender) error {
	if !s.Anonymous && s.Verify == nil && from.Token == nil {
		// No MCP client speaks HTTP/1.0, but nginx before 1.29.7 does unless it is told otherwise.
		if isForwarded(r.Header) || !r.ProtoAtLeast(1, 1) || !isLocalPeer(r, from) {
			return errors.New("this server has no authentication, so it refuses remote and forwarded requests" + s.advice(remedies))
		}
	}

	// DNS rebinding lets a web page reach a private server under the page's own
	// name. On a network address the server cannot know its names unless told,
	// so there it trusts any name except from a browser.
	origin := header(r.Header, "Origin")
	host := hostname(r.Host)
	if !isLoopback(host) && !s.allowsHost(r.Host) {
		_, notIP := netip.ParseAddr(host)
		if len(s.AllowedHosts) > 0 || !arrivedOverNetwork(r) || origin != "" && notIP != nil && !s.allowsOrigin(origin) {
			return fmt.Errorf("the Host %.80q is not allowed%s", r.Host, s.advice("if it is this server's name, add it with runtime.WithAllowedHosts"))
		}
	}

	// Unlike http.CrossOriginProtection this covers GET, which opens streams.
	if origin == "" {
		if site := header(r.Header, "Sec-Fetch-Site"); site == "cross-site" || site == "same-site" {
			return errors.New("requests from other web pages are not allowed")
		}
		return nil
	}
	if s.allowsOrigin(origin) {
		return nil
	}
	if u, err := url.Parse(origin); err != nil || u.Host == "" || !strings.EqualFold(u.Host, r.Host) && !s.listsHost(u.Host) {
		return fmt.Errorf("the Origin %.80q is not allowed%s", origin, s.advice("if the page is yours, add it with runtime.WithAllowedOrigins"))
	}
	return nil
}

// advice returns the end of a refusal, which names the options that would lift it.
func (s *Server) advice(options string) string {
	if s.FixedAccess {
		return ""
	}
	return "; " + options
}

func (s *Server) allowsHost(host string) bool {
	return s.listsHost(host) || s.listsHost(hostname(host))
}

func (s *Server) listsHost(host string) bool {
	return slices.ContainsFunc(s.AllowedHosts, func(allowed string) bool { return strings.EqualFold(allowed, host) })
}

func hostname(hostport string) string {
	return strings.TrimSuffix((&url.URL{Host: strings.ToLower(hostport)}).Hostname(), ".")
}

func isLoopback(host string) bool {
	if host == "localhost" || strings.HasSuffix(host, ".localhost") {
		return true
	}
	ip, err := netip.ParseAddr(host)
	return err == nil && (ip.IsLoopback() || ip.IsUnspecified())
}

func isLocalPeer(r *http.Request, from Sender) bool {
	if from.Address.IsLoopback() {
		return true
	}
	_, isUnix := r.Context().Value(http.LocalAddrContextKey).(*net.UnixAddr)
	return isUnix
}

func arrivedOverNetwork(r *http.Request) bool {
	local, ok := r.Context().Value(http.LocalAddrContextKey).(*net.TCPAddr)
	return ok && !local.IP.IsLoopback()
}
