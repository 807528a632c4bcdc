package runtime_test

import (
	"context"
	"fmt"
	"log/slog"
	"net/url"
	"strings"
	"testing"

	"github.com/mcpgen/mcpgen/runtime"
	"github.com/mcpgen/mcpgen/runtime/bind"
	"github.com/mcpgen/mcpgen/runtime/internal/testservice"
	"github.com/mcpgen/mcpgen/runtime/runtimetest"
)

func TestALoggedErrorHoldsNoSecretArgument(t *testing.T) {
	for _, format := range []string{"%w", "refused: %w"} {
		tool := testservice.Tool("work", 0, func(_ context.Context, _ *bind.Request, in *testservice.Args) (bind.Result, error) {
			err := fmt.Errorf("%s sent %s, %[2]q, %s and %d", in.Text, in.List[0], url.QueryEscape(in.List[0]), in.N)
			if format == "%w" {
				return nil, err
			}
			return nil, runtime.Errorf(format, err)
		})
		tool.Loggable = "text"
		var log strings.Builder
		c := runtimetest.New(t, serviceOfTools(tool), runtime.WithLogger(slog.New(slog.NewTextHandler(&log, nil))))
		c.Call("work", `{"text":"ada","n":4711,"list":["hun \"ter\"&2","hun","a"]}`)
		contains(t, log.String(), `ada sent [withheld], \"[withheld]\", [withheld] and [withheld]`)

		many := make([]string, 1001)
		for i := range many {
			many[i] = fmt.Sprint("hunter", i)
		}
		c.Call("work", object{"list": many})
		contains(t, log.String(), "error=[withheld]")
		lacks(t, log.String(), "hun")
	}
}
