// Package hosts reads and edits the files in which MCP hosts list their servers.
package hosts

import (
	"cmp"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"runtime"
	"strings"

	"github.com/mcpgen/mcpgen/internal/suggest"
)

// Host is a program that starts or connects to MCP servers.
type Host struct {
	Name string
	Next string // how the user makes the host notice a new entry

	// A host has one of these.
	projectFile string
	userFile    func() (string, error)
	// otherProjectFile is used in place of projectFile if it exists.
	otherProjectFile string

	syntax      syntax
	refusesMark bool // it cannot read a file that starts with a byte order mark

	section              string         // the key that holds the servers
	notInName            *regexp.Regexp // matches a character that it refuses in a name
	commandType, urlType string         // an entry's "type", if it has one
	commandIsList        bool           // "command" holds the arguments too
	urlKey               string         // empty if the file takes no URL
	headersNameVariables bool           // a header has the name of a variable, and no text

	forwardsByName bool // "env_vars" lists the variables that a server gets

	reference     string // the format of a reference to an environment variable, if it fills those in
	hasFallbacks  bool   // it fills in ${NAME:-default}
	hasPredefined bool   // it fills in ${workspaceFolder} and the like
	secretAdvice  string // how to give a server a secret, if not by a reference
}

// syntax is what a host accepts in a JSON file.
type syntax int

const (
	jsonWithCommas   syntax = iota // comments and trailing commas
	jsonWithComments               // comments only
	plainJSON
)

const desktopFile = "claude_desktop_config.json"

var all = []Host{
	{
		Name: "claude-code", Next: "Start Claude Code in the project, and approve the server.",
		projectFile: ".mcp.json", syntax: plainJSON, section: "mcpServers", commandType: "stdio", urlType: "http", urlKey: "url",
		reference: "${%s}", hasFallbacks: true,
	},
	{
		Name: "claude-desktop", Next: "Quit Claude Desktop and start it again.",
		userFile: claudeDesktopFile, syntax: plainJSON, refusesMark: true, section: "mcpServers",
		secretAdvice: "write the value itself, since its file is yours alone",
	},
	{
		Name: "codex", Next: "Start Codex in the project, and trust the project.",
		projectFile: ".codex/config.toml", section: "mcp_servers", urlKey: "url", headersNameVariables: true, forwardsByName: true,
		notInName:    regexp.MustCompile(`[^\w:@/.-]`),
		secretAdvice: `give a secret with --header, or have the program read a variable and add env_vars = ["NAME"] to its entry`,
	},
	{
		Name: "cursor", Next: "Open the project in Cursor, and turn the server on in its MCP settings.",
		projectFile: ".cursor/mcp.json", section: "mcpServers", urlKey: "url",
		reference: "${env:%s}", hasPredefined: true,
	},
	{
		Name: "gemini", Next: "Start Gemini CLI in the project, and trust the folder.",
		projectFile: ".gemini/settings.json", syntax: jsonWithComments, refusesMark: true, section: "mcpServers", urlType: "http", urlKey: "url",
		reference: "${%s}", hasFallbacks: true,
	},
	{
		Name: "opencode", Next: "Start opencode in the project.",
		projectFile: "opencode.json", otherProjectFile: "opencode.jsonc",
		section: "mcp", commandType: "local", urlType: "remote", commandIsList: true, urlKey: "url",
		reference: "{env:%s}",
	},
	{
		// VS Code could ask for a secret with ${input:ID}, but then keeps the server from its agent sessions.
		Name: "vscode", Next: `Open the project in VS Code, and start the server from "MCP: List Servers".`,
		projectFile: ".vscode/mcp.json", section: "servers", commandType: "stdio", urlType: "http", urlKey: "url",
		reference: "${env:%s}", hasPredefined: true,
	},
	{
		Name: "windsurf", Next: "Refresh the MCP servers in Windsurf.",
		userFile: windsurfFile, section: "mcpServers", urlKey: "serverUrl",
		reference: "${env:%s}",
	},
}

// Names returns the names that [Find] knows.
func Names() []string {
	names := make([]string, len(all))
	for i, h := range all {
		names[i] = h.Name
	}
	return names
}

// Find returns the host of that name, in any letter case.
func Find(name string) (Host, error) {
	for _, h := range all {
		if strings.EqualFold(h.Name, strings.TrimSpace(name)) {
			return h, nil
		}
	}
	return Host{}, fmt.Errorf("unknown host %q%s", name, cmp.Or(suggest.Clause(name, Names()), "; name one of "+strings.Join(Names(), ", ")))
}

// File returns the path of the host's configuration for the working directory.
func (h Host) File() (string, error) {
	if h.userFile != nil {
		return h.userFile()
	}
	dir, err := os.Getwd()
	return h.fileIn(h.projectRoot(dir)), err
}

func (h Host) fileIn(dir string) string {
	if other := filepath.Join(dir, h.otherProjectFile); h.otherProjectFile != "" && exists(other) {
		return other
	}
	return filepath.Join(dir, h.projectFile)
}

// projectRoot guesses which folder the user opens in the host. That is the nearest folder with the
// host's file or a repository, or else the module's root, or else dir.
func (h Host) projectRoot(dir string) string {
	home, _ := os.UserHomeDir() // files in the home directory belong to no project
	var module string
	for d := dir; d != home && d != filepath.Dir(d); d = filepath.Dir(d) {
		if exists(h.fileIn(d)) || exists(filepath.Join(d, ".git")) {
			return d
		}
		if module == "" && exists(filepath.Join(d, "go.mod")) {
			module = d
		}
	}
	return cmp.Or(module, dir)
}

func claudeDesktopFile() (string, error) {
	if runtime.GOOS == "windows" {
		// The packaged app reads its own copy of %APPDATA%.
		if dir := filepath.Join(os.Getenv("LOCALAPPDATA"), `Packages\Claude_pzs8sxrjxfjjc\LocalCache\Roaming\Claude`); exists(dir) {
			return filepath.Join(dir, desktopFile), nil
		}
	}
	dir, err := os.UserConfigDir()
	return filepath.Join(dir, "Claude", desktopFile), err
}

func windsurfFile() (string, error) {
	home, err := os.UserHomeDir()
	return filepath.Join(home, ".codeium", "windsurf", "mcp_config.json"), err
}

func exists(path string) bool {
	_, err := os.Lstat(path)
	return err == nil
}
