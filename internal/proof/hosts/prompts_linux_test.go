package hosts

import (
	"bytes"
	"os"
	"strings"
	"testing"
)

// opencode fetches each prompt with $1, $2 and so on as its arguments, and fills in the user's words itself.
func TestTypedPromptsInOpencode(t *testing.T) {
	needHosts(t)
	for _, test := range []struct {
		prompt string
		typed  []string
		ran    string // the only call that the function may get
		sent   []string
	}{
		{"review", []string{"Dune", "25"}, "review $1 100", []string{"Review Dune in 100 words.", "- words: 25"}},
		{"recommend", []string{"whales", "3"}, "", []string{"asks for books on a topic", "- topic: whales", "- count: 3"}},
	} {
		t.Run(test.prompt, func(t *testing.T) {
			t.Parallel()
			c := newConversation(t, opencode)
			c.useShop("stdio")
			c.prompt = test.typed[0]
			c.start(test.typed[1], "--command", "shop:"+test.prompt)
			for _, text := range test.sent {
				if !bytes.Contains(c.turn.Body, []byte(text)) {
					t.Errorf("the model is not sent %q", text)
				}
			}
			journal, err := os.ReadFile(c.journal)
			c.must(err)
			for line := range strings.Lines(string(journal)) {
				if strings.HasPrefix(line, test.prompt) && strings.TrimSpace(line) != test.ran {
					t.Errorf("the function ran as %q", line)
				}
			}
			c.finish()
		})
	}
}
