package login

import (
	"cmp"
	"context"
	"encoding/base64"
	"errors"
	"fmt"
	"maps"
	"net/url"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/zitadel/oidc/v3/pkg/client"
	"github.com/zitadel/oidc/v3/pkg/client/rp"
	"github.com/zitadel/oidc/v3/pkg/oidc"
	"golang.org/x/oauth2"
)

// OIDC is any OpenID Connect provider, such as Okta, Auth0, Keycloak or Cognito.
// The issuer must equal the "iss" claim of its ID tokens exactly.
func OIDC(issuer, clientID, secret string, scopes ...string) Provider {
	issuer = strings.TrimSpace(issuer)
	name := issuer
	if u, err := url.Parse(issuer); err == nil {
		name = u.Host
	}
	return openIDProvider(name, issuer, clientID, secret, scopes, func(p *provider, o *openID) {
		if o.hasOfflineAccess { // OpenID Connect grants it only together with this prompt.
			p.params = append(p.params, oauth2.SetAuthURLParam("prompt", "consent"))
		}
	})
}

// Google signs users in with Google. Use it with [Domain].
func Google(clientID, secret string, scopes ...string) Provider {
	return openIDProvider("Google", "https://accounts.google.com", clientID, secret, scopes, func(p *provider, _ *openID) {
		// Without the prompt, Google gives a refresh token only at a user's very first sign-in.
		p.params = append(p.params, oauth2.AccessTypeOffline, oauth2.SetAuthURLParam("prompt", "consent"))
	})
}

var tenantID = regexp.MustCompile(`^[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}$`)

// Entra signs users in with the Microsoft Entra tenant that has this ID. Use it with [Tenant] or [Group].
func Entra(tenant, clientID, secret string, scopes ...string) Provider {
	tenant = strings.ToLower(strings.TrimSpace(tenant))
	p := openIDProvider("Microsoft", "https://login.microsoftonline.com/"+tenant+"/v2.0", clientID, secret, scopes, func(_ *provider, o *openID) {
		o.userInfoURL = "" // It adds nothing to the ID token, and refuses tokens for any API but Graph.
	})
	if !tenantID.MatchString(tenant) {
		p.setUp = func(context.Context, *provider) error {
			return fmt.Errorf(`the tenant for Entra must be the GUID shown as "Directory (tenant) ID"; got %q`, tenant)
		}
	}
	return p
}

// openID identifies users by OpenID Connect.
type openID struct {
	provider         *provider
	verifier         rp.IDTokenVerifier
	userInfoURL      string
	hasOfflineAccess bool
}

// clockSkew is how far a provider's clock may be from ours.
const clockSkew = time.Minute

var algorithms = []string{"RS256", "RS384", "RS512", "PS256", "PS384", "PS512", "ES256", "ES384", "ES512", "EdDSA"}

