// Package generators serves the types that ent, oapi-codegen and ogen write, with no annotation on them.
package generators

//go:generate go tool ent generate ./ent/schema
//go:generate go tool oapi-codegen -config oapi.yaml api.yaml
//go:generate go tool ogen -target ogen -package ogen -loglevel error api.yaml
//go:generate go tool mcpgen

import (
	"encoding/json"

	"example.com/generators/ent"
	"example.com/generators/oapi"
	"example.com/generators/ogen"
)

// Ent returns the user with a password and a friend.
//
//mcp:tool
//mcp:allow recursion
func Ent(user ent.User) *ent.User {
	user.Password, user.Edges.Friends = "hunter2", []*ent.User{{ID: 2, Password: "hunter2"}}
	return &user
}

// OAPI returns the pet, and what its own marshalers would send to the API.
//
//mcp:tool
//mcp:allow untyped
func OAPI(pet oapi.Pet) (echo oapi.Pet, sent json.RawMessage, err error) {
	sent, err = json.Marshal(pet)
	return pet, sent, err
}

// Ogen returns the pet, and what its own marshalers would send to the API.
//
//mcp:tool
//mcp:allow untyped
func Ogen(pet ogen.Pet) (echo ogen.Pet, sent json.RawMessage, err error) {
	sent, err = pet.MarshalJSON()
	return pet, sent, err
}
