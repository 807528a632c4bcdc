package model

import (
	"bytes"
	"encoding/json"
	"fmt"
	"go/token"
	"maps"
	"net/url"
	"path"
	"regexp"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/mcpgen/mcpgen/generator/internal/annotations"
	"github.com/mcpgen/mcpgen/generator/internal/diag"
	"github.com/mcpgen/mcpgen/internal/jsonschema"
	"github.com/mcpgen/mcpgen/runtime/apps"
	"github.com/mcpgen/mcpgen/runtime/bind"
)

// App is the page that one or more tools name with //mcp:app.
type App struct {
	Embedded
	File *File

	origins     map[string][]string // by option
	permissions []string
	notes       []*annotations.Notes // of its tools
}

// Embedded is a resource that is read from embedded files, and so has no function.
type Embedded struct {
	bind.Resource
	Pos token.Position // of the first directive that names it
}

// Embedded returns the service's pages and skills.
func (s *Service) Embedded() (all []*Embedded) {
	for _, app := range s.Apps {
		all = append(all, &app.Embedded)
	}
	for _, skill := range s.Skills {
		all = append(all, &skill.Embedded)
	}
	return all
}

// uiKey is the key of _meta that MCP Apps uses.
const uiKey = "ui"

var notInHost = regexp.MustCompile(`[^A-Za-z0-9._-]+`)

// linkApp links a tool to the page of its //mcp:app, if it has one.
func (b *builder) linkApp(tool *Tool, fn annotations.Func) {
	d, ok := annotations.App.Get(fn.Directives)
	if !ok || d.Malformed {
		return
	}
	app := b.app(d, tool)
	if app == nil {
		return
	}
	// Whoever can call one of its tools can read the page.
	app.Policy.Scopes = without(app.Policy.Scopes, without(app.Policy.Scopes, tool.Policy.Scopes))
	app.Policy.Groups = sortedSet([][]string{app.Policy.Groups, tool.Policy.Groups})
	app.notes, app.permissions = append(app.notes, fn.Notes), append(app.permissions, d.Value.Permissions...)
	for option, origins := range d.Value.Origins {
		app.origins[option] = sortedSet([][]string{app.origins[option], origins})
	}

	ui := jsonschema.Value{Type: jsonschema.Object}
	if own, isGiven := tool.Meta[uiKey]; isGiven {
		if ui, _ = jsonschema.Parse([]byte(own)); ui.Type != jsonschema.Object || !ui.Get("resourceUri").Missing() || d.Value.Only && !ui.Get("visibility").Missing() {
			b.diags.Addf(d.Pos, diag.Directive, "//mcp:meta ui gives what %s also sets; remove one of them", d)
		}
	}
	ui = ui.With("resourceUri", jsonschema.NewString(app.URI))
	if tool.IsForPage = d.Value.Only; tool.IsForPage {
		ui = ui.With("visibility", jsonschema.NewStrings([]string{"app"}))
	}
	tool.Meta[uiKey] = ui.JSON()
}

// app returns the page that d names, and reads it if tool is the first to name it. It returns nil after an error.
func (b *builder) app(d annotations.Parsed[annotations.AppPage], tool *Tool) *App {
	name := d.Value.File
	if i := slices.IndexFunc(b.service.Apps, func(app *App) bool { return app.File.Name == name }); i >= 0 {
		return b.service.Apps[i]
	}
	data, err := b.readPage(name)
	if err != nil {
		b.diags.Addf(d.Pos, diag.App, "%v", err)
		return nil
	}
	uri := url.URL{Scheme: "ui", Host: notInHost.ReplaceAllString(b.service.Name, "-"), Path: "/" + name}
	resource := bind.Resource{URI: uri.String(), Name: path.Base(name), MIME: apps.MIME, Policy: bind.Policy{Scopes: tool.Policy.Scopes}}
	app := &App{Embedded: Embedded{resource, d.Pos}, File: b.newFile(name, data), origins: map[string][]string{}}
	b.service.Apps = append(b.service.Apps, app)
	return app
}

