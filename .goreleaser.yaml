version: 2
project_name: mcpgen

# An archive has the same libraries as `go install`, and not the workspace's newer ones.
env: [GOWORK=off]

builds:
  - main: ./cmd/mcpgen
    env: [CGO_ENABLED=0]
    goos: [linux, darwin, windows]
    goarch: [amd64, arm64]
    # Go stamps the tag, and `mcpgen init` makes a new server require that version.
    flags: [-trimpath, -buildvcs=true]
    ldflags: [-s -w -X github.com/mcpgen/mcpgen/internal/self.archived=true]
    mod_timestamp: "{{ .CommitTimestamp }}"

archives:
  - formats: [tar.gz]
    format_overrides:
      - goos: windows
        formats: [zip]

release:
  github: {owner: mcpgen, name: mcpgen}
  draft: true

changelog:
  disable: true # CHANGELOG.md is written for users