func openIDProvider(name, issuer, clientID, secret string, scopes []string, adjust func(*provider, *openID)) Provider {
	setUp := func(ctx context.Context, p *provider) error {
		if !isSecureURL(issuer) {
			return fmt.Errorf("the Provider's issuer must be an https URL, or an http one on localhost; got %q", issuer)
		}
		found, err := client.Discover(ctx, issuer, p.client)
		if errors.Is(err, oidc.ErrIssuerInvalid) {
			return fmt.Errorf(`the provider does not call itself %s; copy "issuer" from its /.well-known/openid-configuration, with any final slash`, issuer)
		} else if err != nil {
			return fmt.Errorf("discovering the endpoints of %s: %w", issuer, err)
		}
		for _, endpoint := range []string{found.AuthorizationEndpoint, found.TokenEndpoint, found.JwksURI, cmp.Or(found.UserinfoEndpoint, issuer)} {
			if !isSecureURL(endpoint) {
				return fmt.Errorf("%s has the endpoint %q, which is not an https URL", issuer, endpoint)
			}
		}
		p.oauth.Endpoint = oauth2.Endpoint{AuthURL: found.AuthorizationEndpoint, TokenURL: found.TokenEndpoint, AuthStyle: oauth2.AuthStyleInParams}
		methods := found.TokenEndpointAuthMethodsSupported
		if p.oauth.ClientSecret != "" && (len(methods) == 0 || slices.Contains(methods, oidc.AuthMethodBasic)) {
			p.oauth.Endpoint.AuthStyle = oauth2.AuthStyleInHeader
		}
		o := &openID{
			provider:         p,
			userInfoURL:      found.UserinfoEndpoint,
			hasOfflineAccess: slices.Contains(found.ScopesSupported, oidc.ScopeOfflineAccess),
			verifier: *rp.NewIDTokenVerifier(issuer, p.oauth.ClientID, rp.NewRemoteKeySet(p.client, found.JwksURI),
				rp.WithIssuedAtOffset(clockSkew), rp.WithExpirationLeeway(clockSkew), rp.WithSupportedSigningAlgorithms(algorithms...)),
		}
		if o.hasOfflineAccess {
			p.oauth.Scopes = append(p.oauth.Scopes, oidc.ScopeOfflineAccess)
		}
		p.identify, p.usesIDTokens = o.identify, true
		adjust(p, o)
		return nil
	}
	scopes = append([]string{oidc.ScopeOpenID, oidc.ScopeEmail, oidc.ScopeProfile}, scopes...)
	return Provider{name: name, issuer: issuer, clientID: clientID, secret: secret, scopes: scopes, setUp: setUp}
}

// identify joins the ID token and the user info, because providers differ in which of them
// has a claim. It uses nothing that was said earlier, so a claim that is withdrawn is gone.
func (o *openID) identify(ctx context.Context, token *oauth2.Token, nonce string) (User, error) {
	var fromToken map[string]any
	if idToken, _ := token.Extra("id_token").(string); idToken != "" || nonce != "" {
		var err error
		if fromToken, err = o.verifyIDToken(ctx, idToken, nonce); err != nil {
			return User{}, fmt.Errorf("the provider's ID token is not valid: %w", err)
		}
	}
	var claims map[string]any
	if o.userInfoURL != "" {
		err := o.provider.get(ctx, token, o.userInfoURL, &claims)
		isForOtherAPI := errors.Is(err, errSignedOut) && fromToken != nil // The provider has only just issued it.
		if err != nil && !isForOtherAPI {
			return User{}, err
		}
	}
	switch {
	case claims == nil:
		claims = fromToken
	case fromToken != nil && textOf(claims["sub"]) != textOf(fromToken["sub"]):
		return User{}, errors.New("the provider's ID token and user info are of different users")
	default:
		maps.Copy(claims, fromToken)
	}
	if textOf(claims["sub"]) == "" {
		return User{}, fmt.Errorf("%w: it does not say who the user is", errSignedOut)
	}
	return userOf(claims), nil
}

func (o *openID) verifyIDToken(ctx context.Context, idToken, nonce string) (claims map[string]any, err error) {
	verifier := o.verifier
	verifier.Nonce = nil // After a refresh, it may be absent or that of the sign-in.
	if nonce != "" {
		verifier.Nonce = func(context.Context) string { return nonce }
	}
	if _, err := rp.VerifyIDToken[*oidc.TokenClaims](ctx, idToken, &verifier); err != nil {
		return nil, err
	}
	payload, _ := base64.RawURLEncoding.DecodeString(strings.Split(idToken, ".")[1]) // It has been verified.
	return claims, decodeJSON(payload, &claims)
}

func userOf(claims map[string]any) User {
	user := User{ID: textOf(claims["sub"]), Name: textOf(claims["name"]), Domain: textOf(claims["hd"]), Tenant: textOf(claims["tid"]), Claims: claims}
	if verified := claims["email_verified"]; verified == true || verified == "true" { // Cognito sends a string.
		user.Email = textOf(claims["email"])
	}
	switch groups := claims["groups"].(type) {
	case string:
		user.Groups = []string{groups}
	case []any:
		for _, group := range groups {
			user.Groups = append(user.Groups, textOf(group))
		}
	}
	return user
}

func textOf(claim any) string {
	text, _ := claim.(string)
	return text
}
