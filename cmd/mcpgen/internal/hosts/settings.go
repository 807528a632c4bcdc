package hosts

import (
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	"github.com/mcpgen/mcpgen/generator/contract"
)

// addSettings makes the host pass each of the server's variables on, since most hosts give a server
// only a few of their own. It writes no value, and keeps whatever the user has put in the entry.
func (h Host) addSettings(e *Entry, have fileEntry, set func(value any, path ...string)) {
	var forwarded, required []string
	for _, s := range e.Settings {
		_, inEnv := have.Env[s.Name]
		_, inEnvironment := have.Environment[s.Name]
		// A reference would hide the value in an envFile.
		if inEnv || inEnvironment || have.EnvFile != "" {
			continue
		}
		if s.Required {
			required = append(required, s.Name)
		}
		if h.forwardsByName {
			forwarded = append(forwarded, s.Name)
		} else {
			set(h.valueOfSetting(s), h.environmentKey(), s.Name)
		}
	}
	if forwarded != nil {
		h.forward(e, have, forwarded, set)
	}
	switch {
	case required == nil:
	case h.reference == "" && !h.forwardsByName:
		e.Notes = append(e.Notes, fmt.Sprintf("%s does not fill in variables, so write the value of %s in the entry.", h.Name, strings.Join(required, ", ")))
	default:
		e.Notes = append(e.Notes, fmt.Sprintf("The server needs %s, which the file only refers to. Set each where the host starts.", strings.Join(required, ", ")))
	}
}

func (h Host) environmentKey() string {
	if h.commandIsList {
		return "environment"
	}
	return "env"
}

// valueOfSetting returns a reference, or else a blank for the user to fill in. The server takes a blank to be unset.
func (h Host) valueOfSetting(s contract.Setting) string {
	switch {
	case h.reference == "":
		return ""
	case h.hasFallbacks && !s.Required: // or the host would warn that it is unset
		return fmt.Sprintf(h.reference, s.Name+":-")
	}
	return fmt.Sprintf(h.reference, s.Name)
}

// forward adds names to Codex's env_vars.
func (h Host) forward(e *Entry, have fileEntry, names []string, set func(value any, path ...string)) {
	var listed []string
	if have.Forwarded != nil && json.Unmarshal(have.Forwarded, &listed) != nil { // it may also hold tables
		e.Notes = append(e.Notes, "The entry's env_vars was left as it is. It should have "+strings.Join(names, ", ")+".")
		return
	}
	if missing := slices.DeleteFunc(names, func(name string) bool { return slices.Contains(listed, name) }); len(missing) > 0 {
		set(append(listed, missing...), "env_vars")
	}
}