func (b *builder) readPage(name string) ([]byte, error) {
	info, err := b.statEmbedded(name)
	if err != nil {
		return nil, err
	}
	data, err := b.readEmbedded(name, info)
	switch ext := strings.ToLower(path.Ext(name)); {
	case err != nil:
		return nil, err
	case ext != ".html" && ext != ".htm":
		return nil, fmt.Errorf("hosts draw only HTML; name a file that ends in .html, in place of %s", name)
	case !utf8.Valid(data):
		return nil, fmt.Errorf("%s is not UTF-8 text; save it as that", name)
	case len(bytes.TrimSpace(bytes.TrimPrefix(data, []byte("\ufeff")))) == 0:
		return nil, fmt.Errorf("%s is empty; write the page in it", name)
	}
	return data, nil
}

// finishApps gives each page the permissions that its tools have asked for, and checks what it loads against them.
func (b *builder) finishApps() {
	slices.SortFunc(b.service.Apps, func(x, y *App) int { return strings.Compare(x.URI, y.URI) })
	for _, app := range b.service.Apps {
		var ui struct {
			CSP         map[string][]string `json:"csp,omitempty"`
			Permissions map[string]struct{} `json:"permissions,omitempty"`
		}
		ui.CSP, ui.Permissions = map[string][]string{}, map[string]struct{}{}
		for option, origins := range app.origins {
			ui.CSP[annotations.OriginOptions[option]] = origins
		}
		for _, name := range app.permissions {
			ui.Permissions[name] = struct{}{}
		}
		if len(ui.CSP)+len(ui.Permissions) > 0 {
			meta, _ := json.Marshal(ui) // strings only
			app.Meta = bind.Meta{uiKey: string(meta)}
		}
		b.checkAddresses(app)
	}
}

// checkPageLinks reports each ui:// link in a tool's _meta that names no resource, and each
// included page whose tools would be renamed.
func (b *builder) checkPageLinks() {
	var uris []string
	var templates []*Resource
	for _, member := range b.service.Members() {
		for _, d := range member.declarations() {
			if d.kind == "resource" {
				uris = append(uris, d.name)
			}
		}
		templates = append(templates, member.Resources...)
		if member.Apps != nil && member.Via != nil && member.Via.Prefix != "" {
			b.pkg.Report(b.diags, new(annotations.Notes), member.Via.Pos, diag.AppPrefix,
				"the page %s calls tools by name, and would miss them under the prefix %s; remove the prefix, or put it in the tools' own names", member.Apps[0].URI, member.Via.Prefix)
		}
	}
	for _, fn := range b.pkg.Funcs {
		for _, d := range annotations.Meta.All(fn.Directives) {
			for _, uri := range pageLinks(d.Value) {
				isServed := slices.Contains(uris, uri) || slices.ContainsFunc(templates, func(r *Resource) bool { return r.IsTemplate && bind.Matches(r.URI, uri) })
				if fn.Place == annotations.OnTool && !isServed {
					b.pkg.Report(b.diags, fn.Notes, d.Pos, diag.AppLink, "%s names no resource, so hosts cannot draw it%s", uri, suggestPage(uri, uris))
				}
			}
		}
	}
}

// pageLinks returns the ui:// links in one key of _meta. Hosts have read them from several.
func pageLinks(entry annotations.MetaEntry) []string {
	links := map[string]bool{}
	value, _ := jsonschema.Parse([]byte(entry.JSON)) // what is not JSON has been reported
	value.Walk(func(v jsonschema.Value, _ string) {
		if v.Type == jsonschema.String && strings.HasPrefix(v.Text, "ui://") {
			links[v.Text] = true
		}
	})
	return slices.Sorted(maps.Keys(links))
}

func suggestPage(uri string, uris []string) string {
	if pages := slices.DeleteFunc(slices.Clone(uris), func(other string) bool { return !strings.HasPrefix(other, "ui://") }); len(pages) > 0 {
		return annotations.ChooseFrom(uri, pages)
	}
	return "; replace this line with //mcp:app FILE, or serve it with //mcp:resource"
}
