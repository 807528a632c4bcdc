package model

import (
	"bytes"
	"cmp"
	"net/url"
	"regexp"
	"slices"
	"strings"

	"golang.org/x/net/html"

	"github.com/mcpgen/mcpgen/generator/internal/annotations"
	"github.com/mcpgen/mcpgen/generator/internal/diag"
)

// This file finds the addresses that a page loads. It sees those that are written out, and not those that a script computes.

// address is something that a page loads, with the option of //mcp:app that would allow it.
type address struct {
	text, option string
	offset       int
}

// addressPattern has an address as its first group.
type addressPattern struct {
	*regexp.Regexp
	option string
}

var (
	inStyles = []addressPattern{
		// A comment is matched too, with no address, so that the search passes over it.
		{regexp.MustCompile(`(?is)/\*.*?\*/|(?:\burl\(|@import(?:\s*url\()?)\s*("[^"]*"|'[^']*'|[^"')\s]+)`), "load"},
	}
	// A script may well hold a relative path for another reason, so only outside addresses count there.
	inScripts = []addressPattern{
		{regexp.MustCompile(`\b(?:import\s*\(?|from|\.src\s*=)\s*` + quotedAddress), "load"},
		{regexp.MustCompile(`\b(?:fetch|WebSocket|EventSource|sendBeacon)\s*\(\s*` + quotedAddress), "connect"},
		{regexp.MustCompile(`\.open\(\s*["']\w+["']\s*,\s*` + quotedAddress), "connect"},
	}
	inImportMaps = []addressPattern{{regexp.MustCompile(`:\s*` + quotedAddress), "load"}}
	inSourceSets = regexp.MustCompile(`(?:^|,)\s*(\S*[^,\s])[^,]*`)
	defaultPort  = regexp.MustCompile(`^((?:https|wss)://.*):443$|^((?:http|ws)://.*):80$`)
)

const quotedAddress = "[\"'`]((?:https?:|wss?:)?//[^\"'`\\s$]+)"

// checkAddresses warns of each address that a host would not load for the page.
func (b *builder) checkAddresses(app *App) {
	notes := new(annotations.Notes)
	for _, own := range app.notes {
		notes.Directives = append(notes.Directives, own.Directives...)
	}
	reported := map[string]bool{}
	for _, a := range addressesIn(app.File.Data) {
		text := strings.TrimSpace(strings.Trim(a.text, `"'`))
		u, err := url.Parse(text)
		if err != nil || u.Host == "" && (u.Scheme != "" || u.Path == "") { // such as data:, or a fragment of the page
			continue
		}
		origin := strings.ToLower(cmp.Or(u.Scheme, "https") + "://" + u.Host)
		switch pos := app.File.Position(a.offset); {
		case u.Host == "":
			b.pkg.Report(b.diags, notes, pos, diag.AppAddress, "hosts are sent the page alone, so %.80s will not load; put it in the page itself", text)
		case !reported[a.option+origin] && !slices.ContainsFunc(app.origins[a.option], func(declared string) bool { return coversOrigin(declared, origin) }):
			reported[a.option+origin] = true
			b.pkg.Report(b.diags, notes, pos, diag.AppAddress, "hosts will block %s, which is not declared; put what it serves in the page itself, or add %s=%[1]s to //mcp:app", origin, a.option)
		}
	}
}

func coversOrigin(declared, origin string) bool {
	declared, origin = defaultPort.ReplaceAllString(declared, "$1$2"), defaultPort.ReplaceAllString(origin, "$1$2")
	scheme, domain, isWildcard := strings.Cut(declared, "*")
	return declared == origin || isWildcard && strings.HasPrefix(origin, scheme) && strings.HasSuffix(origin, domain)
}

func addressesIn(page []byte) (all []address) {
	search := func(patterns []addressPattern, text string, offset int) {
		for _, p := range patterns {
			for _, m := range p.FindAllStringSubmatchIndex(text, -1) {
				if m[2] >= 0 {
					all = append(all, address{text[m[2]:m[3]], p.option, offset + m[2]})
				}
			}
		}
	}
	var inText []addressPattern // for the text that follows a tag
	tokens := html.NewTokenizer(bytes.NewReader(page))
	for offset, size := 0, 0; tokens.Next() != html.ErrorToken; offset += size {
		size = len(tokens.Raw())
		token := tokens.Token()
		if token.Type == html.TextToken {
			search(inText, string(page[offset:offset+size]), offset)
		}
		inText = nil
		if token.Type != html.StartTagToken && token.Type != html.SelfClosingTagToken {
			continue
		}
		attributes := map[string]string{}
		for _, a := range token.Attr {
			attributes[a.Key] = a.Val
		}
		switch {
		case token.Data == "style":
			inText = inStyles
		case token.Data == "script" && attributes["type"] == "importmap":
			inText = inImportMaps
		case token.Data == "script":
			inText = inScripts
		}
		for _, a := range loadedBy(token.Data, attributes) {
			all = append(all, address{a.text, a.option, offset})
		}
	}
	return all
}

// loadedBy returns the addresses that an element's attributes load.
func loadedBy(element string, attributes map[string]string) []address {
	all := []address{{text: attributes["src"], option: "load"}, {text: attributes["poster"], option: "load"}}
	switch rel := strings.Fields(strings.ToLower(attributes["rel"])); {
	case element == "iframe":
		all[0].option = "frame"
	case element == "image" || element == "use",
		element == "link" && (slices.Contains(rel, "stylesheet") || slices.Contains(rel, "preload") || slices.Contains(rel, "modulepreload")):
		all = append(all, address{text: cmp.Or(attributes["href"], attributes["xlink:href"]), option: "load"})
	}
	for _, m := range slices.Concat(inSourceSets.FindAllStringSubmatch(attributes["srcset"], -1), inStyles[0].FindAllStringSubmatch(attributes["style"], -1)) {
		all = append(all, address{text: m[1], option: "load"})
	}
	return all
}
