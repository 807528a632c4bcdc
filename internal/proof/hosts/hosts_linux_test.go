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
	// isLibrary is true if it has no configuration file. Its script in .ci/hosts/libraries takes the server as arguments.
	isLibrary bool
	// badCall is what the model is told of a call that breaks a rule.
	badCall message
	// command writes the host's settings for the model API, and returns its command line and environment.
	command func(c *conversation) (args, env []string)
}

const (
	dummyKey   = "not-a-real-key"
	userPrompt = "Help me in the shop."
)

// message is a kind of message about a bad call, in the words of the manual's table.
type message string

const (
	ourMessage   message = "mcpgen's message"
	hostsMessage message = "The host's message, which names the argument"
	vagueMessage message = "The host's message, which names no argument"
)

var (
	claudeCode = host{
		name: "claude-code", title: "Claude Code", npmName: "@anthropic-ai/claude-code",
		badCall: ourMessage, command: claudeCodeCommand,
	}
	codex = host{
		name: "codex", title: "Codex", npmName: "@openai/codex",
		badCall: ourMessage, command: codexCommand,
	}
	gemini = host{
		name: "gemini", title: "Gemini CLI", npmName: "@google/gemini-cli",
		badCall: hostsMessage, command: geminiCommand,
	}
	opencode = host{
		name: "opencode", title: "opencode", npmName: "opencode-ai",
		badCall: ourMessage, command: opencodeCommand,
	}
	aiSDK = host{
		name: "ai-sdk", title: "Vercel's AI SDK", npmName: "@ai-sdk/mcp", isLibrary: true,
		badCall: ourMessage, command: libraryCommand,
	}
	openAIAgents = host{
		name: "openai-agents", title: "OpenAI Agents", npmName: "@openai/agents", isLibrary: true,
		badCall: ourMessage, command: libraryCommand,
	}
	langChain = host{
		name: "langchain", title: "LangChain", npmName: "@langchain/mcp-adapters", isLibrary: true,
		badCall: vagueMessage, command: libraryCommand,
	}

	allHosts = []host{claudeCode, aiSDK, openAIAgents, langChain}
)

// packageFile returns the path of a file in an installed package. Some packages' names have npm's name
// for the processor, which stands in for ARCH.
func packageFile(name string) string {
	return filepath.Join(installed, "node_modules", strings.ReplaceAll(name, "ARCH", strings.Replace(runtime.GOARCH, "amd64", "x64", 1)))
}

func claudeCodeCommand(c *conversation) (args, env []string) {
	args = []string{packageFile("@anthropic-ai/claude-code-linux-ARCH/claude"), "--allowedTools", "mcp__shop", "-p", userPrompt}
	return args, []string{
		"ANTHROPIC_BASE_URL=" + c.apiURL,
		"ANTHROPIC_API_KEY=" + dummyKey,
		"CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC=1",
	}
}

func codexCommand(c *conversation) (args, env []string) {
	c.writeHomeFile(".codex/config.toml", fmt.Sprintf(`
model = "gpt-5.1"
model_provider = "scripted"
check_for_update_on_startup = false
analytics.enabled = false
feedback.enabled = false
model_providers.scripted = { name = "scripted", base_url = "%s/v1", wire_api = "responses", env_key = "OPENAI_API_KEY" }
projects.%q.trust_level = "trusted"
`, c.apiURL, c.project))
	// With these two flags Codex asks nobody, which is when it could accept a confirmation unseen.
	args = []string{program("node"), packageFile("@openai/codex/bin/codex.js"), "-a", "never", "-s", "danger-full-access", "exec", "--skip-git-repo-check", userPrompt}
	return args, []string{"OPENAI_API_KEY=" + dummyKey}
}

func geminiCommand(c *conversation) (args, env []string) {
	c.writeHomeFile(".gemini/settings.json", `{
		"security": {"auth": {"selectedType": "gemini-api-key"}},
		"general": {"enableAutoUpdate": false, "enableAutoUpdateNotification": false},
		"privacy": {"usageStatisticsEnabled": false},
		"telemetry": {"enabled": false}
	}`)
	args = []string{program("node"), packageFile("@google/gemini-cli/bundle/gemini.js"), "--model", "gemini-2.5-pro", "--approval-mode", "yolo", "-p", userPrompt}
	return args, []string{
		"GOOGLE_GEMINI_BASE_URL=" + c.apiURL,
		"GEMINI_API_KEY=" + dummyKey,
		"GEMINI_CLI_TRUST_WORKSPACE=true",
		"GEMINI_CLI_NO_RELAUNCH=true",
	}
}

func opencodeCommand(c *conversation) (args, env []string) {
	// With OpenAI's models, opencode drops most keywords from schemas.
	c.writeHomeFile(".config/opencode/opencode.json", fmt.Sprintf(`{
		"model": "openai/gpt-5.1",
		"share": "disabled",
		"snapshot": false,
		"provider": {"openai": {"options": {"baseURL": "%s/v1", "apiKey": %q}}}
	}`, c.apiURL, dummyKey))
	return []string{packageFile("opencode-linux-ARCH/bin/opencode"), "run", "--title", "shop", userPrompt}, []string{
		"OPENCODE_DISABLE_AUTOUPDATE=1",
		"OPENCODE_DISABLE_MODELS_FETCH=1",
		"OPENCODE_DISABLE_DEFAULT_PLUGINS=1",
		"OPENCODE_DISABLE_LSP_DOWNLOAD=1",
	}
}

func libraryCommand(c *conversation) (args, env []string) {
	server, _ := json.Marshal(c.server) // it holds only strings
	return []string{program("node"), filepath.Join(work, c.host.name+".mjs"), string(server), userPrompt}, []string{
		"OPENAI_BASE_URL=" + c.apiURL + "/v1",
		"OPENAI_API_KEY=" + dummyKey,
		"OPENAI_AGENTS_DISABLE_TRACING=1",
	}
}
