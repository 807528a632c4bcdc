package hosts

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"net/http"
	"net/url"
	"regexp"
	"slices"
	"strings"

	"github.com/mcpgen/mcpgen/generator/contract"
)

// Entry is the configuration of one server for a host. It never holds a secret that would be written
// to a project's file.
type Entry struct {
	Name  string
	Notes []string // what the user must do for the references to work

	// Settings are the variables that a command reads.
	Settings []contract.Setting

	command []string
	url     string
	headers []header
}

// Program returns what the entry of a command starts.
func (e *Entry) Program() string { return e.command[0] }

// header is a header whose value the host takes from an environment variable.
type header struct {
	name     string
	scheme   string // what comes before the variable's value, such as "Bearer "
	variable string
}

// Command returns the entry of a server that the host starts.
func (h Host) Command(name string, command ...string) (*Entry, error) {
	e := &Entry{Name: name, command: slices.Clone(command)}
	for i := 1; i < len(command); i++ {
		label, value, isPair := strings.Cut(command[i], "=")
		if !isPair {
			label, value = "", command[i]
			if previous := command[i-1]; strings.HasPrefix(previous, "-") && !strings.Contains(previous, "=") && !strings.HasPrefix(value, "-") {
				label = previous
			}
		}
		if h.projectFile != "" && (looksSecret(label, value) || passwordInText.MatchString(variable.ReplaceAllString(command[i], ""))) {
			return nil, h.refuseSecret(fmt.Sprintf("argument %d of the command", i))
		}
		var err error
		if e.command[i], err = h.toHostSyntax(command[i]); err != nil {
			return nil, err
		}
	}
	return e, nil
}

// URL returns the entry of a running server. Each header's value becomes a reference.
func (h Host) URL(name, address string, headers http.Header) (*Entry, error) {
	if h.urlKey == "" {
		return nil, fmt.Errorf("%s takes only programs in its file; add a URL in its settings, under Connectors", h.Name)
	}
	address = strings.TrimSpace(address)
	u, err := url.Parse(variable.ReplaceAllString(address, ""))
	switch {
	case err != nil || u.Host == "" || u.Scheme != "http" && u.Scheme != "https":
		return nil, errors.New("the URL must start with http:// or https://, and a host")
	case u.User != nil:
		return nil, errors.New("the URL has a user or a password in it; give them with --header 'Authorization: Basic ...'")
	case h.projectFile != "" && hasSecret(u):
		return nil, h.refuseSecret("a part of the URL")
	}
	e := &Entry{Name: name}
	if e.url, err = h.toHostSyntax(address); err != nil {
		return nil, err
	}
	for _, key := range slices.Sorted(maps.Keys(headers)) {
		if len(headers[key]) > 1 {
			return nil, fmt.Errorf("the header %s is given twice, and a host keeps one value", key)
		}
		if err := h.addHeader(e, key, headers[key][0]); err != nil {
			return nil, err
		}
	}
	return e, nil
}

var (
	variable      = regexp.MustCompile(`\$\{(?:env:)?([A-Za-z_]\w*)\}`)
	wholeVariable = regexp.MustCompile(`^(?:\$\{(?:env:)?([A-Za-z_]\w*)\}|\$([A-Z_][A-Z0-9_]*))$`)
	scheme        = regexp.MustCompile(`(?i)^(bearer|basic|token)(\s+|$)`)
	notInVariable = regexp.MustCompile(`[^A-Z0-9]+`)
)

// addHeader adds a header with a variable in place of its value. No value is ever written, because there
// is no way to tell which ones are secret.
func (h Host) addHeader(e *Entry, key, value string) error {
	prefix := scheme.FindString(value)
	named := wholeVariable.FindStringSubmatch(value[len(prefix):])
	if prefix != "" {
		prefix = strings.TrimSpace(prefix) + " "
	}
	if h.headersNameVariables && prefix != "" && (key != "Authorization" || !strings.EqualFold(prefix, "Bearer ")) {
		return fmt.Errorf("%s cannot put %q before a variable; write --header '%s: ${NAME}', and set NAME to the whole value", h.Name, prefix, key)
	}
	if named != nil {
		e.headers = append(e.headers, header{key, prefix, named[1] + named[2]})
		return nil
	}
	what := strings.TrimPrefix(key, "X-")
	if key == "Authorization" {
		what = "token"
	}
	name := variableFor(e.Name + "-" + what)
	e.headers = append(e.headers, header{key, prefix, name})
	e.Notes = append(e.Notes, fmt.Sprintf("The value of %s is not in the file. Set %s where the host starts.", key, name))
	return nil
}

// variableFor returns the name of the environment variable that goes with id.
func variableFor(id string) string {
	name := notInVariable.ReplaceAllString(strings.ToUpper(id), "_")
	if name != "" && name[0] <= '9' {
		return "_" + name
	}
	return name
}

// toHostSyntax rewrites each ${NAME} in the host's own syntax. It refuses a reference that the server
// would receive as it is written.
func (h Host) toHostSyntax(text string) (_ string, err error) {
	text = reference.ReplaceAllStringFunc(text, func(found string) string {
		inner := found[2 : len(found)-1]
		switch match := variable.FindStringSubmatch(found); {
		case h.reference == "":
			err = cmp.Or(err, fmt.Errorf("%s does not fill in %s; %s", h.Name, found, h.secretAdvice))
		case isPredefined(inner) && h.hasPredefined, strings.Contains(inner, ":-") && h.hasFallbacks:
		case match != nil && !isPredefined(inner):
			return fmt.Sprintf(h.reference, match[1])
		default:
			err = cmp.Or(err, fmt.Errorf("%s does not work in an entry for %s; write the value itself, or ${NAME} for an environment variable", found, h.Name))
		}
		return found
	})
	return text, err
}

var (
	secretLabel    = regexp.MustCompile(`(?i)(key|token|secret|pass|password|passwd|pwd|auth|sig|signature|credentials?|code)$`)
	longWord       = regexp.MustCompile(`[A-Za-z0-9]{20,}|[0-9a-fA-F-]{36}`)
	passwordInText = regexp.MustCompile(`(?i)://[^/\s:]*:[^/\s@]+@|\bbearer\s+\S|(password|token|key|secret)(=|"?:\s*"?)[^&\s"]|authorization:\s*\w+\s+\S`)
)

// looksSecret reports whether a value's label suggests a secret, or the value has a long run of
// letters and digits.
func looksSecret(label, value string) bool {
	value = variable.ReplaceAllString(value, "")
	return value != "" && secretLabel.MatchString(label) ||
		slices.ContainsFunc(longWord.FindAllString(value, -1), func(word string) bool { return strings.ContainsAny(word, "0123456789") })
}

func hasSecret(u *url.URL) bool {
	for pair := range strings.SplitSeq(u.RawQuery, "&") {
		if label, value, _ := strings.Cut(pair, "="); looksSecret(label, value) {
			return true
		}
	}
	return looksSecret("", u.RequestURI()+u.Fragment)
}

func (h Host) refuseSecret(what string) error {
	advice := cmp.Or(h.secretAdvice, "write ${NAME} in its place, in single quotes, and set that variable where the host starts")
	return fmt.Errorf("%s looks like a secret, and %s is shared with the project; %s", what, h.projectFile, advice)
}
