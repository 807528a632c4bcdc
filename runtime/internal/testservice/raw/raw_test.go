package raw

import (
	"encoding/json"
	"fmt"
	"testing"

	"github.com/mcpgen/mcpgen/runtime"
	"github.com/mcpgen/mcpgen/runtime/internal/testservice"
	"github.com/mcpgen/mcpgen/runtime/runtimetest"
)

func inputSchema(t *testing.T, c *runtimetest.Client) map[string]any {
	list, err := c.Session().ListTools(t.Context(), nil)
	if err != nil {
		t.Fatal(err)
	}
	return list.Tools[0].InputSchema.(map[string]any)
}

func TestAnEditPublishesWhatItEnforces(t *testing.T) {
	c := runtimetest.New(t, MCPService(), runtime.WithIgnoredArguments("force"), runtime.WithEdit(func(d *runtime.Draft) {
		testservice.Contains(t, d.Argument("datasource").Description, "Where to look.")
		d.Argument("datasource").Enum("dev")
		d.Argument("limit").Minimum(1)
		d.Argument("force").Hide()
	}))
	properties := inputSchema(t, c)["properties"].(map[string]any)
	datasource, _ := json.Marshal(properties["datasource"])
	if string(datasource) != `{"description":"Where to look.","enum":["dev"],"type":"string"}` || properties["force"] != nil {
		t.Errorf("the properties are %v", properties)
	}
	for args, want := range map[string]string{
		`{"datasource":"DEV","limit":"1","backup":"any","other":1}`: `{"backup":"any","datasource":"dev","force":false,"limit":1,"other":1}`,
		`{"limit":1}`:                       "datasource: missing",
		`{"datasource":"dev","limit":null}`: "limit: must be an integer",
	} {
		testservice.Contains(t, c.Call("raw", args).Text, want)
	}
	for _, key := range []string{"force", "FORCE", "Datasource"} {
		testservice.Contains(t, c.Call("raw", `{"datasource":"dev","limit":1,"`+key+`":true}`).Text, key+": unknown argument")
	}
}

func TestAnEditThatOnlyLooksChangesNothing(t *testing.T) {
	looks := runtime.WithEdit(func(d *runtime.Draft) { d.Arguments() })
	edited, plain := inputSchema(t, runtimetest.New(t, MCPService(), looks)), inputSchema(t, runtimetest.New(t, MCPService()))
	if fmt.Sprint(edited) != fmt.Sprint(plain) {
		t.Errorf("the schema %v became %v", plain, edited)
	}
}

func TestImpossibleEditsStopTheServer(t *testing.T) {
	for want, edit := range map[string]func(*runtime.Draft){
		"other rules of the schema name it":            func(d *runtime.Draft) { d.Argument("password").Hide() },
		"the $ref at /properties/to shares its schema": func(d *runtime.Draft) { d.Argument("from").Enum("a") },
		"cannot reach into a union":                    func(d *runtime.Draft) { d.Argument("target.id").Hide() },
	} {
		func() {
			defer func() { testservice.Contains(t, fmt.Sprint(recover()), want) }()
			runtime.NewServer(MCPService(), runtime.WithEdit(edit))
		}()
	}
}
