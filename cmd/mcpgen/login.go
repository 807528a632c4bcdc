package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"runtime"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/mcpgen/mcpgen/cmd/mcpgen/internal/display"
	"github.com/mcpgen/mcpgen/cmd/mcpgen/internal/target"
	"github.com/mcpgen/mcpgen/internal/signin"
)

const secretVariable = "MCPGEN_CLIENT_SECRET"

func newLogin() *cobra.Command {
	var (
		req       signin.Request
		scopes    []string
		noBrowser bool
	)
	cmd := &cobra.Command{
		Use:   "login URL",
		Short: "Sign in to a server",
		Long: "Login signs in to a server that uses OAuth, in your browser. The other commands\n" +
			"then send its tokens to that URL, and refresh them. Only you can read them.",
		RunE: func(cmd *cobra.Command, args []string) error {
			server, err := loginOf(cmd, args)
			if err != nil {
				return err
			}
			probing, cancel := context.WithTimeout(cmd.Context(), time.Minute)
			defer cancel()
			if req.Challenge, err = (&target.Target{Name: args[0]}).Challenge(probing); err != nil {
				return fmt.Errorf("cannot connect: %w", err)
			}
			req.Scopes, req.Client.Secret = strings.Fields(strings.Join(scopes, " ")), strings.TrimSpace(os.Getenv(secretVariable))
			wasOpened := false
			req.Open = func(url string) {
				cmd.PrintErrf("To sign in, open this page in a browser on this machine:\n\n%s\n\n", display.Text(url))
				if wasOpened = true; !noBrowser {
					openBrowser(url)
				}
			}
			granted, err := server.Login(cmd.Context(), req)
			switch {
			case errors.Is(err, signin.ErrNeedsClient):
				return fmt.Errorf("%w; register one with the redirect URI http://127.0.0.1:PORT/callback, and pass --client-id and --port", signin.ErrNeedsClient)
			case err != nil && !wasOpened && !strings.Contains(req.Challenge, "resource_metadata"):
				return fmt.Errorf("the server does not seem to use OAuth; if it takes an API key, pass that with --header (%w)", err)
			case err != nil:
				return failure{fmt.Errorf("cannot sign in: %w", err)}
			case granted != "":
				granted = ", with the scopes: " + display.Line(granted)
			}
			_, err = fmt.Fprintf(cmd.OutOrStdout(), "Signed in%s\n", granted)
			return err
		},
	}
	cmd.Flags().StringArrayVar(&scopes, "scope", nil, "also ask for these `scopes`, and keep those of the present sign-in")
	cmd.Flags().StringVar(&req.Client.ID, "client-id", "", "use this registered `ID` or metadata document; any secret is read from "+secretVariable)
	cmd.Flags().IntVar(&req.Client.Port, "port", 0, "have the browser return to this `port` of 127.0.0.1, and not to a free one")
	cmd.Flags().BoolVar(&noBrowser, "no-browser", false, "only print the address of the page")
	return cmd
}

func newLogout() *cobra.Command {
	return &cobra.Command{
		Use:   "logout URL",
		Short: "Sign out of a server",
		Long:  "Logout deletes the tokens that login stored for a URL, and has their issuer revoke them.",
		RunE: func(cmd *cobra.Command, args []string) error {
			server, err := loginOf(cmd, args)
			if err != nil {
				return err
			}
			outcome := "Signed out"
			switch err := server.Logout(cmd.Context()); {
			case errors.Is(err, signin.ErrSignedOut):
				outcome = "You were not signed in at that URL"
			case errors.Is(err, signin.ErrNotRevoked):
				cmd.PrintErrln("mcpgen: warning:", display.Line(err.Error()))
			case err != nil:
				return err
			}
			_, err = fmt.Fprintln(cmd.OutOrStdout(), outcome)
			return err
		},
	}
}

func loginOf(cmd *cobra.Command, args []string) (*signin.Server, error) {
	if len(args) != 1 {
		return nil, usageError(cmd, errors.New("name the URL of one server"))
	}
	return signin.Find(args[0])
}

// openBrowser may fail without harm, since the URL has been printed.
func openBrowser(url string) {
	opener := exec.Command("xdg-open", url)
	switch runtime.GOOS {
	case "darwin":
		opener = exec.Command("open", url)
	case "windows":
		opener = exec.Command("rundll32", "url.dll,FileProtocolHandler", url)
	}
	go func() { _ = opener.Run() }()
}
