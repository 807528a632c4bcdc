// Package schema is what ent generates the entities from.
package schema

import (
	"entgo.io/ent"
	"entgo.io/ent/schema/edge"
	"entgo.io/ent/schema/field"
)

// User has a secret, an enum, and an edge that leads back to it.
type User struct{ ent.Schema }

// Fields lists the columns.
func (User) Fields() []ent.Field {
	return []ent.Field{
		field.String("name"),
		field.String("password").Sensitive(),
		field.Enum("role").Values("admin", "guest").Default("guest"),
		field.Time("seen").Optional().Nillable(),
	}
}

// Edges lists the relations.
func (User) Edges() []ent.Edge { return []ent.Edge{edge.To("friends", User.Type)} }
