package login

import (
	"context"
	"database/sql"
	"errors"
	"time"
)

// sqlStore's statements mean the same in SQLite and PostgreSQL. Their parameters appear
// in order, since some SQLite drivers number them by position.
type sqlStore struct{ db *sql.DB }

var schema = []string{
	`CREATE TABLE mcp_login_grants (
		id      TEXT PRIMARY KEY,
		owner   TEXT NOT NULL,
		version BIGINT NOT NULL,
		expires BIGINT NOT NULL,
		data    TEXT NOT NULL
	)`,
	`CREATE INDEX mcp_login_grants_owner ON mcp_login_grants (owner)`,
	`CREATE INDEX mcp_login_grants_expires ON mcp_login_grants (expires)`,
}

// openSQLStore creates the table only if it is missing, so that later runs need no right to create one.
func openSQLStore(ctx context.Context, db *sql.DB) (store, error) {
	s := sqlStore{db}
	if s.failsWhenBusy(ctx) {
		return nil, errors.New(`SQLite has no busy timeout, so requests that overlap would fail; for modernc.org/sqlite, open "FILE?_pragma=busy_timeout(10000)"`)
	}
	if s.hasTable(ctx) {
		return s, nil
	}
	if err := s.createTable(ctx); err != nil && !s.hasTable(ctx) { // Another replica may have been quicker.
		return nil, err
	}
	return s, nil
}

// failsWhenBusy reports whether this is SQLite with several connections, which do not wait for each other.
func (s sqlStore) failsWhenBusy(ctx context.Context) bool {
	var milliseconds int
	isSQLite := s.db.QueryRowContext(ctx, `PRAGMA busy_timeout`).Scan(&milliseconds) == nil
	return isSQLite && milliseconds == 0 && s.db.Stats().MaxOpenConnections != 1
}

func (s sqlStore) hasTable(ctx context.Context) bool {
	_, err := s.get(ctx, "")
	return errors.Is(err, errEnded)
}

func (s sqlStore) createTable(ctx context.Context) error {
	tx, err := s.db.BeginTx(ctx, nil)
	if err != nil {
		return err
	}
	defer tx.Rollback()
	for _, statement := range schema {
		if _, err := tx.ExecContext(ctx, statement); err != nil {
			return err
		}
	}
	return tx.Commit()
}

func (s sqlStore) insert(ctx context.Context, r record) error {
	if _, err := s.db.ExecContext(ctx, `DELETE FROM mcp_login_grants WHERE expires <= $1`, time.Now().UnixMilli()); err != nil {
		return err
	}
	_, err := s.db.ExecContext(ctx, `
		DELETE FROM mcp_login_grants WHERE owner = $1 AND id NOT IN (
			SELECT id FROM mcp_login_grants WHERE owner = $2 ORDER BY expires DESC LIMIT $3
		)`, r.owner, r.owner, maxGrantsPerUser-1)
	if err != nil {
		return err
	}
	_, err = s.db.ExecContext(ctx, `INSERT INTO mcp_login_grants (id, owner, version, expires, data) VALUES ($1, $2, $3, $4, $5)`,
		r.id, r.owner, r.version, r.expires.UnixMilli(), r.data)
	return err
}

func (s sqlStore) get(ctx context.Context, id string) (record, error) {
	r := record{id: id}
	var expires int64
	err := s.db.QueryRowContext(ctx, `SELECT owner, version, expires, data FROM mcp_login_grants WHERE id = $1 AND expires > $2`,
		id, time.Now().UnixMilli()).Scan(&r.owner, &r.version, &expires, &r.data)
	if errors.Is(err, sql.ErrNoRows) {
		return record{}, errEnded
	}
	r.expires = time.UnixMilli(expires)
	return r, err
}

func (s sqlStore) replace(ctx context.Context, r record) (bool, error) {
	result, err := s.db.ExecContext(ctx, `UPDATE mcp_login_grants SET version = $1, expires = $2, data = $3 WHERE id = $4 AND version = $5`,
		r.version, r.expires.UnixMilli(), r.data, r.id, r.version-1)
	if err != nil {
		return false, err
	}
	rows, err := result.RowsAffected()
	return rows == 1, err
}

func (s sqlStore) remove(ctx context.Context, id string) error {
	_, err := s.db.ExecContext(ctx, `DELETE FROM mcp_login_grants WHERE id = $1`, id)
	return err
}
