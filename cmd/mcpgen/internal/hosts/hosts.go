// Package hosts reads and edits the files in which MCP hosts list their servers.
package hosts

import (
	"cmp"
	"fmt"
	"os"
	"path/filepath"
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

	section   string // the key that holds the servers
	urlKey    string // empty if the file takes no URL
	hasType   bool   // an entry has a type, "stdio" or "http"
	reference string // the format of a reference to an environment variable
	hasInputs bool   // it asks the user for secrets that are declared under "inputs"
}

const desktopFile = "claude_desktop_config.json"

var all = []Host{
	{
		Name: "claude-code", Next: "Start Claude Code in the project, and approve the server.",
		projectFile: ".mcp.json", section: "mcpServers", urlKey: "url", hasType: true, reference: "${%s}",
	},
	{
		Name: "claude-desktop", Next: "Quit Claude Desktop and start it again.",
		userFile: claudeDesktopFile, section: "mcpServers",
	},
	{
		Name: "cursor", Next: "Open the project in Cursor, and turn the server on in its MCP settings.",
		projectFile: ".cursor/mcp.json", section: "mcpServers", urlKey: "url", reference: "${env:%s}",
	},
	{
		Name: "vscode", Next: `Open the project in VS Code, and start the server from "MCP: List Servers".`,
		projectFile: ".vscode/mcp.json", section: "servers", urlKey: "url", hasType: true, reference: "${env:%s}", hasInputs: true,
	},
	{
		Name: "windsurf", Next: "Refresh the MCP servers in Windsurf.",
		userFile: windsurfFile, section: "mcpServers", urlKey: "serverUrl", reference: "${env:%s}",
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
	return filepath.Join(projectRoot(dir, h.projectFile), h.projectFile), err
}

// projectRoot guesses which folder the user opens in the host. That is the nearest folder with the
// host's file or a repository, or else the module's root, or else dir.
func projectRoot(dir, file string) string {
	home, _ := os.UserHomeDir() // files in the home directory belong to no project
	var module string
	for d := dir; d != home && d != filepath.Dir(d); d = filepath.Dir(d) {
		if exists(filepath.Join(d, file)) || exists(filepath.Join(d, ".git")) {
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
