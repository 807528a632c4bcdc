package main

import (
	"context"
	"database/sql"
	"errors"
	"regexp"
	"strings"
	"time"

	"github.com/jackc/pgx/v5/pgxpool"

	"github.com/mcpgen/mcpgen/runtime"
)

// Store keeps a team's projects, tasks, comments and tracked time. Every call
// acts as the caller, within the caller's team. Weeks run from Monday to Sunday.
//
//mcp:server tasks
//mcp:docs reference.md
//mcp:client tasksclient
//mcp:skill skills/plan-the-week scope=tasks:read
type Store struct {
	reads, writes *sql.DB
	taskPool      *pgxpool.Pool // nil on SQLite
	local         member        // the identity of the user on stdio
	now           func() time.Time
}

// notAFile matches other ways to name a database, which must not become a file's name.
var notAFile = regexp.MustCompile(`(?i)://|^postgres(ql)?:|(^|\s)(host|dbname|password)\s*=`)

// Open returns the store in a SQLite file or at a PostgreSQL URL, whose tables it
// creates or brings up to date.
func Open(ctx context.Context, db string) (*Store, error) {
	scheme, rest, isURL := strings.Cut(strings.TrimSpace(db), "://")
	switch scheme = strings.ToLower(scheme); {
	case isURL && (scheme == "postgres" || scheme == "postgresql"):
		return openPostgres(ctx, "postgres://"+rest)
	case notAFile.MatchString(db):
		return nil, errors.New("--db takes a file, or a URL that begins with postgres://")
	default:
		return openSQLite(ctx, db)
	}
}

// Close closes the database.
func (s *Store) Close() error {
	if s.taskPool != nil {
		s.taskPool.Close()
	}
	return errors.Join(s.reads.Close(), s.writes.Close())
}

func (s *Store) today() runtime.Date { return runtime.DateOf(s.now()) }

// querier is a database or a transaction.
type querier interface {
	QueryContext(ctx context.Context, query string, args ...any) (*sql.Rows, error)
	QueryRowContext(ctx context.Context, query string, args ...any) *sql.Row
}

// row is a *sql.Row or the current one of *sql.Rows.
type row interface{ Scan(columns ...any) error }

// transact runs work in a transaction, and commits unless it fails. Success means it is on disk.
func transact[T any](ctx context.Context, db *sql.DB, work func(*sql.Tx) (T, error)) (result T, err error) {
	tx, err := db.BeginTx(ctx, nil)
	if err != nil {
		return result, err
	}
	defer tx.Rollback()
	if result, err = work(tx); err != nil {
		return result, err
	}
	return result, tx.Commit()
}

// selectAll returns each row of a query, as scan reads it.
func selectAll[T any](ctx context.Context, db querier, scan func(row) (T, error), query string, args ...any) ([]T, error) {
	rows, err := db.QueryContext(ctx, query, args...)
	if err != nil {
		return nil, err
	}
	defer rows.Close()
	var all []T
	for rows.Next() {
		one, err := scan(rows)
		if err != nil {
			return nil, err
		}
		all = append(all, one)
	}
	return all, rows.Err()
}

// ifNoRows replaces sql.ErrNoRows with an error that says what was not found.
func ifNoRows(err, meaning error) error {
	if errors.Is(err, sql.ErrNoRows) {
		return meaning
	}
	return err
}

// unixTime scans a column of Unix seconds into t, and leaves t alone on NULL.
type unixTime struct{ t *time.Time }

func (u unixTime) Scan(column any) error {
	var seconds sql.NullInt64
	err := seconds.Scan(column)
	if seconds.Valid {
		*u.t = time.Unix(seconds.Int64, 0).UTC()
	}
	return err
}
