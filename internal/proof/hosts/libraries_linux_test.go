package hosts

import "testing"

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
