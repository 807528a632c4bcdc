package signin

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"net/http"
	"net/url"
	"os"
	"strings"

	"golang.org/x/oauth2"
)

// ErrNotRevoked is wrapped by the error of a Logout that has deleted the tokens, but could not have them revoked.
var ErrNotRevoked = errors.New("the tokens are deleted here, but stay valid until they expire")

// Logout deletes the sign-in, and asks its issuer to revoke it. It returns [ErrSignedOut] if there is none.
func (s *Server) Logout(ctx context.Context) error {
	if _, err := os.Stat(s.file); errors.Is(err, fs.ErrNotExist) {
		return ErrSignedOut
	}
	unlock, err := s.lock()
	if err != nil {
		return err
	}
	defer unlock()
	r, err := s.read()
	if err := os.Remove(s.file); err != nil {
		return err
	}
	if err == nil && r.Token != nil {
		err = s.revoke(ctx, r)
	}
	if err != nil {
		return fmt.Errorf("%w: %w", ErrNotRevoked, err)
	}
	return nil
}

// revoke follows RFC 7009, by which a refresh token takes its access tokens with it.
func (s *Server) revoke(ctx context.Context, r record) error {
	if r.RevocationURL == "" {
		return errors.New("the issuer offers no way to revoke them")
	}
	form := url.Values{"token": {cmp.Or(r.Token.RefreshToken, r.Token.AccessToken)}, "client_id": {r.ClientID}}
	isBasic := r.ClientSecret != "" && r.AuthStyle != oauth2.AuthStyleInParams
	if r.ClientSecret != "" && !isBasic {
		form.Set("client_secret", r.ClientSecret)
	}
	req, err := http.NewRequestWithContext(ctx, http.MethodPost, r.RevocationURL, strings.NewReader(form.Encode()))
	if err != nil {
		return err
	}
	req.Header.Set("Content-Type", "application/x-www-form-urlencoded")
	if isBasic {
		req.SetBasicAuth(url.QueryEscape(r.ClientID), url.QueryEscape(r.ClientSecret))
	}
	resp, err := s.tokenClient().Do(req)
	if err != nil {
		return err
	}
	defer resp.Body.Close()
	if resp.StatusCode != http.StatusOK {
		return fmt.Errorf("the issuer answered %d", resp.StatusCode)
	}
	return nil
}
