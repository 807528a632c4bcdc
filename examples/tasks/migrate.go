package main

import (
	"context"
	"database/sql"
	"embed"
	"errors"
	"fmt"
	"io/fs"
)

// migrations run in order of name. One that has been released never changes.
//
//go:embed migrations/*.sql
var migrations embed.FS

// dialect holds all the SQL that differs between databases.
type dialect struct {
	// inspect keeps other processes from migrating until tx ends.
	inspect func(ctx context.Context, tx *sql.Tx) (schema, error)
	// translate returns a migration, which is written for SQLite, in this
	// database's dialect, with a statement that records its version.
	translate func(script string, version int) string
}

// schema is what a database holds.
type schema struct {
	version, objects int
	ours             bool // it has this program's tables
}

// migrate runs all the migrations that the database lacks, or none.
func (d dialect) migrate(ctx context.Context, db *sql.DB, files fs.FS) error {
	names, err := fs.Glob(files, "migrations/*.sql")
	if err != nil {
		return err
	}
	tx, err := db.BeginTx(ctx, nil)
	if err != nil {
		return err
	}
	defer tx.Rollback()
	found, err := d.inspect(ctx, tx)
	switch {
	case err != nil:
		return err
	case found.version > len(names):
		return fmt.Errorf("its schema is version %d, newer than this program's %d; upgrade the program", found.version, len(names))
	case (found.version != 0 || found.objects > 0) && (found.version < 1 || !found.ours):
		return errors.New("it holds another program's tables")
	}
	for i, name := range names[found.version:] {
		script, err := fs.ReadFile(files, name)
		if err != nil {
			return err
		}
		if _, err := tx.ExecContext(ctx, d.translate(string(script), found.version+i+1)); err != nil {
			return fmt.Errorf("%s: %w", name, err)
		}
	}
	return tx.Commit()
}
