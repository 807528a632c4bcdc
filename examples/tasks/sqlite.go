package main

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"io/fs"
	"net/url"
	"os"
	"time"

	"modernc.org/sqlite"
	sqlitecode "modernc.org/sqlite/lib"
)

// lockTimeout is how long to wait for another process, such as the key command.
const lockTimeout = 10 * time.Second

var sqliteDialect = dialect{
	// Every transaction of the writer begins with a lock on the file.
	inspect: func(ctx context.Context, tx *sql.Tx) (s schema, err error) {
		err = tx.QueryRowContext(ctx, `
			SELECT (SELECT user_version FROM pragma_user_version), count(*), count(*) FILTER (WHERE name = 'api_keys') > 0
			FROM sqlite_schema`).Scan(&s.version, &s.objects, &s.ours)
		return s, err
	},
	translate: func(script string, version int) string {
		return fmt.Sprintf("%s\nPRAGMA user_version = %d;", script, version)
	},
}

func openSQLite(ctx context.Context, file string) (*Store, error) {
	// SQLite would let every user of the machine read a new file.
	if f, err := os.OpenFile(file, os.O_CREATE|os.O_EXCL, 0o600); err == nil {
		f.Close()
	} else if !errors.Is(err, fs.ErrExist) {
		return nil, err
	}
	dsn := fmt.Sprintf("file:%s?_txlock=immediate&_busy_timeout=%d&_foreign_keys=on&_synchronous=full", url.PathEscape(file), lockTimeout.Milliseconds())
	writes, err := sql.Open("sqlite", dsn)
	if err != nil {
		return nil, err
	}
	reads, err := sql.Open("sqlite", dsn+"&_query_only=on")
	if err != nil {
		writes.Close()
		return nil, err
	}
	// SQLite allows one writer at a time. Others would have to poll for the lock.
	writes.SetMaxOpenConns(1)
	reads.SetMaxOpenConns(4)
	reads.SetMaxIdleConns(4)
	s := &Store{reads: reads, writes: writes, now: time.Now}

	// Migrating first ensures that a file that is refused is never written to.
	if err = sqliteDialect.migrate(ctx, writes, migrations); err == nil {
		err = useWAL(ctx, writes)
	}
	if err != nil {
		s.Close()
		return nil, fmt.Errorf("opening %s: %w", file, err)
	}
	return s, nil
}

// useWAL lets reads go on during a write. The switch does not wait for another
// process's lock as other statements do, so it is tried again.
func useWAL(ctx context.Context, db *sql.DB) error {
	for deadline := time.Now().Add(lockTimeout); ; time.Sleep(10 * time.Millisecond) {
		_, err := db.ExecContext(ctx, `PRAGMA journal_mode = WAL`)
		if e, ok := errors.AsType[*sqlite.Error](err); !ok || e.Code() != sqlitecode.SQLITE_BUSY || time.Now().After(deadline) {
			return err
		}
	}
}
