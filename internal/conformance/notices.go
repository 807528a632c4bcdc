package main

import (
	"context"
	"log/slog"
	"time"

	"github.com/mcpgen/mcpgen/runtime"
)

// notificationGap separates notifications, so that a client gets them while the call still runs.
const notificationGap = 50 * time.Millisecond

// Progress reports 0, 50 and 100 of 100.
//
//mcp:tool test_tool_with_progress
func Progress(ctx context.Context) {
	for done := 0.0; done <= 100; done += 50 {
		runtime.Progress(ctx, done, 100, "")
		time.Sleep(notificationGap)
	}
}

// LogSteps sends three log messages as it runs.
//
//mcp:tool test_tool_with_logging
func LogSteps(ctx context.Context) {
	for _, message := range []string{"Tool execution started", "Tool processing data", "Tool execution completed"} {
		runtime.Log(ctx, slog.LevelInfo, message)
		time.Sleep(notificationGap)
	}
}

// LogOnce sends a log message, which only a client that set a level receives.
//
//mcp:tool test_logging_tool
func LogOnce(ctx context.Context) { runtime.Log(ctx, slog.LevelError, "Only for those who asked") }
