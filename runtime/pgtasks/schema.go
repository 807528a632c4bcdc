package pgtasks

import (
	"context"
	"slices"
	"strings"

	"github.com/jackc/pgx/v5"
)

// A migration is applied unless the table that it creates exists.
type migration struct{ table, statements string }

var migrations = []migration{
	// The id is bytea because a client chooses which to ask for, and text cannot
	// hold every string.
	{"task", `
		CREATE TABLE {schema}.task (
			id      bytea PRIMARY KEY,
			account bytea NOT NULL,
			created timestamptz NOT NULL,
			expires timestamptz NOT NULL,
			spent   boolean NOT NULL,
			record  bytea NOT NULL
		);
		CREATE INDEX ON {schema}.task (account);
		CREATE INDEX ON {schema}.task (expires)`},

	// A row of task_queue is a round that has yet to end. It waits while it has no
	// worker, so deleting a worker puts its rounds back in line.
	{"task_queue", `
		ALTER TABLE {schema}.task ADD status bytea, ADD input bytea;
		CREATE TABLE {schema}.task_worker (
			id   text PRIMARY KEY,
			beat bigint NOT NULL
		);
		CREATE TABLE {schema}.task_queue (
			id       bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
			task     bytea NOT NULL REFERENCES {schema}.task ON DELETE CASCADE,
			round    integer NOT NULL,
			account  bytea NOT NULL,
			size     integer NOT NULL,
			due      timestamptz NOT NULL DEFAULT now(),
			failures integer NOT NULL DEFAULT 0,
			worker   text REFERENCES {schema}.task_worker ON DELETE SET NULL
		);
		CREATE INDEX ON {schema}.task_queue (task);
		CREATE INDEX ON {schema}.task_queue (worker)`},
}

// sql puts the store's schema into a statement.
func (s *store) sql(statement string) string {
	return strings.ReplaceAll(statement, "{schema}", pgx.Identifier{s.Schema}.Sanitize())
}

// migrate creates what is missing. It looks first, because even IF NOT EXISTS
// needs the right to create, and makes running replicas wait.
func (s *store) migrate(ctx context.Context) error {
	return s.transact(ctx, func(tx pgx.Tx) error {
		if err := s.lock(ctx, tx, ""); err != nil {
			return err
		}
		var hasSchema bool
		var tables []string
		err := tx.QueryRow(ctx, `
			SELECT EXISTS (SELECT FROM pg_namespace WHERE nspname = $1::name),
				ARRAY(SELECT tablename::text FROM pg_tables WHERE schemaname = $1::name)`, s.Schema).Scan(&hasSchema, &tables)
		if err == nil && !hasSchema {
			_, err = tx.Exec(ctx, s.sql(`CREATE SCHEMA {schema}`))
		}
		for _, m := range migrations {
			if err == nil && !slices.Contains(tables, m.table) {
				_, err = tx.Exec(ctx, s.sql(m.statements))
			}
		}
		return err
	})
}
