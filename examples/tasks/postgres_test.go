package main

import (
	"strings"
	"testing"

	api "github.com/mcpgen/mcpgen/examples/tasks/tasksclient"
	"github.com/mcpgen/mcpgen/internal/pgtest"
)

// newDatabase returns a value for --db. It is a PostgreSQL URL under .ci/replicas/run,
// so most tests run on both databases.
func newDatabase(t *testing.T) string {
	if pgtest.Available() {
		return pgtest.NewDatabase(t)
	}
	return newFile(t)
}

func TestUnknownPostgresDatabasesAreRefusedUntouched(t *testing.T) {
	url := pgtest.NewDatabase(t)
	pgtest.Exec(t, url, `CREATE TABLE invoices (x int)`)
	wantError(t, errorOf(Open(t.Context(), url)), "another program's tables")
	pgtest.Exec(t, url, `CREATE TABLE tasks_versions AS SELECT 99 AS version`) // fails if Open left one
	wantError(t, errorOf(Open(t.Context(), " POSTGRESQL"+strings.TrimPrefix(url, "postgres")+"\r\n")), "version 99, newer than")
}

func TestPostgresSaysWhatTextItCannotHold(t *testing.T) {
	ana := start(t, pgtest.NewDatabase(t)).as("acme", "ana")
	wantError(t, errorOf(ana.CreateTask(t.Context(), api.CreateTaskInput{Title: "a\x00b"})), "cannot hold the character U+0000")
}

func TestAMistakenURLIsNeitherAFileNorShown(t *testing.T) {
	t.Chdir(t.TempDir())
	for db, want := range map[string]string{
		"mysql://me:hunter2@db/tasks":        "a file, or a URL that begins with postgres://",
		"postgres:/me:hunter2@db/tasks":      "a file, or a URL that begins with postgres://",
		"host=db user=me password=hunter2":   "a file, or a URL that begins with postgres://",
		"postgres://me:hunter2@db:x/tasks":   "not a valid PostgreSQL URL",
		"postgres://me:%zzhunter2@db:5432/x": "not a valid PostgreSQL URL",
	} {
		_, err := Open(t.Context(), db)
		if wantError(t, err, want); err != nil && strings.Contains(err.Error(), "hunter2") {
			t.Errorf("the password is in %q", err)
		}
	}
}
