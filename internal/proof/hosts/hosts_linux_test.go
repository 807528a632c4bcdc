package hosts

import (
	"encoding/json"
	"fmt"
	"path/filepath"
	"runtime"
	"strings"
)

// host says how to run one of the programs that .ci/hosts/package.json pins.
type host struct {
	name    string // for a program, also its name in mcpgen install
	title   string
	npmName string
	// programPackage is installed in place of npmName, which would bring builds for other systems too.
	programPackage string
	// file is its configuration in a project, and fileText what the user has there before mcpgen install.
	// A library has none. Its script in .ci/hosts/libraries takes the server as arguments.
	file, fileText string
	// badCall is what the model is told of a call that breaks a rule.
	badCall message
	// command writes the host's settings for the model API, and returns its command line and environment.
	command func(c *conversation) (args, env []string)
}

const dummyKey = "not-a-real-key"

// message is a kind of message about a bad call, in the words of the manual's table.
type message string

const (
	ourMessage   message = "mcpgen's message"
	hostsMessage message = "The host's message, which names the argument"
	vagueMessage message = "The host's message, which names no argument"
)

var (
	claudeCode = host{
		name: "claude-code", title: "Claude Code", npmName: "@anthropic-ai/claude-code", programPackage: "@anthropic-ai/claude-code-linux-ARCH",
		file: ".mcp.json", fileText: "{\n\t\"mcpServers\": {}\n}\n",
		badCall: ourMessage, command: claudeCodeCommand,
	}
	codex = host{
		name: "codex", title: "Codex", npmName: "@openai/codex",
		file: ".codex/config.toml", fileText: "# Ours.\n[mcp_servers.old]\ncommand = 'old'\nenabled = false\n",
		badCall: ourMessage, command: codexCommand,
	}
	gemini = host{
		name: "gemini", title: "Gemini CLI", npmName: "@google/gemini-cli",
		file: ".gemini/settings.json", fileText: "{\n\t// Ours.\n\t\"ui\": {\"hideTips\": true}\n}\n",
		badCall: hostsMessage, command: geminiCommand,
	}
	opencode = host{
		name: "opencode", title: "opencode", npmName: "opencode-ai", programPackage: "opencode-linux-ARCH",
		file: "opencode.jsonc", fileText: "{\n\t// Ours.\n\t\"autoupdate\": false,\n}\n",
		badCall: ourMessage, command: opencodeCommand,
	}
	aiSDK = host{
		name: "ai-sdk", title: "Vercel's AI SDK", npmName: "@ai-sdk/mcp",
		badCall: ourMessage, command: libraryCommand,
	}
	openAIAgents = host{
		name: "openai-agents", title: "OpenAI Agents", npmName: "@openai/agents",
		badCall: ourMessage, command: libraryCommand,
	}
	langChain = host{
		name: "langchain", title: "LangChain", npmName: "@langchain/mcp-adapters",
		badCall: vagueMessage, command: libraryCommand,
	}

	allHosts = []host{claudeCode, codex, gemini, opencode, aiSDK, openAIAgents, langChain}
)

// packageFile returns the path of a file in an installed package. Some packages' names have npm's name
// for the processor, which stands in for ARCH.
func packageFile(name string) string {
	return filepath.Join(installed, "node_modules", strings.ReplaceAll(name, "ARCH", strings.Replace(runtime.GOARCH, "amd64", "x64", 1)))
}

func claudeCodeCommand(c *conversation) (args, env []string) {
	args = []string{packageFile("@anthropic-ai/claude-code-linux-ARCH/claude"), "--allowedTools", "mcp__shop", "-p", c.prompt}
	return args, []string{
		"ANTHROPIC_BASE_URL=" + c.apiURL,
		"ANTHROPIC_API_KEY=" + dummyKey,
		"CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC=1",
	}
}

func codexCommand(c *conversation) (args, env []string) {
	c.writeFile(c.home, ".codex/config.toml", fmt.Sprintf(`
model = "gpt-5.5"
# With these two settings Codex asks nobody, which is when it could accept a confirmation unseen.
approval_policy = "never"
sandbox_mode = "danger-full-access"
model_provider = "scripted"
check_for_update_on_startup = false
analytics.enabled = false
feedback.enabled = false
model_providers.scripted = { name = "scripted", base_url = "%s/v1", wire_api = "responses", env_key = "OPENAI_API_KEY" }
projects.%q.trust_level = "trusted"
`, c.apiURL, c.project))
	args = []string{program("node"), packageFile("@openai/codex/bin/codex.js"), "exec", "--skip-git-repo-check", c.prompt}
	return args, []string{"OPENAI_API_KEY=" + dummyKey}
}

func geminiCommand(c *conversation) (args, env []string) {
	c.writeFile(c.home, ".gemini/settings.json", `{
		"security": {"auth": {"selectedType": "gemini-api-key"}},
		"general": {"enableAutoUpdate": false, "enableAutoUpdateNotification": false},
		"privacy": {"usageStatisticsEnabled": false},
		"telemetry": {"enabled": false}
	}`)
	args = []string{program("node"), packageFile("@google/gemini-cli/bundle/gemini.js"), "--model", "gemini-2.5-pro", "--approval-mode", "yolo", "-p", c.prompt}
	return args, []string{
		"GOOGLE_GEMINI_BASE_URL=" + c.apiURL,
		"GEMINI_API_KEY=" + dummyKey,
		"GEMINI_CLI_TRUST_WORKSPACE=true",
		"GEMINI_CLI_NO_RELAUNCH=true",
	}
}

func opencodeCommand(c *conversation) (args, env []string) {
	// With OpenAI's models, opencode drops most keywords from schemas.
	c.writeFile(c.home, ".config/opencode/opencode.json", fmt.Sprintf(`{
		"model": "openai/gpt-5.1",
		"share": "disabled",
		"snapshot": false,
		"provider": {"openai": {"options": {"baseURL": "%s/v1", "apiKey": %q}}}
	}`, c.apiURL, dummyKey))
	return []string{packageFile("opencode-linux-ARCH/bin/opencode"), "run", "--title", "shop", c.prompt}, []string{
		"OPENCODE_DISABLE_AUTOUPDATE=1",
		"OPENCODE_DISABLE_MODELS_FETCH=1",
		"OPENCODE_DISABLE_DEFAULT_PLUGINS=1",
		"OPENCODE_DISABLE_LSP_DOWNLOAD=1",
		"npm_config_offline=true", // or it keeps trying to install its library for plugins
	}
}

func libraryCommand(c *conversation) (args, env []string) {
	server, _ := json.Marshal(c.server) // it holds only strings
	return []string{program("node"), filepath.Join(work, c.host.name+".mjs"), string(server), c.prompt}, []string{
		"OPENAI_BASE_URL=" + c.apiURL + "/v1",
		"OPENAI_API_KEY=" + dummyKey,
		"OPENAI_AGENTS_DISABLE_TRACING=1",
	}
}
