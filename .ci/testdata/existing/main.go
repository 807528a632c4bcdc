package main

import (
	_ "github.com/coreos/go-oidc/v3/oidc"
	"github.com/invopop/jsonschema"
	_ "github.com/mattn/go-isatty"
	_ "github.com/modelcontextprotocol/go-sdk/mcp"
	_ "github.com/spf13/cobra"
	_ "github.com/stretchr/testify/assert"
	orderedmap "github.com/wk8/go-ordered-map/v2"
	_ "go.opentelemetry.io/otel/attribute"
	_ "golang.org/x/net/idna" // mcpgen raises this without importing it
)

// This does not compile with invopop/jsonschema v0.14, which changed its ordered map.
var _ = jsonschema.Schema{Properties: orderedmap.New[string, *jsonschema.Schema]()}

func main() {}
