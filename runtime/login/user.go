package login

import (
	"slices"
	"strings"
)

// User is what the provider says about someone who signs in.
type User struct {
	// ID is the provider's permanent ID for the user. It becomes the caller's ID.
	ID   string
	Name string
	// Email is set only if the provider says that it has verified the address. That
	// does not prove that the user still works there: use Domain for that.
	Email string

	// Domain is that of a Google Workspace account, from the claim "hd".
	Domain string
	// Tenant is the ID of an Entra tenant, from the claim "tid".
	Tenant string
	// Groups are the user's GitHub organizations, or else the values of the claim "groups".
	Groups []string

	// Claims holds all claims of the ID token and the user info, or the "login" and
	// "name" of a GitHub user. A number is a json.Number. They become the caller's Claims.
	Claims map[string]any
}

// Domain allows the accounts of these Google Workspace domains. It does not go by
// email addresses, since anyone can give a personal account an address of another domain.
func Domain(domains ...string) func(User) bool {
	return func(u User) bool { return containsFold(domains, u.Domain) }
}

// Tenant allows the members and guests of the Entra tenant with this ID.
func Tenant(id string) func(User) bool {
	return func(u User) bool { return containsFold([]string{id}, u.Tenant) }
}

// Organization allows the members of these GitHub organizations.
func Organization(names ...string) func(User) bool {
	return func(u User) bool {
		return slices.ContainsFunc(u.Groups, func(organization string) bool { return containsFold(names, organization) })
	}
}

// Group allows users whose claim "groups" has one of these values exactly.
func Group(names ...string) func(User) bool {
	return func(u User) bool {
		return slices.ContainsFunc(u.Groups, func(group string) bool { return group != "" && slices.Contains(names, group) })
	}
}

// Everyone allows all whom the provider signs in. Use it if the provider itself decides
// who may use the application, as Okta can. With Google or GitHub it lets in the whole world.
func Everyone(User) bool { return true }

// containsFold never finds an empty value, so that an unset setting lets nobody in.
func containsFold(list []string, value string) bool {
	return value != "" && slices.ContainsFunc(list, func(item string) bool { return strings.EqualFold(strings.TrimSpace(item), value) })
}
