// Package bundle makes what a server is shipped as: MCP bundles (.mcpb), and the registry's server.json.
package bundle

import (
	"bytes"
	"cmp"
	"encoding/json"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"golang.org/x/mod/semver"

	"github.com/mcpgen/mcpgen/generator/contract"
)

// Release is one version of a server. The fields after Version may be empty.
type Release struct {
	Contract *contract.Contract
	Module   string // the path of the server's Go module
	Version  string // from [ParseVersion]

	MayServeMore bool // than the contract has

	Description  string
	Author       string
	Repository   *Repository
	Tag          string // of the release that the bundles will be attached to
	RegistryName string
}

// ParseVersion returns a semantic version without Go's leading v, which neither format has.
func ParseVersion(text string) (string, error) {
	version := strings.TrimLeft(strings.TrimSpace(text), "vV")
	// Canonical fills in the parts that a short form such as 1.2 lacks.
	if v := "v" + version; !semver.IsValid(v) || semver.Canonical(v)+semver.Build(v) != v {
		return "", fmt.Errorf("%q is not a semantic version; write one such as 1.2.0", text)
	}
	return version, nil
}

var notInName = regexp.MustCompile(`[^A-Za-z0-9._-]+`)

// name returns the server's name with only the characters that are safe in file names, URLs and the registry.
func (r *Release) name() string {
	return cmp.Or(strings.Trim(notInName.ReplaceAllString(r.Contract.Server.Name, "-"), "._-"), "server")
}

func (r *Release) author() string {
	if r.Author == "" && r.Repository != nil {
		return r.Repository.owner
	}
	return cmp.Or(r.Author, r.Module)
}

// maxDescription is the registry's limit, in characters.
const maxDescription = 100

// sentenceEnd does not match the end of an abbreviation such as "e.g." or "U.S.".
var sentenceEnd = regexp.MustCompile(`(?:[^.].[.]|[!?])( )\p{Lu}`)

// description defaults to the first sentence of the instructions, cut after a word if it is too long.
func (r *Release) description() string {
	if r.Description != "" {
		return r.Description
	}
	paragraph, _, _ := strings.Cut(r.Contract.Server.Instructions, "\n\n")
	text := cmp.Or(strings.Join(strings.Fields(paragraph), " "), "The MCP server "+r.Contract.Server.Name+".")
	if end := sentenceEnd.FindStringSubmatchIndex(text); end != nil {
		text = text[:end[2]]
	}
	if runes := []rune(text); len(runes) > maxDescription {
		text = string(runes[:maxDescription-1])
		if space := strings.LastIndexByte(text, ' '); space > 0 {
			text = text[:space]
		}
		text += "…"
	}
	return text
}

// Platform is a system and a processor, as GOOS and GOARCH name them.
type Platform struct{ OS, Arch string }

func (p Platform) String() string { return p.OS + "/" + p.Arch }

// manifestPlatforms has the manifest's name for each system that it allows.
var manifestPlatforms = map[string]string{"darwin": "darwin", "linux": "linux", "windows": "win32"}

var defaultPlatforms = []Platform{
	{"darwin", "amd64"}, {"darwin", "arm64"}, {"linux", "amd64"}, {"linux", "arm64"}, {"windows", "amd64"}, {"windows", "arm64"},
}

var platformSyntax = regexp.MustCompile(`^([a-z]+)/([a-z0-9]+)$`)

// ParsePlatforms reads platforms such as linux/amd64, and sorts them. Without any, it returns the usual six.
func ParsePlatforms(texts []string) (platforms []Platform, err error) {
	if len(texts) == 0 {
		return defaultPlatforms, nil
	}
	for _, text := range texts {
		m := platformSyntax.FindStringSubmatch(strings.ToLower(strings.TrimSpace(text)))
		if m == nil || manifestPlatforms[m[1]] == "" {
			return nil, fmt.Errorf("there is no bundle for %q; write darwin, linux or windows and a processor, as in linux/amd64", text)
		}
		platforms = append(platforms, Platform{m[1], m[2]})
	}
	slices.SortFunc(platforms, func(a, b Platform) int { return strings.Compare(a.String(), b.String()) })
	return slices.Compact(platforms), nil
}

// File is a bundle or server.json.
type File struct {
	Name string
	Data []byte
}

func marshal[T manifest | serverJSON](document T) ([]byte, error) {
	var buf bytes.Buffer
	enc := json.NewEncoder(&buf)
	enc.SetEscapeHTML(false)
	enc.SetIndent("", "  ")
	err := enc.Encode(document)
	return buf.Bytes(), err
}
