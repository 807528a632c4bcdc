package importer

import (
	"encoding/json"
	"fmt"

	"github.com/dave/jennifer/jen"

	"github.com/mcpgen/mcpgen/generator/contract"
	"github.com/mcpgen/mcpgen/runtime/bind"
)

// iterator returns the method that follows a tool's pages, or false if the tool is not paged.
// call is the method that gets one page.
func (im *importer) iterator(t contract.Tool, call request) (request, bool) {
	var item goType
	var yields string
	switch kind, _ := json.Marshal(t.Meta[bind.PageKey]); string(kind) {
	case `"items"`:
		item, yields = itemType(call.out), "each item"
	case `"text"`:
		item, yields = stringType, "the text of each page"
	default:
		return request{}, false
	}
	r := request{im.newMethod("tool", t.Name, call.name+"All"), "Items", t.Name}
	r.in, r.out = call.in, item
	r.doc = prose(fmt.Sprintf("%s yields %s of [Client.%s], and asks for the next page when it is needed. An error ends it.", r.name, yields, call.name))
	return r, true
}

// itemType returns the type of a page's items. It is raw JSON if the tool publishes no output schema.
func itemType(page goType) goType {
	if d, ok := page.(*decl); ok {
		for _, f := range d.fields {
			if list, ok := f.typ.(sliceOf); ok && f.key == "items" {
				return list.elem
			}
		}
	}
	return rawType
}

// iteratorSignature is [method.signature] for a method that yields values of type out.
func (fn *method) iteratorSignature() *jen.Statement {
	return jen.Id(fn.name).Params(fn.params()...).Qual("iter", "Seq2").Types(fn.out.code(), jen.Error())
}
