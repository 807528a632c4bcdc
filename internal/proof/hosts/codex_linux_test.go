package hosts

import (
	"encoding/json"
	"os"
	"path/filepath"
	"testing"
)

// The manual recommends both settings. Without the limit, Codex cuts each page for a model that it does not know.
func TestCodexWithTheManualsSettings(t *testing.T) {
	needHosts(t)
	t.Parallel()
	c := newConversation(t, codex)
	c.mcpgen("install", "codex", "--name", "shop", "--command", `sh -c 'test -n "$SHOP_TOKEN" && exec shop'`)
	entry, err := os.ReadFile(filepath.Join(c.project, codex.file))
	c.must(err)
	c.writeFile(c.project, codex.file, string(entry)+`env_vars = ["SHOP_TOKEN"]`)
	c.start("--model", "unheard-of", "--config", "tool_output_token_limit=10000")
	checkPages(c)
	c.finish()
}

// Most of Codex's models call tools from JavaScript, and read only what their script prints.
func TestCodexWithAModelThatWritesScripts(t *testing.T) {
	needHosts(t)
	t.Parallel()
	c := newConversation(t, codex)
	c.useShop("stdio")
	c.start("--model", "gpt-6.1-sol")
	c.expect("exec", `text(ALL_TOOLS.find(tool => tool.name.endsWith("place_order")))`, "", "1 to 37; default 2")
	c.expect("exec", `text(await tools.mcp__shop__empty_shelf({shelf: "poetry"}))`, "", "did not run")
	c.expect("exec", `text(await tools.mcp__shop__track_parcel({id: 9007199254740993}))`, "", "must be sent in quotes")
	c.expect("exec", `text(await tools.mcp__shop__track_parcel({id: "9007199254740993"}))`, "track_parcel 9007199254740993", "9007199254740993")
	readCatalog(c, func(arguments string) outcome {
		return c.call("exec", `text((await tools.mcp__shop__list_catalog(`+arguments+`)).structuredContent)`)
	})
	c.expect("exec", `text(await tools.mcp__shop__list_catalog({limit: 400}))`, "", "truncated output") // as the manual warns
	c.finish()
}

// A script that prints a whole result prints its page twice, as text and as structured content.
// The manual recommends this budget for that.
func TestCodexScriptsCanPrintWholeResultsWithASmallerBudget(t *testing.T) {
	needHosts(t)
	t.Parallel()
	c := newConversation(t, codex)
	c.use(server{Command: []string{program("shop"), "-budget", "16000"}})
	c.start("--model", "gpt-6.1-sol")
	readCatalog(c, func(arguments string) outcome {
		var result struct{ StructuredContent json.RawMessage }
		c.decodeResult(c.call("exec", `text(await tools.mcp__shop__list_catalog(`+arguments+`))`).text, &result)
		return outcome{text: string(result.StructuredContent)}
	})
	c.finish()
}
