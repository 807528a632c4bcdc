package signin

import (
	"context"
	"errors"
	"fmt"
	"net"
	"net/http"
	"net/url"
	"time"

	"github.com/modelcontextprotocol/go-sdk/auth"
	"github.com/modelcontextprotocol/go-sdk/oauthex"
)

const browserTimeout = 10 * time.Minute

// callback is where the browser returns to after a sign-in.
type callback struct {
	url      string
	listener net.Listener
}

func listen(port int) (*callback, error) {
	listener, err := net.Listen("tcp", fmt.Sprintf("127.0.0.1:%d", port))
	if err != nil {
		return nil, err
	}
	return &callback{url: "http://" + listener.Addr().String() + "/callback", listener: listener}, nil
}

func (c *callback) close() { _ = c.listener.Close() } // After await it is closed already.

// await calls open, and waits for the response that has this state. Any other request is ignored,
// so that another program or web page cannot end the sign-in.
func (c *callback) await(ctx context.Context, state string, issuer oauthex.AuthServerMeta, open func()) (*auth.AuthorizationResult, error) {
	responses := make(chan url.Values, 1)
	server := &http.Server{ReadHeaderTimeout: requestTimeout, Handler: http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.URL.Query().Get("state") != state {
			http.Error(w, "This is not the sign-in that mcpgen is waiting for.", http.StatusBadRequest)
			return
		}
		fmt.Fprintln(w, "You can close this page, and go back to the terminal.")
		select {
		case responses <- r.URL.Query():
		default:
		}
	})}
	go func() { _ = server.Serve(c.listener) }() // It ends with an error when it is shut down.
	defer func() {
		ctx, cancel := context.WithTimeout(ctx, time.Second) // Browsers open spare connections, which it would wait for.
		defer cancel()
		_ = server.Shutdown(ctx)
	}()
	open()

	select {
	case <-ctx.Done():
		return nil, ctx.Err()
	case <-time.After(browserTimeout):
		return nil, errors.New("the browser did not come back within ten minutes")
	case response := <-responses:
		// The SDK refuses a response that may be from another issuer, whose error must not be shown.
		isFromIssuer := response.Get("iss") == issuer.Issuer || !response.Has("iss") && !issuer.AuthorizationResponseIssParameterSupported
		if response.Has("error") && isFromIssuer {
			return nil, fmt.Errorf("the issuer answered %.40q: %.300q", response.Get("error"), response.Get("error_description"))
		}
		return &auth.AuthorizationResult{Code: response.Get("code"), State: state, Iss: response.Get("iss")}, nil
	}
}
