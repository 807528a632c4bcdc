package hosts

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"strings"
)

// Server is an entry of a configuration, with its references filled in.
type Server struct {
	Name string
	Err  error // why the entry cannot be used; the other fields are then incomplete

	Command []string
	Env     []string // as NAME=value
	Dir     string

	URL     string
	Headers []string // as "Name: value"
}

// fileEntry is an entry in the format of any host.
type fileEntry struct {
	Command     words             `json:"command"`
	Args        []string          `json:"args"`
	Env         map[string]scalar `json:"env"`
	Environment map[string]scalar `json:"environment"`
	Forwarded   json.RawMessage   `json:"env_vars"`
	EnvFile     string            `json:"envFile"`
	Cwd         string            `json:"cwd"`

	URL             string            `json:"url"`
	ServerURL       string            `json:"serverUrl"`
	HTTPURL         string            `json:"httpUrl"`
	Headers         map[string]scalar `json:"headers"`
	HTTPHeaders     map[string]scalar `json:"http_headers"`
	HeaderVariables map[string]scalar `json:"env_http_headers"`
	TokenVariable   string            `json:"bearer_token_env_var"`

	Disabled bool  `json:"disabled"`
	Enabled  *bool `json:"enabled"`
}

func (l fileEntry) address() string { return cmp.Or(l.HTTPURL, l.URL, l.ServerURL) }

func (l fileEntry) isEnabled() bool { return !l.Disabled && (l.Enabled == nil || *l.Enabled) }

// commandLine returns the program and its arguments, or nil.
func (l fileEntry) commandLine() []string {
	if len(l.Command) == 0 || l.Command[0] == "" {
		return nil
	}
	return slices.Concat([]string(l.Command), l.Args)
}

// words is a list of strings, or one string.
type words []string

func (w *words) UnmarshalJSON(data []byte) error {
	if data[0] == '"' {
		data = slices.Concat([]byte("["), data, []byte("]"))
	}
	return json.Unmarshal(data, (*[]string)(w))
}

// scalar is a string, or the text of a number or boolean.
type scalar string

func (s *scalar) UnmarshalJSON(data []byte) error {
	if !strings.ContainsAny(string(data[:1]), `"{[n`) {
		*s = scalar(data)
		return nil
	}
	return json.Unmarshal(data, (*string)(s))
}

// Servers returns the enabled servers in any host's file, in the file's order.
func Servers(path string) ([]Server, error) {
	f, err := readFile(path)
	if err != nil {
		return nil, err
	}
	entries, section, err := f.entries()
	if err != nil {
		return nil, f.withPath(err)
	}
	x, err := newExpander(path, section)
	if err != nil {
		return nil, err
	}
	var servers []Server
	seen := map[string]bool{}
	for _, m := range entries {
		if seen[m.key] {
			return nil, f.withPath(fmt.Errorf("line %d: two servers are named %q", lineAt(f.String(), m.start), m.key))
		}
		seen[m.key] = true
		var l fileEntry
		if wrong, ok := errors.AsType[*json.UnmarshalTypeError](json.Unmarshal(m.value, &l)); ok {
			servers = append(servers, Server{Name: m.key, Err: fmt.Errorf("%s cannot be a JSON %s", cmp.Or(wrong.Field, "the entry"), wrong.Value)})
		} else if l.isEnabled() {
			servers = append(servers, x.server(m.key, l))
		}
	}
	if len(servers) == 0 {
		return nil, f.withPath(errors.New(`it has no enabled server under "mcpServers", "servers", "mcp_servers" or "mcp"`))
	}
	return servers, nil
}

// entries returns the entries of the servers, and the last key under which it found any.
func (f *file) entries() (entries []member, section string, err error) {
	for _, key := range []string{"mcpServers", "servers", "mcp_servers", "mcp"} {
		if key == "mcp" && (entries != nil || filepath.Base(filepath.Dir(f.path)) == ".gemini") { // Gemini CLI keeps other settings there
			break
		}
		found, err := f.members(key)
		if err != nil {
			return nil, "", err
		}
		if found != nil {
			entries, section = append(entries, found...), key
		}
	}
	return entries, section, nil
}

func (x expander) server(name string, l fileEntry) Server {
	s := Server{Name: name}
	fill := func(text string) string {
		text, err := x.expand(text)
		s.Err = cmp.Or(s.Err, err)
		return text
	}
	pairs := func(values map[string]scalar, separator string) (lines []string) {
		for _, key := range slices.Sorted(maps.Keys(values)) {
			lines = append(lines, key+separator+fill(string(values[key])))
		}
		return lines
	}
	switch {
	case l.EnvFile != "":
		s.Err = errors.New(`mcpgen does not read envFile; name the variables under "env"`)
	case l.commandLine() != nil:
		for _, word := range l.commandLine() {
			s.Command = append(s.Command, fill(word))
		}
		maps.DeleteFunc(l.Env, x.onlyForwards)
		maps.DeleteFunc(l.Environment, x.onlyForwards)
		s.Env = append(pairs(l.Env, "="), pairs(l.Environment, "=")...)
		s.Dir = fill(l.Cwd)
		if !filepath.IsAbs(s.Dir) {
			s.Dir = filepath.Join(x.project, s.Dir)
		}
	case l.address() != "":
		s.URL = fill(l.address())
		headers, err := l.codexHeaders()
		s.Headers = append(pairs(l.Headers, ": "), pairs(headers, ": ")...)
		s.Err = cmp.Or(s.Err, err)
		if !strings.Contains(s.URL, "://") {
			s.Err = cmp.Or(s.Err, errors.New("the URL must start with http:// or https://"))
		}
	default:
		s.Err = errors.New(`the entry has neither "command" nor "url"`)
	}
	return s
}

// codexHeaders returns the headers that Codex would send. It leaves out one whose variable is unset, unless that is the token.
func (l fileEntry) codexHeaders() (map[string]scalar, error) {
	headers := map[string]scalar{}
	for key, value := range l.HTTPHeaders {
		headers[http.CanonicalHeaderKey(key)] = value
	}
	for key, name := range l.HeaderVariables {
		if value := os.Getenv(string(name)); value != "" {
			headers[http.CanonicalHeaderKey(key)] = scalar(value)
		}
	}
	if l.TokenVariable == "" {
		return headers, nil
	}
	token, err := lookUpVariable(l.TokenVariable)
	headers["Authorization"] = scalar("Bearer " + token)
	return headers, err
}
