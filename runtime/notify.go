package runtime

import (
	"bytes"
	"context"
	"encoding/json"
	"log/slog"
	"math"
	"slices"
	"sync"
	"time"

	"github.com/modelcontextprotocol/go-sdk/mcp"
)

// Progress tells the client how far the call has come: done of total, which is
// 0 if unknown. It does nothing if the client did not ask, outside a call, or
// if done has not grown. It may be called for every item of a long job: after
// the first hundred reports, at most twenty a second are sent, and the last.
// In a task, the latest report is its status.
func Progress(ctx context.Context, done, total float64, message string) {
	if k := callFrom(ctx); k != nil && ctx.Err() == nil && !math.IsNaN(done+total) && !math.IsInf(done+total, 0) {
		k.client.progress(ctx, done, total, message)
	}
}

// Log sends a message to the client, with attributes as for [slog.Logger.Log].
// It does nothing outside a call, in a task, or below the level that the client asked for;
// an older HTTP client without a session gets Info and above. The server's own
// log is separate: see [WithLogger].
func Log(ctx context.Context, level slog.Level, message string, args ...any) {
	if k := callFrom(ctx); k != nil && ctx.Err() == nil {
		k.client.log(ctx, level, message, args)
	}
}

//nolint:staticcheck // logging is deprecated, and still in the protocol
type (
	logLevel       = mcp.LoggingLevel
	logParams      = mcp.LoggingMessageParams
	setLevelParams = mcp.SetLoggingLevelParams
)

// The protocol's levels, from the lowest, and where each begins.
var (
	levelNames  = []logLevel{"debug", "info", "notice", "warning", "error", "critical", "alert", "emergency"}
	levelStarts = []slog.Level{slog.LevelDebug, slog.LevelInfo, slog.LevelInfo + 2, slog.LevelWarn, slog.LevelError, slog.LevelError + 4, slog.LevelError + 8, slog.LevelError + 12}
)

// rank returns the index of the protocol's level for a level of slog.
func rank(level slog.Level) int {
	next, _ := slices.BinarySearch(levelStarts, level+1)
	return max(next-1, 0)
}

// isWanted reports whether a client that has asked for a level, or for none, gets a message.
func isWanted(level slog.Level, wanted logLevel) bool {
	return wanted != "" && rank(level) >= slices.Index(levelNames, wanted)
}

func logMessage(level slog.Level, message string, args []any) *logParams {
	var data bytes.Buffer
	record := slog.NewRecord(time.Time{}, level, message, 0)
	record.Add(args...)
	withoutLevel := func(_ []string, a slog.Attr) slog.Attr {
		if a.Key == slog.LevelKey {
			return slog.Attr{}
		}
		return a
	}
	_ = slog.NewJSONHandler(&data, &slog.HandlerOptions{ReplaceAttr: withoutLevel}).Handle(context.Background(), record) // a buffer takes every write
	return &logParams{Level: levelNames[rank(level)], Data: json.RawMessage(data.Bytes())}
}

const (
	freeReports    = 100
	reportInterval = 50 * time.Millisecond
)

// progressLimiter keeps a call's progress reports rising, as the protocol demands, and few.
type progressLimiter struct {
	mu   sync.Mutex
	sent int
	done float64
	last time.Time
}

func (p *progressLimiter) report(done, total float64, send func()) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.sent > 0 && done <= p.done || p.sent >= freeReports && done != total && time.Since(p.last) < reportInterval {
		return
	}
	p.sent, p.done, p.last = p.sent+1, done, time.Now()
	send()
}
