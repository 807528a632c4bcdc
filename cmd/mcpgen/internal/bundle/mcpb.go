package bundle

import (
	"archive/zip"
	"bytes"
	"cmp"
	"encoding/json"
	"fmt"
	"io/fs"
	"strings"
	"time"
)

// manifest is a bundle's manifest.json, in version 0.3 of github.com/modelcontextprotocol/mcpb.
type manifest struct {
	ManifestVersion string `json:"manifest_version"`
	Name            string `json:"name"`
	DisplayName     string `json:"display_name"`
	Version         string `json:"version"`
	Description     string `json:"description"`
	Author          struct {
		Name string `json:"name"`
	} `json:"author"`
	Repository struct {
		Type string `json:"type"`
		URL  string `json:"url"`
	} `json:"repository,omitzero"`
	Server struct {
		Type       string `json:"type"`
		EntryPoint string `json:"entry_point"`
		Launch     launch `json:"mcp_config"`
	} `json:"server"`
	Tools          []manifestTool `json:"tools"`
	ToolsGenerated bool           `json:"tools_generated,omitempty"`
	// A listed prompt must have a fixed text, and these are written by functions.
	PromptsGenerated bool `json:"prompts_generated,omitempty"`
	Compatibility    struct {
		Platforms []string `json:"platforms"`
	} `json:"compatibility"`
	UserConfig map[string]formField `json:"user_config,omitempty"`
}

type launch struct {
	Command string            `json:"command"`
	Args    []string          `json:"args"`
	Env     map[string]string `json:"env,omitempty"`
}

type manifestTool struct {
	Name        string `json:"name"`
	Description string `json:"description,omitempty"`
}

// formField is what the host asks the user for one setting.
type formField struct {
	Type        string          `json:"type"`
	Title       string          `json:"title"`
	Description string          `json:"description"`
	Required    bool            `json:"required,omitempty"`
	Sensitive   bool            `json:"sensitive,omitempty"`
	Default     json.RawMessage `json:"default,omitempty"`
	Min         json.Number     `json:"min,omitempty"`
	Max         json.Number     `json:"max,omitempty"`
}

// Bundle returns the .mcpb file that holds a compiled program. The same arguments give the same bytes.
func (r *Release) Bundle(p Platform, program []byte) (File, error) {
	m := r.manifest(p)
	text, err := marshal(m)
	if err != nil {
		return File{}, err
	}
	var buf bytes.Buffer
	archive := zip.NewWriter(&buf)
	err = cmp.Or(addFile(archive, "manifest.json", 0o644, text), addFile(archive, m.Server.EntryPoint, 0o755, program), archive.Close())
	// GitHub renames an uploaded file that has a plus sign.
	return File{fmt.Sprintf("%s_%s_%s_%s.mcpb", r.name(), strings.ReplaceAll(r.Version, "+", "-"), p.OS, p.Arch), buf.Bytes()}, err
}

func addFile(archive *zip.Writer, name string, mode fs.FileMode, data []byte) error {
	header := &zip.FileHeader{Name: name, Method: zip.Deflate, Modified: time.Date(2000, time.January, 1, 0, 0, 0, 0, time.UTC)}
	header.SetMode(mode)
	w, err := archive.CreateHeader(header)
	if err == nil {
		_, err = w.Write(data)
	}
	return err
}

// launchScript starts the program in $0. Claude Desktop drops the execute bit when it unpacks
// a bundle (modelcontextprotocol/mcpb#294), so no file in the bundle can be the command.
const launchScript = `[ -x "$0" ] || chmod u+x "$0"; exec "$0" "$@"`

func (r *Release) manifest(p Platform) manifest {
	m := manifest{
		ManifestVersion: "0.3", Name: r.name(), DisplayName: r.Contract.Server.Name, Version: r.Version, Description: r.description(),
		Tools: []manifestTool{}, ToolsGenerated: r.MayServeMore, PromptsGenerated: r.MayServeMore || len(r.Contract.Prompts) > 0,
		UserConfig: map[string]formField{},
	}
	m.Author.Name = r.author()
	m.Compatibility.Platforms = []string{manifestPlatforms[p.OS]}
	if r.Repository != nil {
		m.Repository.Type, m.Repository.URL = "git", r.Repository.url()
	}
	m.Server.Type, m.Server.EntryPoint = "binary", "server/"+r.name()
	m.Server.Launch = launch{Command: "/bin/sh", Args: []string{"-c", launchScript, "${__dirname}/" + m.Server.EntryPoint}}
	if p.OS == "windows" {
		m.Server.EntryPoint += ".exe"
		m.Server.Launch = launch{Command: "${__dirname}/" + m.Server.EntryPoint, Args: []string{}}
	}
	for _, tool := range r.Contract.Tools {
		m.Tools = append(m.Tools, manifestTool{tool.Name, tool.Description})
	}
	m.Server.Launch.Env = map[string]string{}
	for _, s := range r.settings() {
		m.UserConfig[s.name] = s.formField()
		m.Server.Launch.Env[s.name] = "${user_config." + s.name + "}"
	}
	return m
}

func (s setting) formField() formField {
	field := formField{Type: s.kind, Title: s.title, Description: s.help, Required: s.required, Sensitive: s.secret}
	if s.choices != nil {
		field.Description = strings.TrimSpace(field.Description + " One of: " + strings.Join(s.choices, ", ") + ".")
	}
	if s.kind == "number" {
		field.Min, field.Max = s.minimum, s.maximum
	}
	switch {
	case s.fallback == "" || strings.Contains(s.fallback, "$"): // the host would expand it, so the server applies it instead
	case s.kind == "string":
		field.Default, _ = json.Marshal(s.fallback)
	default:
		field.Default = json.RawMessage(s.fallback)
	}
	return field
}
