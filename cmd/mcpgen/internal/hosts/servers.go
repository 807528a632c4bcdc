package hosts

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"regexp"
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
	Command   string            `json:"command"`
	Args      []string          `json:"args"`
	Env       map[string]scalar `json:"env"`
	EnvFile   string            `json:"envFile"`
	Cwd       string            `json:"cwd"`
	URL       string            `json:"url"`
	ServerURL string            `json:"serverUrl"`
	Headers   map[string]scalar `json:"headers"`
	Disabled  bool              `json:"disabled"`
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
	env, err := newExpander(path)
	if err != nil {
		return nil, err
	}
	var servers []Server
	seen := map[string]bool{}
	for _, section := range []string{"mcpServers", "servers"} {
		entries, err := f.get(section)
		if err != nil {
			return nil, f.withPath(err)
		}
		if entries == nil || entries.Value.Kind() != '{' {
			continue
		}
		for _, m := range membersOf(entries) {
			if seen[m.key] {
				return nil, f.withPath(fmt.Errorf("line %d: two servers are named %q", f.line(m.start), m.key))
			}
			seen[m.key] = true
			var l fileEntry
			if wrong, ok := errors.AsType[*json.UnmarshalTypeError](decode(m.value, &l)); ok {
				servers = append(servers, Server{Name: m.key, Err: fmt.Errorf("%s cannot be a JSON %s", cmp.Or(wrong.Field, "the entry"), wrong.Value)})
			} else if !l.Disabled {
				servers = append(servers, env.server(m.key, l))
			}
		}
	}
	if len(servers) == 0 {
		return nil, f.withPath(errors.New(`it has no enabled server under "mcpServers" or "servers"`))
	}
	return servers, nil
}

// expander expands the references in a file's entries. Its fields follow from the file's path.
type expander struct {
	project string // where its servers start
	literal bool   // the host expands no references
}

func newExpander(path string) (expander, error) {
	path, err := filepath.Abs(path)
	dir := filepath.Dir(path)
	if base := filepath.Base(dir); base == ".vscode" || base == ".cursor" {
		dir = filepath.Dir(dir)
	}
	return expander{dir, filepath.Base(path) == desktopFile}, err
}

var reference = regexp.MustCompile(`\$\{([^{}]+)\}`)

func (x expander) server(name string, l fileEntry) Server {
	s := Server{Name: name}
	fill := func(text string) string {
		if x.literal {
			return text
		}
		return reference.ReplaceAllStringFunc(text, func(found string) string {
			value, err := x.lookUp(found[2 : len(found)-1])
			s.Err = cmp.Or(s.Err, err)
			return value
		})
	}
	pairs := func(values map[string]scalar, separator string) (lines []string) {
		for _, key := range slices.Sorted(maps.Keys(values)) {
			lines = append(lines, key+separator+fill(string(values[key])))
		}
		return lines
	}
	switch address := cmp.Or(l.URL, l.ServerURL); {
	case l.EnvFile != "":
		s.Err = errors.New(`mcpgen does not read envFile; name the variables under "env"`)
	case l.Command != "":
		for _, word := range append([]string{l.Command}, l.Args...) {
			s.Command = append(s.Command, fill(word))
		}
		s.Env = pairs(l.Env, "=")
		s.Dir = fill(l.Cwd)
		if !filepath.IsAbs(s.Dir) {
			s.Dir = filepath.Join(x.project, s.Dir)
		}
	case address != "":
		s.URL, s.Headers = fill(address), pairs(l.Headers, ": ")
		if !strings.Contains(s.URL, "://") {
			s.Err = cmp.Or(s.Err, errors.New("the URL must start with http:// or https://"))
		}
	default:
		s.Err = errors.New(`the entry has neither "command" nor "url"`)
	}
	return s
}

// predefined holds the references of VS Code and Cursor that are not environment variables.
var predefined = map[string]func(expander) (string, error){
	"workspaceFolder":         func(x expander) (string, error) { return x.project, nil },
	"workspaceFolderBasename": func(x expander) (string, error) { return filepath.Base(x.project), nil },
	"userHome":                func(expander) (string, error) { return os.UserHomeDir() },
	"pathSeparator":           func(expander) (string, error) { return string(filepath.Separator), nil },
	"/":                       func(expander) (string, error) { return string(filepath.Separator), nil },
}

func isPredefined(name string) bool { return predefined[name] != nil }

// lookUp returns the value of the reference ${name}.
func (x expander) lookUp(name string) (string, error) {
	if isPredefined(name) {
		return predefined[name](x)
	}
	if id, ok := strings.CutPrefix(name, "input:"); ok {
		name = variableFor(id)
	}
	name, fallback, hasFallback := strings.Cut(strings.TrimPrefix(name, "env:"), ":-")
	value, isSet := os.LookupEnv(name)
	switch {
	case hasFallback:
		return cmp.Or(value, fallback), nil
	case strings.Contains(name, ":"):
		return "", fmt.Errorf("mcpgen cannot fill in ${%s}", name)
	case !isSet:
		return "", fmt.Errorf("set the environment variable %s", name)
	}
	return value, nil
}
