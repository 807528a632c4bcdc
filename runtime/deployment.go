package runtime

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/mcpgen/mcpgen/internal/suggest"
)

// This file has the options by which deployments of one program differ. They are
// applied once, when a service is added, so they add nothing to the cost of a call.

// deployment is the part of a config that these options set.
type deployment struct {
	name         string
	instructions *string
	groups       []string // nil means that every entry is served
	readOnly     bool
	publicErrors bool

	edits []func(*Draft)
	// edited is set by WithEdit, so that only the servers that use it link its code.
	edited func(*deployment, *entry) (_ *entry, isHidden bool, _ error)
}

// WithName replaces the name that the source gives the server.
func WithName(name string) Option {
	if strings.TrimSpace(name) == "" {
		panic("runtime: WithName needs a name that is not blank")
	}
	return func(c *config) { c.name = name }
}

// WithInstructions replaces the instructions of all the server's services. With
// "" the server has none.
func WithInstructions(text string) Option { return func(c *config) { c.instructions = &text } }

// WithGroups serves only the generated entries that are in at least one of the
// groups. Several uses add up. An entry that is in no group is left out, and so
// is every entry if no group is named.
//
// If a group is in none of the services that have been added when serving
// begins, [Server.Run] and [Server.ServeTransport] return an error, and
// [Server.Handler] and [Service.AddTo] panic.
func WithGroups(names ...string) Option {
	return func(c *config) {
		c.groups = append([]string{}, c.groups...)
		for _, name := range names {
			c.groups = append(c.groups, strings.TrimSpace(name)) // as split from a flag such as "a, b"
		}
	}
}

// WithReadOnly leaves out every tool that lacks the hint [ReadOnly], including
// those that are added through [Server.SDK]. Resources and prompts stay.
func WithReadOnly() Option { return func(c *config) { c.readOnly = true } }

// WithPublicErrors lets the model read the whole text of every error that a
// function or middleware returns, as go-sdk and mcp-go do. Panics stay private.
func WithPublicErrors() Option { return func(c *config) { c.publicErrors = true } }

// deploy returns a copy of the service that has only what this deployment serves.
// The service itself does not change, since other servers may have it too.
func (d *deployment) deploy(source *Service) *Service {
	s := *source
	s.source, s.entries = source, nil
	var errs []error
	for _, unedited := range source.entries {
		e, isHidden := unedited, false
		s.groups = append(s.groups, e.Groups...)
		if d.edited != nil {
			var err error
			e, isHidden, err = d.edited(d, e)
			s.groups, errs = append(s.groups, e.Groups...), append(errs, err)
		}
		if !isHidden && d.serves(e) {
			s.entries, errs = append(s.entries, e), append(errs, unedited.checkDefaults()...)
		}
	}
	if err := errors.Join(errs...); err != nil {
		panic(err)
	}
	return &s
}

func (d *deployment) serves(e *entry) bool { return d.hasGroupOf(e) && !d.refusesWrites(e) }

func (d *deployment) hasGroupOf(e *entry) bool {
	return d.groups == nil || slices.ContainsFunc(e.Groups, func(group string) bool { return slices.Contains(d.groups, group) })
}

func (d *deployment) refusesWrites(e *entry) bool { return d.readOnly && e.Hints&ReadOnly == 0 }

// checkGroups returns an error if [WithGroups] names a group that no service has had.
func (c *core) checkGroups() error {
	known := c.registry.Load().groups
	for _, name := range c.config.groups {
		switch {
		case known == nil:
			return fmt.Errorf("runtime: WithGroups names %q, but the server has no groups; put entries in one with //mcp:group", name)
		case !slices.Contains(known, name):
			return fmt.Errorf("runtime: WithGroups names the unknown group %q (the groups are %s)%s", name, strings.Join(known, ", "), suggest.Clause(name, known))
		}
	}
	return nil
}
