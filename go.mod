module github.com/mcpgen/mcpgen

go 1.26.0

// Each version here is the oldest that works, because adding mcpgen to a module raises that module to it.
// The workspace takes the newest versions from internal/newest.
require (
	github.com/BurntSushi/toml v1.6.0 // older ones refuse TOML 1.1, which Codex reads
	github.com/aymanbagabas/go-udiff v0.2.0
	github.com/coder/websocket v1.8.16 // older ones allocate for each token of a header, and drop a long reason for closing
	github.com/dave/jennifer v1.6.0
	github.com/go-faster/jx v1.1.0
	github.com/invopop/jsonschema v0.12.0
	github.com/mattn/go-isatty v0.0.14
	github.com/modelcontextprotocol/go-sdk v1.9.1
	github.com/rogpeppe/go-internal v1.14.1
	github.com/santhosh-tekuri/jsonschema/v5 v5.3.1 // v5.2 takes quadratic time for uniqueItems
	github.com/spf13/cobra v1.9.1
	github.com/tailscale/hujson v0.0.0-20221223112325-20486734a56a
	github.com/yosida95/uritemplate/v3 v3.0.2
	golang.org/x/mod v0.33.0
	golang.org/x/oauth2 v0.35.0
	golang.org/x/sync v0.20.0
	golang.org/x/sys v0.41.0
	golang.org/x/text v0.34.0
	golang.org/x/tools v0.42.0
	gopkg.in/yaml.v3 v3.0.1
	pgregory.net/rapid v1.1.0
)

require (
	github.com/bahlo/generic-list-go v0.2.0 // indirect
	github.com/buger/jsonparser v1.1.1 // indirect
	github.com/go-faster/errors v0.6.1 // indirect
	github.com/google/jsonschema-go v0.4.3
	github.com/inconshreveable/mousetrap v1.1.0 // indirect
	github.com/mailru/easyjson v0.7.7 // indirect
	github.com/segmentio/asm v1.2.0 // indirect
	github.com/segmentio/encoding v0.5.4 // indirect
	github.com/spf13/pflag v1.0.7 // indirect
	github.com/wk8/go-ordered-map/v2 v2.1.8 // indirect
	github.com/yuin/goldmark v1.4.13
	golang.org/x/net v0.50.0
	golang.org/x/time v0.15.0 // indirect
)

tool github.com/mcpgen/mcpgen/cmd/mcpgen
