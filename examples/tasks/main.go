// Tasks is project management for teams, as an MCP server on SQLite or PostgreSQL.
//
//	tasks --db tasks.db key --team acme --scopes tasks:read,tasks:write
//	tasks --db tasks.db --http localhost:8080
package main

//go:generate go tool mcpgen

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"io"
	"os"
	"slices"
	"strings"
	"text/tabwriter"
	"time"
)

const usage = `Usage:
  tasks [--db DB] --http ADDR [--host NAME] [--rate N] [--call-timeout D] [--client-timeout D] [--pprof ADDR]
  tasks [--db DB] [--team TEAM] [--user NAME]   serve stdio
  tasks [--db DB] key --team TEAM [--user NAME] --scopes tasks:read,tasks:write
  tasks [--db DB] keys                          list the API keys
  tasks [--db DB] revoke ID                     revoke one

Flags:
`

// A command is what to do once the command line has been read and the store opened.
type command func(context.Context, *Store) error

func main() {
	if err := run(context.Background(), os.Args[1:], os.Stdout); err != nil {
		fmt.Fprintln(os.Stderr, "tasks:", err)
		os.Exit(1)
	}
}

func run(ctx context.Context, args []string, out io.Writer) error {
	flags := flag.NewFlagSet("tasks", flag.ExitOnError)
	flags.Usage = func() {
		fmt.Fprint(flags.Output(), usage)
		flags.PrintDefaults()
	}
	db := flags.String("db", "tasks.db", "the `database`: a SQLite file, or a postgres:// URL")
	team := flags.String("team", "", "the `team` of a new key, or on stdio (there the default is local)")
	user := flags.String("user", "", "the `person` of a new key (the default is its id), or on stdio (me)")
	scopes := flags.String("scopes", "", "what a new key may do: a `list` of tasks:read and tasks:write")
	web := webFlags(flags)

	// Flags may come before and after the command's words.
	var words []string
	for {
		_ = flags.Parse(args) // exits on error
		if flags.NArg() == 0 {
			break
		}
		words, args = append(words, flags.Arg(0)), flags.Args()[1:]
	}

	var do command
	var takes string // its flags, besides --db
	var err error
	switch {
	case len(words) == 0 && web.addr == "":
		takes = "http team user"
		do, err = stdioCommand(*team, *user)
	case len(words) == 0:
		takes, do = "http host rate call-timeout client-timeout pprof", web.serve
	case len(words) == 1 && words[0] == "key":
		takes = "team user scopes"
		do, err = keyCommand(out, *team, *user, *scopes)
	case len(words) == 1 && words[0] == "keys":
		do = func(ctx context.Context, s *Store) error { return printKeys(ctx, s, out) }
	case len(words) == 2 && words[0] == "revoke":
		do = func(ctx context.Context, s *Store) error { return s.revokeKey(ctx, strings.TrimSpace(words[1])) }
	default:
		return errors.New("the commands are key, keys and revoke ID; see tasks --help")
	}
	flags.Visit(func(f *flag.Flag) {
		if !slices.Contains(strings.Fields("db "+takes), f.Name) {
			err = fmt.Errorf("--%s has no effect here; see tasks --help", f.Name)
		}
	})
	if err != nil {
		return err
	}
	store, err := Open(ctx, *db)
	if err != nil {
		return err
	}
	return errors.Join(do(ctx, store), store.Close())
}

// keyCommand prints the key and nothing else, so that a script can capture it.
func keyCommand(out io.Writer, team, user, scopes string) (command, error) {
	if team == "" {
		return nil, errors.New("key needs --team")
	}
	key, secret, err := newKey(team, user, scopes)
	return func(ctx context.Context, s *Store) error {
		if err := s.addKey(ctx, key, secret); err != nil {
			return err
		}
		_, err := fmt.Fprintln(out, secret)
		return err
	}, err
}

func printKeys(ctx context.Context, s *Store, out io.Writer) error {
	keys, err := s.keys(ctx)
	if err != nil {
		return err
	}
	table := tabwriter.NewWriter(out, 0, 0, 2, ' ', 0)
	fmt.Fprintln(table, "ID\tTEAM\tUSER\tSCOPES\tCREATED\tSTATE")
	for _, k := range keys {
		state := "active"
		if !k.revoked.IsZero() {
			state = "revoked " + k.revoked.Format(time.DateOnly)
		}
		fmt.Fprintf(table, "%s\t%s\t%s\t%s\t%s\t%s\n", k.id, k.team, k.person, k.scopes, k.created.Format(time.DateOnly), state)
	}
	return table.Flush()
}
