package hosts

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"slices"
	"strings"

	"github.com/mcpgen/mcpgen/internal/suggest"
)

// Config is a host's file, open for editing. Nothing is written before [Config.Save].
type Config struct {
	host Host
	file *file
}

// Open reads the host's file at path, which need not exist.
func (h Host) Open(path string) (*Config, error) {
	f, err := readFile(path)
	if errors.Is(err, fs.ErrNotExist) {
		return h.Blank(path), nil
	}
	return &Config{h, f}, err
}

// Blank returns a configuration without servers.
func (h Host) Blank(path string) *Config {
	f, _ := parseFile(path, "") // blank text is an empty object
	return &Config{h, f}
}

// String returns the file's text.
func (c *Config) String() string { return c.file.text }

// Save writes the file, unless it is unchanged.
func (c *Config) Save() (changed bool, err error) { return c.file.save() }

// Add adds an entry, or updates it and keeps the keys that the user added. It fails if a different
// server has the name.
func (c *Config) Add(e *Entry) error { return c.file.withPath(c.add(e)) }

func (c *Config) add(e *Entry) error {
	old, err := c.file.get(c.host.section, e.Name)
	if err != nil {
		return err
	}
	if old != nil {
		var have fileEntry
		if decode(old, &have) != nil || !have.isSameServer(e) {
			return fmt.Errorf("it has another server named %q; give this one a --name, or --remove that one first", e.Name)
		}
	}
	set := func(value any, path ...string) {
		if err == nil {
			err = c.file.set(value, append([]string{c.host.section, e.Name}, path...)...)
		}
	}
	kind, key, value := "http", c.host.urlKey, e.url
	if e.command != nil {
		kind, key, value = "stdio", "command", e.command[0]
	}
	if c.host.hasType && old == nil {
		set(kind, "type")
	}
	set(value, key)
	if len(e.command) > 1 {
		set(e.command[1:], "args")
	}
	for _, pair := range e.headers {
		set(pair[1], "headers", c.headerName(e.Name, pair[0]))
	}
	for _, in := range e.inputs {
		err = cmp.Or(err, c.addInput(in))
	}
	return err
}

// headerName returns a header's name in the letter case that the existing entry uses.
func (c *Config) headerName(name, header string) string {
	if headers, _ := c.file.get(c.host.section, name, "headers"); headers != nil {
		for _, m := range membersOf(headers) {
			if strings.EqualFold(m.key, header) {
				return m.key
			}
		}
	}
	return header
}

func (l fileEntry) isSameServer(e *Entry) bool {
	if e.command == nil {
		return cmp.Or(l.URL, l.ServerURL) == e.url
	}
	return l.Command == e.command[0] && slices.Equal(l.Args, e.command[1:]) || areBuildsOfSamePackage(l.Command, e.command[0])
}

func (c *Config) addInput(in input) error {
	inputs, err := c.file.get("inputs")
	switch {
	case err != nil:
		return err
	case inputs == nil:
		return c.file.set([]input{in}, "inputs")
	case inputs.Value.Kind() != '[':
		return errors.New(`"inputs" must be an array`)
	case slices.ContainsFunc(membersOf(inputs), func(m member) bool { return inputID(m) == in.ID }):
		return nil
	}
	return c.file.add(inputs, "", in)
}

func inputID(m member) string {
	var in input
	_ = decode(m.value, &in) // a malformed input has no ID
	return in.ID
}

// Remove removes an entry, and the inputs that no other entry refers to.
func (c *Config) Remove(name string) error { return c.file.withPath(c.remove(name)) }

func (c *Config) remove(name string) error {
	f := c.file
	entry, err := f.get(c.host.section, name)
	if err != nil {
		return err
	}
	var names []string
	servers, _ := f.get(c.host.section) // getting the entry would have failed first
	if servers != nil {
		for _, m := range membersOf(servers) {
			names = append(names, m.key)
		}
	}
	if entry == nil {
		return fmt.Errorf("it has no server named %q%s", name, cmp.Or(suggest.Clause(name, names), "; --name says which to remove"))
	}
	removed := f.text[entry.StartOffset:entry.EndOffset]
	err = f.remove(servers, slices.Index(names, name))
	for err == nil {
		inputs, _ := f.get("inputs")
		if inputs == nil {
			break
		}
		i := slices.IndexFunc(membersOf(inputs), func(m member) bool {
			reference := "${input:" + inputID(m) + "}"
			return strings.Contains(removed, reference) && !strings.Contains(f.text, reference)
		})
		if i < 0 {
			break
		}
		err = f.remove(inputs, i)
	}
	return err
}
