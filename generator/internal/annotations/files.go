package annotations

import (
	"net/url"
	"path"
	"slices"
	"strconv"
	"strings"
)

// This file parses the directives that embed files.

// AppPage is the arguments of //mcp:app.
type AppPage struct {
	File string
	Only bool // the tool is for the page alone
	// Origins holds the outside origins that the page may use, by the option that names them.
	Origins     map[string][]string
	Permissions []string
}

// OriginOptions maps each option of //mcp:app that names origins to its key in the page's csp.
var OriginOptions = map[string]string{"connect": "connectDomains", "load": "resourceDomains", "frame": "frameDomains"}

var appPermissions = []string{"camera", "microphone", "geolocation", "clipboardWrite"}

func parseApp(a *arguments) AppPage {
	file, options := a.embeddedPath()
	page := AppPage{File: file, Origins: map[string][]string{}}
	for _, option := range options {
		if option == "only" {
			page.Only = true
			continue
		}
		key, values := a.option(option, "only", "connect", "load", "frame", "permit")
		for _, value := range values {
			switch {
			case key == "only":
				a.errorf("only takes no value; write %s", a.Synopsis())
			case key != "permit":
				page.Origins[key] = append(page.Origins[key], a.origin(key, value))
			case slices.Contains(appPermissions, value):
				page.Permissions = append(page.Permissions, value)
			default:
				a.errorf("unknown permission %q%s", value, ChooseFrom(value, appPermissions))
			}
		}
	}
	return page
}

// origin returns an origin in the form that a content security policy has.
func (a *arguments) origin(key, text string) string {
	u, err := url.Parse(strings.ToLower(strings.TrimSuffix(text, "/")))
	if err != nil || !slices.Contains([]string{"https", "http", "wss", "ws"}, u.Scheme) || u.Host == "" ||
		*u != (url.URL{Scheme: u.Scheme, Host: u.Host}) || strings.ContainsAny(u.Host, `;,'"`) {
		a.errorf("%q is not an origin; write a scheme and a host, with no path, as in %s=https://api.example.com", text, key)
		return text
	}
	if host := u.Hostname(); host != "*" && strings.Contains(strings.TrimPrefix(host, "*."), "*") {
		a.errorf("browsers ignore %q; a * can stand only for the first labels of a host, as in %s=https://*.example.com", text, key)
	}
	return u.String()
}

// SkillFolder is the arguments of //mcp:skill.
type SkillFolder struct {
	Dir            string
	Groups, Scopes []string
}

func parseSkill(a *arguments) SkillFolder {
	dir, options := a.embeddedPath()
	skill := SkillFolder{Dir: dir}
	for _, option := range options {
		switch key, values := a.option(option, "group", "scope"); key {
		case "group":
			skill.Groups = append(skill.Groups, a.labels(key, values)...)
		case "scope":
			skill.Scopes = append(skill.Scopes, a.labels(key, values)...)
		}
	}
	return skill
}

// embeddedPath returns the first word, which may be in quotes, as a clean path, and then the other words.
func (a *arguments) embeddedPath() (name string, options []string) {
	name, rest := a.cut()
	if quoted, err := strconv.QuotedPrefix(a.text); err == nil {
		name, rest = unquote(quoted), a.text[len(quoted):]
	}
	switch name = path.Clean(name); {
	case strings.ContainsAny(name, `\:`) || strings.HasPrefix(name, "/"):
		a.errorf("%s would not be the same place on every machine; give a path from this folder, with forward slashes", name)
	case name == "." || strings.HasPrefix(name+"/", "../"):
		a.errorf("Go embeds only what is inside the package's folder; move %s there, and give its path from that folder", name)
	}
	return name, strings.Fields(rest)
}

// option splits KEY=VALUE,VALUE. It returns "" for an option that it has reported.
func (a *arguments) option(text string, known ...string) (key string, values []string) {
	key, value, _ := strings.Cut(text, "=")
	switch value = unquote(value); {
	case key == "" || slices.Contains(known, key) && value == "":
		a.errorf("%s needs a value, with no space around the = sign; write %s", text, a.Synopsis())
	case !slices.Contains(known, key):
		a.errorf("unknown option %q%s", key, ChooseFrom(key, known))
	default:
		return key, strings.Split(value, ",")
	}
	return "", nil
}
