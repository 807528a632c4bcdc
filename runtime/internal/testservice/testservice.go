// Package testservice has the services that the runtime's tests serve, and
// helpers to run them. All of them are generated from annotated functions.
package testservice

//go:generate go tool mcpgen

import (
	"context"

	"github.com/mcpgen/mcpgen/runtime"
	"github.com/mcpgen/mcpgen/runtime/bind"
	"github.com/mcpgen/mcpgen/runtime/internal/testservice/askfirst"
	"github.com/mcpgen/mcpgen/runtime/internal/testservice/office"
	"github.com/mcpgen/mcpgen/runtime/internal/testservice/shop"
	"github.com/mcpgen/mcpgen/runtime/internal/testservice/tasks"
)

// Args holds the arguments of most entries.
type Args = shop.Args

// ErrSoldOut is an error that clients may see.
var ErrSoldOut = shop.ErrSoldOut

// Secret is text that must never reach a client through an error.
const Secret = shop.Secret

// Tools returns a service that has only tools.
func Tools() *runtime.Service { return shop.MCPService(new(shop.Shop)) }

// Everything returns [Tools] with questions, resources and prompts too.
func Everything() *runtime.Service { return MCPService(new(shop.Shop)) }

// Tasks returns most tools of [Everything] as tasks, and "export", which must be one.
func Tasks() *runtime.Service { return tasks.MCPService(new(shop.Shop)) }

// AskFirst returns "delete" and "survey" as tasks that ask before they start.
func AskFirst() *runtime.Service { return askfirst.MCPService(new(shop.Shop)) }

// Guarded returns a service whose entries have scopes, groups, rates and former names.
func Guarded() *runtime.Service { return office.MCPService() }

// Tool returns a tool that takes [Args], for a test that needs a function of its
// own. It borrows the generated schema and decoder.
func Tool(name string, hints bind.Hints, call func(context.Context, *bind.Request, *Args) (bind.Result, error)) bind.Tool {
	return bind.Tool{Name: name, Description: "For tests.", Hints: hints, InputSchema: mcpInput, Func: bind.To(mcpReadArgs, call)}
}

// TaskService returns a service that runs tool as a task.
func TaskService(tool bind.Tool) *runtime.Service {
	tool.Task |= bind.AsTask
	return runtime.NewService(bind.Service{Name: tool.Name, Package: "example.com/" + tool.Name, Tools: []bind.Tool{tool}})
}
