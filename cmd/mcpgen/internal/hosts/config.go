package hosts

import (
	"cmp"
	"encoding/json"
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
	f, _ := parseFile(path, "") // blank text is an empty document
	return &Config{h, f}
}

// String returns the file's text.
func (c *Config) String() string { return c.file.String() }

// Save writes the file, unless it is unchanged.
func (c *Config) Save() (changed bool, err error) { return c.file.save() }

// Add adds an entry, or updates it and keeps the keys that the user added. It fails if a different
// server has the name, or if the host could not read the file.
func (c *Config) Add(e *Entry) error { return c.file.withPath(c.add(e)) }

func (c *Config) add(e *Entry) error {
	h, f := c.host, c.file
	if h.notInName != nil && h.notInName.MatchString(e.Name) {
		return fmt.Errorf("%s refuses %q in a server's name; give this one another --name", h.Name, h.notInName.FindString(e.Name))
	}
	if d, ok := f.document.(*jsonDocument); ok {
		if err := d.checkSyntax(h.syntax); err != nil {
			return err
		}
	}
	if f.hasMark && h.refusesMark {
		f.hasMark = false
		e.Notes = append(e.Notes, "The file's byte order mark was removed, because the host cannot read a file that has one.")
	}
	servers, err := f.members(h.section)
	if err != nil {
		return err
	}
	old := find(servers, e.Name)
	var have fileEntry
	if old != nil && (json.Unmarshal(old, &have) != nil || !have.isSameServer(e)) {
		return fmt.Errorf("it has another server named %q; give this one a --name, or --remove that one first", e.Name)
	}
	if !have.isEnabled() {
		e.Notes = append(e.Notes, fmt.Sprintf("The entry %s is turned off in the file, so the host will not use it until you turn it on.", e.Name))
	}
	set := func(value any, path ...string) {
		if err == nil {
			err = f.set(value, append([]string{h.section, e.Name}, path...)...)
		}
	}
	kind := h.urlType
	if e.command != nil {
		kind = h.commandType
	}
	if kind != "" && old == nil {
		set(kind, "type")
	}
	switch {
	case e.command == nil && have.HTTPURL != "": // Gemini CLI's older key, which it prefers to "url"
	case e.command == nil:
		set(e.url, h.urlKey)
	case h.commandIsList && old != nil: // it keeps the arguments that the user added
		set(slices.Concat(e.command[:1], have.commandLine()[1:]), "command")
	case h.commandIsList:
		set(e.command, "command")
	default:
		set(e.command[0], "command")
		if len(e.command) > 1 {
			set(e.command[1:], "args")
		}
	}
	h.addSettings(e, have, set)
	for _, header := range e.headers {
		switch {
		case !h.headersNameVariables:
			set(header.scheme+fmt.Sprintf(h.reference, header.variable), "headers", spellingIn(have.Headers, header.name))
		case header.scheme != "":
			set(header.variable, "bearer_token_env_var")
		default:
			set(header.variable, "env_http_headers", spellingIn(have.HeaderVariables, header.name))
		}
	}
	return err
}

// spellingIn returns a header's name in the letter case that an existing entry uses.
func spellingIn(headers map[string]scalar, name string) string {
	for key := range headers {
		if strings.EqualFold(key, name) {
			return key
		}
	}
	return name
}

func (l fileEntry) isSameServer(e *Entry) bool {
	if e.command == nil {
		return l.address() == e.url
	}
	command := l.commandLine()
	return slices.Equal(command, e.command) || command != nil && areBuildsOfSamePackage(command[0], e.command[0])
}

// Remove removes an entry.
func (c *Config) Remove(name string) error { return c.file.withPath(c.remove(name)) }

func (c *Config) remove(name string) error {
	servers, err := c.file.members(c.host.section)
	if err != nil {
		return err
	}
	if find(servers, name) != nil {
		return c.file.remove(c.host.section, name)
	}
	var names []string
	for _, m := range servers {
		names = append(names, m.key)
	}
	return fmt.Errorf("it has no server named %q%s", name, cmp.Or(suggest.Clause(name, names), "; --name says which to remove"))
}
