package hosts

import (
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"regexp"
	"slices"
	"strings"
)

// Entry is the configuration of one server for a host. It never holds a secret that would be written
// to a project's file.
type Entry struct {
	Name  string
	Notes []string // what the user must do for the references to work

	command []string
	url     string
	headers [][2]string
	inputs  []input
}

// Program returns what the entry of a command starts.
func (e *Entry) Program() string { return e.command[0] }

// input declares a secret that VS Code asks the user for and stores.
type input struct {
	Type        string `json:"type"`
	ID          string `json:"id"`
	Description string `json:"description"`
	Password    bool   `json:"password"`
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
		e.command[i] = h.toHostSyntax(command[i])
	}
	return e, nil
}

// URL returns the entry of a running server. Each header's value becomes a reference.
func (h Host) URL(name, address string, header http.Header) (*Entry, error) {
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
	e := &Entry{Name: name, url: h.toHostSyntax(address)}
	for key, values := range header {
		if len(values) > 1 {
			return nil, fmt.Errorf("the header %s is given twice, and a host keeps one value", key)
		}
		e.headers = append(e.headers, [2]string{key, values[0]})
	}
	slices.SortFunc(e.headers, func(a, b [2]string) int { return strings.Compare(a[0], b[0]) })
	for i, pair := range e.headers {
		e.headers[i][1] = h.headerReference(e, pair[0], pair[1])
	}
	return e, nil
}

var (
	variable      = regexp.MustCompile(`\$\{(?:env:)?([A-Za-z_]\w*)\}`)
	wholeVariable = regexp.MustCompile(`^(?:\$\{(?:env:)?([A-Za-z_]\w*)\}|\$([A-Z_][A-Z0-9_]*))$`)
	scheme        = regexp.MustCompile(`(?i)^(bearer|basic|token)(\s+|$)`)
	notInVariable = regexp.MustCompile(`[^A-Z0-9]+`)
)

// headerReference returns the reference that replaces a header's value in the file. No value is ever written,
// because there is no way to tell which ones are secret.
func (h Host) headerReference(e *Entry, key, value string) string {
	prefix := scheme.FindString(value)
	value = value[len(prefix):]
	if prefix != "" {
		prefix = strings.TrimSpace(prefix) + " "
	}
	if match := wholeVariable.FindStringSubmatch(value); match != nil {
		return prefix + fmt.Sprintf(h.reference, match[1]+match[2])
	}
	what := strings.TrimPrefix(key, "X-")
	if key == "Authorization" {
		what = "token"
	}
	id := e.Name + "-" + strings.ToLower(what)
	if h.hasInputs {
		e.inputs = append(e.inputs, input{"promptString", id, key + " for " + e.Name, true})
		e.Notes = append(e.Notes, fmt.Sprintf("The value of %s is not in the file. The host will ask for it.", key))
		return prefix + "${input:" + id + "}"
	}
	e.Notes = append(e.Notes, fmt.Sprintf("The value of %s is not in the file. Set %s where the host starts.", key, variableFor(id)))
	return prefix + fmt.Sprintf(h.reference, variableFor(id))
}

// variableFor returns the name of the environment variable that goes with id.
func variableFor(id string) string {
	name := notInVariable.ReplaceAllString(strings.ToUpper(id), "_")
	if name != "" && name[0] <= '9' {
		return "_" + name
	}
	return name
}

// toHostSyntax rewrites each ${NAME} in the host's own syntax.
func (h Host) toHostSyntax(text string) string {
	return variable.ReplaceAllStringFunc(text, func(found string) string {
		name := variable.FindStringSubmatch(found)[1]
		if h.reference == "" || isPredefined(name) {
			return found
		}
		return fmt.Sprintf(h.reference, name)
	})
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
	return fmt.Errorf("%s looks like a secret, and %s is shared with the project; write ${NAME} in its place, in single quotes, and set that variable where the host starts", what, h.projectFile)
}
