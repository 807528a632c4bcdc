package login_test

import (
	"database/sql"
	"log/slog"
	"net/http"
	"path/filepath"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	_ "github.com/jackc/pgx/v5/stdlib"
	_ "modernc.org/sqlite"

	"github.com/mcpgen/mcpgen/internal/logintest"
	"github.com/mcpgen/mcpgen/internal/pgtest"
	"github.com/mcpgen/mcpgen/runtime"
	"github.com/mcpgen/mcpgen/runtime/bind"
	"github.com/mcpgen/mcpgen/runtime/login"
)

const origin = "https://mcp.test"

// cluster is two replicas that share only a database and a key. Requests go to each in turn.
type cluster struct {
	*logintest.Client
	provider *logintest.Provider
	open     func() *sql.DB
	replicas [2]http.Handler
	turn     atomic.Int64
}

func (c *cluster) route(host string) http.Handler {
	if host == "mcp.test" {
		return c.replicas[c.turn.Add(1)%2]
	}
	return c.provider
}

// start starts both replicas at once, in place of any earlier ones, and returns their connections.
func (c *cluster) start(t *testing.T, key string) (dbs [2]*sql.DB) {
	var starting sync.WaitGroup
	for i := range c.replicas {
		dbs[i] = c.open()
		starting.Go(func() {
			auth, err := login.New(t.Context(), login.Config{
				Resource: origin + "/mcp", Allow: login.Group("staff"), DB: dbs[i], Key: []byte(strings.Repeat(key, 32)),
				Provider: login.OIDC("https://provider.test", logintest.ClientID, logintest.ClientSecret), Transport: logintest.Handlers(c.route),
			})
			if err != nil {
				t.Error(err)
				return
			}
			srv := runtime.NewServer(runtime.NewService(bind.Service{Name: "test"}), auth.Option(), runtime.WithoutSessions(), runtime.WithLogger(slog.New(slog.DiscardHandler)))
			mux := http.NewServeMux()
			mux.Handle("/mcp", srv.Handler())
			mux.Handle("/", auth.Handler(srv))
			c.replicas[i] = mux
		})
	}
	if starting.Wait(); t.Failed() {
		t.FailNow()
	}
	return dbs
}

// statuses returns how each replica answers a token.
func (c *cluster) statuses(token string) [2]int {
	return [2]int{c.MCP(token, "ping", "{}").Status, c.MCP(token, "ping", "{}").Status}
}

var accepted, refused = [2]int{200, 200}, [2]int{401, 401}

func (c *cluster) count(t *testing.T, condition string) (rows int) {
	if err := c.open().QueryRow("SELECT COUNT(*) FROM mcp_login_grants WHERE " + condition).Scan(&rows); err != nil {
		t.Fatal(err)
	}
	return rows
}

func onEachDatabase(t *testing.T, test func(*testing.T, *cluster)) {
	sources := map[string]func(testing.TB) string{
		"sqlite": func(t testing.TB) string {
			return filepath.Join(t.TempDir(), "logins.db") + "?_pragma=busy_timeout(10000)&_pragma=synchronous(off)"
		},
		"pgx": pgtest.NewDatabase,
	}
	t.Parallel()
	for driver, source := range sources {
		t.Run(driver, func(t *testing.T) {
			t.Parallel()
			name := source(t)
			c := &cluster{provider: logintest.NewProvider(), open: func() *sql.DB {
				db, err := sql.Open(driver, name)
				if err != nil {
					t.Fatal(err)
				}
				t.Cleanup(func() { db.Close() })
				return db
			}}
			c.start(t, "k")
			c.Client = logintest.NewClient(t, logintest.Handlers(c.route), origin)
			test(t, c)
		})
	}
}

func TestReplicasShareASignIn(t *testing.T) {
	onEachDatabase(t, func(t *testing.T, c *cluster) {
		tokens := c.Refresh(c.Tokens().Refresh)
		if got := c.statuses(tokens.Access); got != accepted {
			t.Fatalf("got %v for %s", got, tokens.Body)
		}
		if c.count(t, "data LIKE '%"+logintest.TokenPrefix+"%'") != 0 {
			t.Error("a token of the provider is stored in the clear")
		}
		c.start(t, "x")
		if got := c.statuses(tokens.Access); got != refused {
			t.Errorf("with another key: got %v", got)
		}
		c.start(t, "k")
		if tokens = c.Refresh(tokens.Refresh); c.statuses(tokens.Access) != accepted {
			t.Errorf("after a restart: got %s", tokens.Body)
		}

		c.Revoke(tokens.Refresh)
		for deadline := time.Now().Add(time.Minute); c.statuses(tokens.Access) != refused; time.Sleep(100 * time.Millisecond) {
			if time.Now().After(deadline) {
				t.Fatal("a replica still accepts a revoked token")
			}
		}
	})
}

