// Package newest makes the workspace use recent versions of the libraries that the
// released modules require in old versions. It imports a package of each, so that
// go mod tidy keeps them in its go.mod. To move to today's versions:
//
//	go -C internal/newest get -u
package newest

import (
	_ "github.com/BurntSushi/toml" // Nothing calls these. They are imported for their versions.
	_ "github.com/aymanbagabas/go-udiff"
	_ "github.com/coder/websocket"
	_ "github.com/coreos/go-oidc/v3/oidc"
	_ "github.com/dave/jennifer/jen"
	_ "github.com/go-faster/jx"
	_ "github.com/go-jose/go-jose/v4"
	_ "github.com/google/jsonschema-go/jsonschema"
	_ "github.com/invopop/jsonschema"
	_ "github.com/jackc/pgx/v5/pgxpool"
	_ "github.com/mark3labs/mcp-go/server"
	_ "github.com/mattn/go-isatty"
	_ "github.com/modelcontextprotocol/go-sdk/mcp"
	_ "github.com/rogpeppe/go-internal/testscript"
	_ "github.com/santhosh-tekuri/jsonschema/v5"
	_ "github.com/spf13/cobra"
	_ "github.com/tailscale/hujson"
	_ "github.com/yuin/goldmark"
	_ "github.com/zitadel/oidc/v3/pkg/oidc"
	_ "go.opentelemetry.io/otel/sdk/metric"
	_ "golang.org/x/net/html"
	_ "golang.org/x/oauth2"
	_ "golang.org/x/text/transform"
	_ "golang.org/x/tools/imports"
	_ "gopkg.in/yaml.v3"
	_ "pgregory.net/rapid"
)
