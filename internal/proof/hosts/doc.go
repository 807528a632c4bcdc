// Package hosts runs real MCP hosts against the generated server in shop, with package model in place
// of a model's API, and checks what the model would be sent. .ci/hosts/run installs the hosts and runs it.
//
// To check something in every host, add a tool to shop and a row to checks, in checks_linux_test.go.
package hosts
