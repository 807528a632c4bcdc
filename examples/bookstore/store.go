package main

import (
	"cmp"
	"context"
	"database/sql"
	_ "embed" // for the schema
	"errors"
	"fmt"
	"net/url"

	_ "modernc.org/sqlite" // the driver, in pure Go
)

// schemaVersion is the layout that schema.sql creates. A database stores its version in user_version.
const schemaVersion = 1

//go:embed schema.sql
var schema string

// Store answers questions about Paper Trail's books and orders, and places and
// cancels orders. Prices are in paise: 100 paise make a rupee.
//
//mcp:server paper-trail
//mcp:docs reference.md
type Store struct{ db *sql.DB }

// Open returns the store that is kept in file, or one in memory if file is "".
// A new store starts with a few books and orders.
func Open(ctx context.Context, file string) (*Store, error) {
	name := cmp.Or(file, ":memory:")
	// Transactions take the write lock at once, and wait for other processes to release it.
	db, err := sql.Open("sqlite", "file:"+url.PathEscape(name)+"?_txlock=immediate&_pragma=busy_timeout(10000)&_pragma=foreign_keys(1)")
	if err != nil {
		return nil, err
	}
	db.SetMaxOpenConns(1) // In memory, each connection would be a separate database.
	s := &Store{db}
	if err := s.transact(ctx, func(tx *sql.Tx) error { return prepare(ctx, tx) }); err != nil {
		db.Close()
		return nil, fmt.Errorf("opening %s: %w", name, err)
	}
	return s, nil
}

// Close closes the database.
func (s *Store) Close() error { return s.db.Close() }

// prepare fills an empty database, and refuses one that it does not understand.
func prepare(ctx context.Context, tx *sql.Tx) error {
	var version, tables int
	err := tx.QueryRowContext(ctx, `SELECT user_version, (SELECT count(*) FROM sqlite_schema) FROM pragma_user_version`).Scan(&version, &tables)
	switch {
	case err != nil || version == schemaVersion:
		return err
	case version != 0:
		return fmt.Errorf("its schema is version %d, and this program knows only version %d", version, schemaVersion)
	case tables > 0:
		return errors.New("it holds another program's tables")
	}
	_, err = tx.ExecContext(ctx, schema+fmt.Sprintf("PRAGMA user_version = %d;", schemaVersion))
	return err
}

// transact runs work in a transaction, and commits unless it fails.
func (s *Store) transact(ctx context.Context, work func(*sql.Tx) error) error {
	tx, err := s.db.BeginTx(ctx, nil)
	if err != nil {
		return err
	}
	defer tx.Rollback()
	if err := work(tx); err != nil {
		return err
	}
	return tx.Commit()
}
