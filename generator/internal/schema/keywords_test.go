package schema

import (
	"cmp"
	"encoding/json"
	"go/token"
	"testing"

	invopop "github.com/invopop/jsonschema"

	"github.com/mcpgen/mcpgen/generator/internal/annotations"
	"github.com/mcpgen/mcpgen/generator/internal/model"
)

// A new row of the table fails here if invopop has no field for it. It then needs an ExtensionKey.
func TestEachCopiedKeywordReachesTheSchema(t *testing.T) {
	for _, spec := range annotations.KeywordSpecs {
		if spec.CopyTo == 0 || spec.Name == "nullable" {
			continue
		}
		k := annotations.NewKeyword(spec.Name, "7", token.Position{})
		if spec.Value.Usage == "" {
			k.Text = "true"
		}
		got, err := json.Marshal(applyRules(new(invopop.Schema), &model.Value{Rules: model.Rules{Keywords: annotations.Keywords{k}}}))
		if want := `{"` + cmp.Or(spec.ExtensionKey, spec.Name) + `":` + string(k.JSON()) + `}`; err != nil || string(got) != want {
			t.Errorf("%s gives %s and %v, want %s", k, got, err, want)
		}
	}
}
