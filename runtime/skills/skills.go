// Package skills serves the folders of //mcp:skill, as the MCP Skills extension describes.
// Generated code imports it. Programs have no need to.
package skills

import (
	"bytes"
	"cmp"
	"context"
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"io/fs"
	"net/url"
	"path"
	"strings"
	"sync"
	"unicode/utf8"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/mcpgen/mcpgen/runtime/bind"
	"github.com/mcpgen/mcpgen/runtime/internal/uritemplate"
)

const (
	// MainFile is the file that every skill has.
	MainFile = "SKILL.md"
	// Markdown is its type.
	Markdown = "text/markdown"
)

// URI returns the address of one of a skill's files.
func URI(skill, file string) string {
	return (&url.URL{Scheme: "skill", Host: skill, Path: "/" + file}).String()
}

// IsMarkdown reports whether a file's name is that of Markdown.
func IsMarkdown(name string) bool { return strings.EqualFold(path.Ext(name), ".md") }

// IsText reports whether a file is sent as text. An empty one is a blob, since the SDK writes neither for empty text.
func IsText(data []byte) bool {
	return len(data) > 0 && utf8.Valid(data) && !bytes.ContainsRune(data, 0)
}

// Served returns a file as clients read it. Markdown loses what an editor or git may have added on
// Windows, since hosts look for the front matter at the first byte, and ask the user again when a digest changes.
func Served(name string, data []byte) []byte {
	if !IsMarkdown(name) {
		return data
	}
	return bytes.ReplaceAll(bytes.TrimPrefix(data, []byte("\ufeff")), []byte("\r\n"), []byte("\n"))
}

// Folder is an embedded skill.
type Folder struct {
	Files       fs.FS
	Dir         string
	FrontMatter string // as JSON
}

// Skill completes the resource for a SKILL.md with the files of its folder.
func Skill(folder Folder, r bind.Resource) bind.Resource {
	s := &skill{Folder: folder, uri: URI(r.Name, MainFile), paths: map[string]string{}}
	r.URI, r.MIME, r.Extension, r.Func = s.uri, Markdown, extension, bind.WithoutArguments(s.read)
	r.Bundle = &bind.Bundle{Manifest: sync.OnceValue(s.manifest)}
	_ = fs.WalkDir(folder.Files, folder.Dir, func(name string, entry fs.DirEntry, err error) error { // embedded files can always be read
		if err == nil && !entry.IsDir() {
			uri := URI(r.Name, strings.TrimPrefix(name, folder.Dir+"/"))
			s.uris, s.paths[uritemplate.Normalize(uri)] = append(s.uris, uri), name
			if uri != s.uri {
				r.Bundle.URIs = append(r.Bundle.URIs, uri)
			}
		}
		return err
	})
	return r
}

type skill struct {
	Folder
	uri   string
	uris  []string          // of every file
	paths map[string]string // by normalized URI
}

func (s *skill) contents(uri string) []byte {
	name := s.paths[uritemplate.Normalize(uri)]
	data, _ := fs.ReadFile(s.Files, name) // it is embedded
	return Served(name, data)
}

func (s *skill) read(_ context.Context, req *bind.Request, _ any) (bind.Result, error) {
	data, known := s.contents(req.URI), mimeOf(req.URI)
	if IsText(data) {
		return bind.Contents{{Text: string(data), MIMEType: cmp.Or(known, "text/plain")}}, nil
	}
	return bind.Contents{&mcp.ResourceContents{Blob: append([]byte{}, data...), MIMEType: cmp.Or(known, "application/octet-stream")}}, nil
}

// mimeTypes is used in place of package mime, whose answers depend on the machine. Many take a .ts script for a video.
var mimeTypes = map[string]string{
	".md": Markdown, ".txt": "text/plain", ".csv": "text/csv", ".html": "text/html", ".json": "application/json", ".pdf": "application/pdf",
	".png": "image/png", ".jpg": "image/jpeg", ".jpeg": "image/jpeg", ".gif": "image/gif", ".webp": "image/webp", ".svg": "image/svg+xml",
}

// mimeOf returns "" if the name does not tell.
func mimeOf(name string) string { return mimeTypes[strings.ToLower(path.Ext(name))] }

// manifest returns the skill's entry in skills/list. The digests are made here, and not
// when generating, so that they cannot differ from what is served.
func (s *skill) manifest() json.RawMessage {
	type file struct {
		URI    string `json:"uri"`
		Digest string `json:"digest"`
		Size   int    `json:"size"`
	}
	entry := struct {
		URI         string          `json:"uri"`
		FrontMatter json.RawMessage `json:"frontmatter"`
		Files       []file          `json:"resources"`
	}{URI: s.uri, FrontMatter: json.RawMessage(s.FrontMatter)}
	for _, uri := range s.uris {
		data := s.contents(uri)
		entry.Files = append(entry.Files, file{uri, fmt.Sprintf("sha256:%x", sha256.Sum256(data)), len(data)})
	}
	manifest, _ := json.Marshal(entry) // the generator wrote the front matter's JSON
	return manifest
}
