package hosts

import (
	"cmp"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
)

// expander fills in the references in a file's entries, as the file's host would.
type expander struct {
	dir        string         // the file's folder
	project    string         // where its servers start
	references *regexp.Regexp // nil if the host fills in none
}

// In each of these, the one group that matches holds what is referred to.
var (
	reference         = regexp.MustCompile(`\$\{([^{}]+)\}`)
	geminiReference   = regexp.MustCompile(`\$\{([^{}]+)\}|\$([A-Za-z_]\w*)`)
	opencodeReference = regexp.MustCompile(`\{((?:env|file):[^{}]+)\}`)
)

// newExpander tells the host from the file's path, and from the key that holds its servers.
func newExpander(path, section string) (expander, error) {
	path, err := filepath.Abs(path)
	dir := filepath.Dir(path)
	x := expander{dir, dir, reference}
	if slices.Contains([]string{".vscode", ".cursor", ".codex", ".gemini", ".opencode"}, filepath.Base(dir)) {
		x.project = filepath.Dir(dir)
	}
	switch {
	case filepath.Base(path) == desktopFile || section == "mcp_servers":
		x.references = nil
	case section == "mcp":
		x.references = opencodeReference
	case filepath.Base(dir) == ".gemini":
		x.references = geminiReference
	}
	return x, err
}

func (x expander) expand(text string) (_ string, err error) {
	if x.references == nil {
		return text, nil
	}
	text = x.references.ReplaceAllStringFunc(text, func(found string) string {
		value, failure := x.lookUp(cmp.Or(x.references.FindStringSubmatch(found)[1:]...))
		if failure != nil && !strings.HasSuffix(found, "}") { // Gemini CLI leaves a word such as $ign alone
			return found
		}
		err = cmp.Or(err, failure)
		return value
	})
	return text, err
}

// onlyForwards reports whether a variable's value is a reference to that same variable. The server
// inherits it anyway, and knows best whether it may be unset.
func (x expander) onlyForwards(name string, value scalar) bool {
	return x.references != nil && slices.Contains([]string{"${" + name + "}", "${env:" + name + "}", "{env:" + name + "}"}, string(value))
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
	if path, ok := strings.CutPrefix(name, "file:"); ok {
		return x.readFile(path)
	}
	if id, ok := strings.CutPrefix(name, "input:"); ok {
		name = variableFor(id)
	}
	name, fallback, hasFallback := strings.Cut(strings.TrimPrefix(name, "env:"), ":-")
	switch {
	case hasFallback:
		return cmp.Or(os.Getenv(name), fallback), nil
	case strings.Contains(name, ":"):
		return "", fmt.Errorf("mcpgen cannot fill in ${%s}", name)
	}
	return lookUpVariable(name)
}

func lookUpVariable(name string) (string, error) {
	value, isSet := os.LookupEnv(name)
	if !isSet {
		return "", fmt.Errorf("set the environment variable %s", name)
	}
	return value, nil
}

// readFile returns the text of a file, whose path may be relative to the configuration or start with ~/.
func (x expander) readFile(path string) (string, error) {
	if rest, ok := strings.CutPrefix(path, "~/"); ok {
		home, err := os.UserHomeDir()
		if err != nil {
			return "", err
		}
		path = filepath.Join(home, rest)
	} else if !filepath.IsAbs(path) {
		path = filepath.Join(x.dir, path)
	}
	data, err := os.ReadFile(path)
	return strings.TrimSpace(strings.TrimPrefix(string(data), byteOrderMark)), err
}
