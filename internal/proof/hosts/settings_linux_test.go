package hosts

import (
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"
)

// After mcpgen install, a server gets the variables that are set where the host starts, and its defaults for the rest.
func TestSettingsReachTheServer(t *testing.T) {
	needHosts(t)
	for _, h := range allHosts {
		if h.file == "" {
			continue
		}
		t.Run(h.name, func(t *testing.T) {
			t.Parallel()
			c := newConversation(t, h)
			report := filepath.Join(c.home, "report")
			c.env = append(c.env, "SHOP_REPORT="+report)
			c.writeFile(c.project, h.file, h.fileText)
			c.installShopFromSource()
			c.start()
			c.call("revision", `{}`)
			c.finish()
			if got, err := os.ReadFile(report); string(got) != serverKey+" eu" {
				t.Errorf("the server has the settings %q, %v", got, err)
			}
		})
	}
}

// installShopFromSource gives Go to mcpgen install alone, and not to the host.
func (c *conversation) installShopFromSource() {
	shop, err := filepath.Abs("shop")
	c.must(err)
	output, err := exec.Command("go", "env", "GOCACHE", "GOMODCACHE", "GOROOT").Output()
	c.must(err)
	values, hostEnv := strings.Split(string(output), "\n"), c.env
	c.env = slices.Concat(hostEnv, []string{"GOCACHE=" + values[0], "GOMODCACHE=" + values[1], "PATH=" + values[2] + "/bin:/usr/bin:/bin", "GOTOOLCHAIN=local"})
	c.mcpgen("install", c.host.name, shop)
	c.env = hostEnv
}