func TestACodeOrARefreshTokenIsRedeemedOnceAmongReplicas(t *testing.T) {
	onEachDatabase(t, func(t *testing.T, c *cluster) {
		code, refresh := c.Code(), c.Tokens().Refresh
		for _, redeem := range []func() logintest.Tokens{func() logintest.Tokens { return c.Exchange(code) }, func() logintest.Tokens { return c.Refresh(refresh) }} {
			var racing sync.WaitGroup
			var issued atomic.Int32
			for range 8 {
				racing.Go(func() {
					if tokens := redeem(); tokens.Access != "" {
						issued.Add(1)
					} else if tokens.Error != "invalid_grant" {
						t.Errorf("got %s", tokens.Body)
					}
				})
			}
			if racing.Wait(); issued.Load() != 1 {
				t.Errorf("tokens were issued %d times", issued.Load())
			}
		}
		if left, refreshes := c.count(t, "TRUE"), c.provider.Behavior().Refreshes; left != 0 || refreshes != 1 {
			t.Errorf("%d grants are left, and the provider saw %d refreshes", left, refreshes)
		}
	})
}

func TestRowsAreBoundedAndExpire(t *testing.T) {
	onEachDatabase(t, func(t *testing.T, c *cluster) {
		inUse := c.Tokens()
		for range 55 {
			c.Code()
		}
		if rows := c.count(t, "TRUE"); rows != 50 || c.statuses(inUse.Access) != accepted {
			t.Errorf("there are %d rows, want 50 with the one in use", rows)
		}
		if _, err := c.open().Exec("UPDATE mcp_login_grants SET expires = 1"); err != nil {
			t.Fatal(err)
		}
		if got := c.Refresh(inUse.Refresh); got.Error != "invalid_grant" {
			t.Errorf("an expired grant gave %s", got.Body)
		}
		if c.Code(); c.count(t, "TRUE") != 1 {
			t.Error("expired rows are left")
		}
	})
}

func TestAnOutageIsHiddenAndEndsNoSignIn(t *testing.T) {
	onEachDatabase(t, func(t *testing.T, c *cluster) {
		tokens := c.Tokens()
		for _, db := range c.start(t, "k") {
			db.Close()
		}
		for _, page := range []logintest.Page{c.Refresh(tokens.Refresh).Page, c.Revoke(tokens.Refresh).Page, c.MCP(tokens.Access, "ping", "{}")} {
			if page.Status != http.StatusServiceUnavailable || strings.Contains(page.Body, "sql") {
				t.Errorf("got %d %s", page.Status, page.Body)
			}
		}
		if c.start(t, "k"); c.statuses(c.Refresh(tokens.Refresh).Access) != accepted {
			t.Error("the sign-in has ended")
		}
	})
}

func TestSQLiteMustWaitWhenItIsBusy(t *testing.T) {
	provider := logintest.Handlers(func(string) http.Handler { return logintest.NewProvider() })
	for connections, isRefused := range map[int]bool{0: true, 1: false} {
		db, err := sql.Open("sqlite", filepath.Join(t.TempDir(), "logins.db"))
		if err != nil {
			t.Fatal(err)
		}
		db.SetMaxOpenConns(connections)
		_, err = login.New(t.Context(), login.Config{
			Resource: origin + "/mcp", Allow: login.Everyone, DB: db, Key: []byte(strings.Repeat("k", 32)),
			Provider: login.OIDC("https://provider.test", logintest.ClientID, logintest.ClientSecret), Transport: provider,
		})
		if db.Close(); (err != nil) != isRefused || isRefused && !strings.Contains(err.Error(), "_pragma=busy_timeout") {
			t.Errorf("with SetMaxOpenConns(%d): got %v", connections, err)
		}
	}
}
