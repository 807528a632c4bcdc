// A made-up module to which .ci/packaging adds mcpgen. Its versions are no newer than those of
// grafana/mcp-grafana, github/github-mcp-server and containers/kubernetes-mcp-server in August 2026.
module example.com/existing

go 1.25.0

require (
	github.com/buger/jsonparser v1.1.2
	github.com/coreos/go-oidc/v3 v3.20.0
	github.com/go-jose/go-jose/v4 v4.1.4
	github.com/invopop/jsonschema v0.13.0
	github.com/mailru/easyjson v0.9.0
	github.com/mattn/go-isatty v0.0.20
	github.com/modelcontextprotocol/go-sdk v1.7.0
	github.com/spf13/cobra v1.10.2
	github.com/spf13/pflag v1.0.10
	github.com/stretchr/testify v1.11.1
	go.opentelemetry.io/otel v1.43.0
	golang.org/x/net v0.40.0
)
