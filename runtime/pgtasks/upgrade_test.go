package pgtasks_test

import (
	"context"
	"encoding/json"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"strings"
	"testing"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/mcpgen/mcpgen/internal/pgtest"
	"github.com/mcpgen/mcpgen/runtime"
	"github.com/mcpgen/mcpgen/runtime/internal/storetest"
	"github.com/mcpgen/mcpgen/runtime/internal/taskwire"
	"github.com/mcpgen/mcpgen/runtime/internal/testservice"
	"github.com/mcpgen/mcpgen/runtime/pgtasks"
)

// testdata/released.sql was written by the released version, 6c6db61. Its
// testservice.Tasks was served from pgtasks with two workers, and the caller "ada"
// started the tasks below over HTTP. Middleware kept the last four from ending.
// With the server still running, `pg_dump --schema mcpgen --inserts --no-owner
// --no-privileges` saved what a kill would have left. The rows are as dumped, and
// River's own table definitions were replaced by plain ones.
const (
	uncollectedEcho = "GHBREKTO6GX6Z3RO4I6KAC2CGO"
	waitingSurvey   = "FRP47Z7ZVXNVF52ZS74VEMR4JT" // two of its three questions are answered
	runningEcho     = "YWZDXCZU7LHLJVONLAWIRFF2EU" // read-only
	runningRepeat   = "OGFJUETR2HNCPQ7S6MCNQIWZY4" // not repeatable
	drainedEcho     = "KHBORSRHXFHDD7YTKNRK7I6G5H" // a second replica shut down while running it
	queuedRepeat    = "LPUYRBZKCHJLTKZ2ZIZ3BV3PZY"
)

type object = map[string]any

func askAboutTask(t *testing.T, srv *runtime.Server, method, id string, responses object) string {
	body, err := json.Marshal(object{"jsonrpc": "2.0", "id": 1, "method": method, "params": object{
		"taskId": id, "inputResponses": responses, "_meta": object{
			mcp.MetaKeyProtocolVersion:    "2026-07-28",
			mcp.MetaKeyClientCapabilities: object{"extensions": object{taskwire.Extension: object{}}},
		},
	}})
	check(t, err)
	req := httptest.NewRequestWithContext(t.Context(), http.MethodPost, "http://localhost/", strings.NewReader(string(body)))
	req.Header = http.Header{
		"Authorization": {"Bearer ada"}, "Content-Type": {"application/json"}, "Accept": {"application/json, text/event-stream"},
		"Mcp-Protocol-Version": {"2026-07-28"}, "Mcp-Method": {method}, "Mcp-Name": {id},
	}
	reply := httptest.NewRecorder()
	srv.Handler().ServeHTTP(reply, req)
	return reply.Body.String()
}

func TestTasksOfTheReleasedVersionOutlastTheUpgrade(t *testing.T) {
	database := pgtest.NewDatabase(t)
	dump, err := os.ReadFile("testdata/released.sql")
	check(t, err)
	pgtest.Exec(t, database, string(dump))
	// As if the dump were fresh, and the replica that made it still alive.
	pgtest.Exec(t, database, `
		UPDATE mcpgen.task SET expires = now() + interval '30 minutes';
		UPDATE mcpgen.river_leader SET expires_at = now() + interval '30 minutes'`)

	pool := connect(t, database)
	store := open(t, pool)
	pgtasks.SetBeatInterval(store, quickBeat)
	srv := runtime.NewServer(testservice.Tasks(), runtime.WithTaskStore(store), runtime.WithLogger(quiet),
		runtime.WithBearerAuth(new(testservice.Keys).Verify),
		runtime.WithMiddleware(func(ctx context.Context, call runtime.Call, next func(context.Context) error) error {
			if tenant := fmt.Sprint(runtime.CallerFrom(ctx).Claims["tenant"]); call.Name == "repeat" && tenant != "1234567890123456789" {
				t.Errorf("repeat ran for the tenant %s", tenant)
			}
			return next(ctx)
		}))
	t.Cleanup(srv.DrainTasks)
	await := func(id, want string) {
		t.Helper()
		var reply string
		defer func() {
			if t.Failed() {
				t.Log(reply)
			}
		}()
		storetest.Eventually(t, id+" has "+want, func() bool {
			reply = askAboutTask(t, srv, taskwire.Get, id, nil)
			return strings.Contains(reply, want)
		})
	}
	await(uncollectedEcho, `"structuredContent":{"text":"completed","n":1}`)
	await(queuedRepeat, `"text":"queued"`)
	await(drainedEcho, `"text":"drained"`)
	await(waitingSurvey, "Colour, ada?")
	askAboutTask(t, srv, taskwire.Update, waitingSurvey, object{"2:colour": object{"action": "accept", "content": object{"text": "red"}}})
	await(waitingSurvey, "name=ada town=rome colour=red")

	// What the old replica is running stays its own until it is gone.
	eventually(t, pool, `SELECT max(beat) > 20 FROM mcpgen.task_worker`)
	await(runningEcho, `"status":"working"`)
	await(runningRepeat, `"status":"working"`)
	pgtest.Exec(t, database, `UPDATE mcpgen.river_leader SET elected_at = now() - interval '1 minute', expires_at = now()`)
	await(runningEcho, `"text":"killed"`)
	await(runningRepeat, "It may have run in part")
}
