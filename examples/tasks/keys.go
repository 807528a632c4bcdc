package main

import (
	"cmp"
	"context"
	"crypto/rand"
	"crypto/sha256"
	"database/sql"
	"encoding/hex"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"
	"unicode"

	"github.com/mcpgen/mcpgen/runtime"
)

// knownScopes lists the scopes that the //mcp:scope directives use.
var knownScopes = []string{"tasks:read", "tasks:write"}

// apiKey is what the database stores about a key, besides its hash.
type apiKey struct {
	member
	id               string // the key's first characters, which are not secret
	scopes           string // separated by commas
	created, revoked time.Time
}

// newKey makes a key. Without a person's name, the key counts as a separate
// person, whose name is the key's id.
func newKey(team, person, scopes string) (key apiKey, secret string, err error) {
	key.id = "tk_" + strings.ToLower(rand.Text()[:10])
	if key.member, err = newMember(team, cmp.Or(person, key.id)); err != nil {
		return key, "", err
	}
	list := strings.FieldsFunc(strings.ToLower(scopes), func(r rune) bool { return r == ',' || unicode.IsSpace(r) })
	if len(list) == 0 || slices.ContainsFunc(list, func(scope string) bool { return !slices.Contains(knownScopes, scope) }) {
		return key, "", fmt.Errorf("--scopes takes one or more of %s; got %q", strings.Join(knownScopes, ","), scopes)
	}
	slices.Sort(list)
	key.scopes = strings.Join(slices.Compact(list), ",")
	return key, key.id + "_" + rand.Text(), nil
}

// hashOf needs no salt and need not be slow: unlike a password, a key has 128 random bits.
func hashOf(secret string) string {
	sum := sha256.Sum256([]byte(secret))
	return hex.EncodeToString(sum[:])
}

func (s *Store) addKey(ctx context.Context, key apiKey, secret string) error {
	_, err := s.writes.ExecContext(ctx, `INSERT INTO api_keys (id, hash, team, person, scopes, created_at) VALUES ($1, $2, $3, $4, $5, $6)`,
		key.id, hashOf(secret), key.team, key.person, key.scopes, s.now().Unix())
	return err
}

const keyColumns = `id, team, person, scopes, created_at, revoked_at`

func scanKey(r row) (k apiKey, err error) {
	err = r.Scan(&k.id, &k.team, &k.person, &k.scopes, unixTime{&k.created}, unixTime{&k.revoked})
	return k, err
}

func (s *Store) keys(ctx context.Context) ([]apiKey, error) {
	return selectAll(ctx, s.reads, scanKey, `SELECT `+keyColumns+` FROM api_keys ORDER BY team, person, created_at, id`)
}

// revokeKey revokes the key that is given by its id or in full.
func (s *Store) revokeKey(ctx context.Context, idOrSecret string) error {
	_, err := transact(ctx, s.writes, func(tx *sql.Tx) (apiKey, error) {
		return scanKey(tx.QueryRowContext(ctx, `
			UPDATE api_keys SET revoked_at = coalesce(revoked_at, $3) WHERE id = $1 OR hash = $2 RETURNING `+keyColumns,
			strings.ToLower(idOrSecret), hashOf(idOrSecret), s.now().Unix()))
	})
	return ifNoRows(err, errors.New("no key has that id; the keys command lists them"))
}

// stateKey returns the secret that signs a call's state while the user answers a
// question. The first process to ask creates it, so all replicas share one.
func (s *Store) stateKey(ctx context.Context) (key []byte, err error) {
	err = s.writes.QueryRowContext(ctx, `
		INSERT INTO secrets (name, value) VALUES ('state', $1)
		ON CONFLICT (name) DO UPDATE SET value = secrets.value RETURNING value`, rand.Text()+rand.Text()).Scan(&key)
	return key, err
}

// authenticate runs for every request, so a revoked key stops working at once.
func (s *Store) authenticate(ctx context.Context, secret string) (runtime.Caller, error) {
	key, err := scanKey(s.reads.QueryRowContext(ctx, `SELECT `+keyColumns+` FROM api_keys WHERE hash = $1 AND revoked_at IS NULL`, hashOf(secret)))
	if err != nil {
		return runtime.Caller{}, ifNoRows(err, runtime.ErrInvalidToken)
	}
	return runtime.Caller{ID: key.callerID(), Scopes: strings.Split(key.scopes, ",")}, nil
}
