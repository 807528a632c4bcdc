package hosts

import (
	"encoding/json"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"
)

// The manual recommends this setting.
func TestLangChainNamesTheArgumentWithVerboseErrors(t *testing.T) {
	needHosts(t)
	t.Parallel()
	c := newConversation(t, langChain)
	c.useShop("stdio")
	c.start("--verbose-errors")
	if got := c.expect("place_order", badOrder, ""); kindOfMessage(got.text) != hostsMessage {
		t.Errorf("the model is told:\n%s", got.text)
	}
	c.finish()
}

// A strict schema requires every property. A model that follows one and has nothing to say about a
// Nullable must send null, which clears the field.
func TestOpenAIAgentsWithStrictSchemasCanLeaveANullableAlone(t *testing.T) {
	needHosts(t)
	t.Parallel()
	c := newConversation(t, openAIAgents)
	c.useShop("stdio")
	c.start("--strict")
	if !c.tool("place_order").Strict {
		t.Error("a tool without a Nullable should be strict")
	}
	c.expect("place_order", `{"sku": "BK-1", "quantity": null, "shipping": null}`, "place_order BK-1 2")
	tool := c.tool("update_customer")
	var schema struct{ Required []string }
	c.must(json.Unmarshal(tool.Schema, &schema))
	if tool.Strict || !slices.Equal(schema.Required, []string{"name"}) {
		t.Errorf("the model must send the note: strict is %t, and the schema is %s", tool.Strict, tool.Schema)
	}
	checkNullable(c)
	c.expect("update_customer", `{"name": "Ada", "notes": "late"}`, "", "notes: unknown argument")
	c.finish()
}

// After a second without an answer to server/discover, the AI SDK sends initialize on the same connection.
func TestAISDKConnectsToDev(t *testing.T) {
	needHosts(t)
	t.Parallel()
	c := newConversation(t, aiSDK)
	shop, err := filepath.Abs("shop")
	c.must(err)
	goEnv, err := exec.Command("go", "env", "GOCACHE", "GOMODCACHE", "GOROOT").Output()
	c.must(err)
	// The sleep makes the first build take that long on any machine.
	const script = `cd "$1" && sleep 1.5 && GOCACHE=$3 GOMODCACHE=$4 PATH=$5/bin:$PATH GOTOOLCHAIN=local exec mcpgen dev -- -journal "$2"`
	c.use(server{Command: append([]string{"sh", "-c", script, "sh", shop, c.journal}, strings.Split(strings.TrimSpace(string(goEnv)), "\n")...)})
	c.start()
	if revision := c.call("revision", `{}`).ran; revision != "2025-11-25" {
		t.Errorf("the library should have fallen back to initialize, but speaks %q", revision)
	}
	checkGoodCall(c)
	c.finish()
}
