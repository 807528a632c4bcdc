// Package pgtest gives tests a database in the PostgreSQL server that
// .ci/replicas/run starts.
//
// The test must import github.com/jackc/pgx/v5/stdlib, which registers the driver.
// Importing it here would add pgx to the requirements of every user of mcpgen.
package pgtest

import (
	"crypto/rand"
	"database/sql"
	"net/url"
	"os"
	"strings"
	"testing"
)

const serverVariable = "MCPGEN_POSTGRES"

// Available reports whether there is a server.
func Available() bool { return os.Getenv(serverVariable) != "" }

// Need returns a variable that .ci/replicas/run sets, or skips the test.
func Need(t testing.TB, variable string) string {
	t.Helper()
	value := os.Getenv(variable)
	if value == "" {
		t.Skipf("%s is not set; .ci/replicas/run provides PostgreSQL and nginx, and runs this test", variable)
	}
	return value
}

// NewDatabase returns the URL of an empty database that lasts as long as the
// test. Without a server it skips the test.
func NewDatabase(t testing.TB) string {
	t.Helper()
	server := Need(t, serverVariable)
	u, err := url.Parse(server)
	if err != nil {
		t.Fatal(err)
	}
	name := "test_" + strings.ToLower(rand.Text())
	Exec(t, server, "CREATE DATABASE "+name)
	t.Cleanup(func() { Exec(t, server, "DROP DATABASE "+name+" WITH (FORCE)") })
	u.Path = "/" + name
	return u.String()
}

// Exec runs a statement on a connection of its own.
func Exec(t testing.TB, database, statement string, args ...any) {
	t.Helper()
	db, err := sql.Open("pgx", database)
	if err != nil {
		t.Fatal(err)
	}
	defer db.Close()
	if _, err := db.Exec(statement, args...); err != nil {
		t.Fatal(err)
	}
}
