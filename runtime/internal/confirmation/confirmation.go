// Package confirmation defines the form with which a server asks the user to confirm a call.
//
// Some hosts accept a form without fields and show the user nothing. So the form
// has one required boolean, and no default that a host could send in the user's place.
package confirmation

import (
	"encoding/json"
	"reflect"
)

// Field is the name of the form's only field.
const Field = "confirm"

// Form is the form's JSON Schema.
const Form = `{"type":"object","properties":{"` + Field + `":{"type":"boolean","title":"Confirm",` +
	`"description":"Whether to go ahead."}},"required":["` + Field + `"]}`

// Is reports whether schema is [Form]. A proxy may have reordered its keys.
func Is(schema []byte) bool {
	var got, want any
	_ = json.Unmarshal([]byte(Form), &want) // it is valid
	return json.Unmarshal(schema, &got) == nil && reflect.DeepEqual(got, want)
}
