package generators

import (
	"encoding/json"
	"maps"
	"reflect"
	"strings"
	"testing"

	"github.com/mcpgen/mcpgen/runtime/runtimetest"
)

type object = map[string]any

func TestPetsMeanWhatTheirOwnMarshalersSay(t *testing.T) {
	client := runtimetest.New(t, MCPService())
	for tool, every := range map[string]string{"oapi": "PT1H", "ogen": "1h0m0s"} {
		for _, members := range []string{
			`"nick":"Rex"`,
			`"nick":null,"note":null,"toys":null`,
			`"nick":"","note":"","age":0,"born":"2026-08-05","seen":"2026-08-05T09:30:00Z","every":"` + every + `","site":"https://example.com/",` +
				`"mail":"a@example.com","id":"f47ac10b-58cc-4372-a567-0e02b2c3d479","size":"s","tags":["a"],"toys":[],` +
				`"owner":{"name":"Kim"},"labels":{"a":"b"},"any":[1],"legs":0`,
		} {
			var pet object
			if err := json.Unmarshal([]byte(`{"name":"Rex","status":"sold",`+members+`}`), &pet); err != nil {
				t.Fatal(err)
			}
			got := runtimetest.Call[struct{ Echo, Sent object }](client, tool, pet)
			if !reflect.DeepEqual(got.Sent, pet) {
				t.Errorf("%s: %v would be sent on as %v", tool, pet, got.Sent)
			}
			if tags, _ := got.Echo["tags"].([]any); len(tags) == 0 { // a nil slice is sent as an empty one
				delete(got.Echo, "tags")
			}
			if !reflect.DeepEqual(got.Echo, pet) {
				t.Errorf("%s: %v came back as %v", tool, pet, got.Echo)
			}
		}

		res := client.Call(tool, object{"name": "Rex", "status": "solde", "size": "xl", "born": "soon", "owner": object{}})
		for _, problem := range []string{"- nick: missing", `did you mean "sold"?`, "- size: must be one of", "- born: ", "- owner.name: missing"} {
			if !strings.Contains(res.Text, problem) {
				t.Errorf("%s: %q is not in:\n%s", tool, problem, res.Text)
			}
		}
	}
}

func TestAnEntity(t *testing.T) {
	client := runtimetest.New(t, MCPService())
	user := object{"name": "Kim", "role": "admin"}
	if res := client.Call("ent", user); res.Text != `{"name":"Kim","role":"admin","edges":{"friends":[{"id":2,"edges":{}}]}}` {
		t.Errorf("the user came back as %s", res.Text)
	}
	maps.Copy(user, object{"role": "root", "Password": "x"})
	if res := client.Call("ent", user); !strings.Contains(res.Text, `- role: must be one of`) || !strings.Contains(res.Text, "- Password: unknown argument") {
		t.Errorf("a bad user got %s", res.Text)
	}
}
