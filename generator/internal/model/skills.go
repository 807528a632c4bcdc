package model

import (
	"bytes"
	"errors"
	"fmt"
	"go/token"
	"io/fs"
	"net/url"
	"os"
	"path"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/yuin/goldmark"
	"github.com/yuin/goldmark/ast"
	"github.com/yuin/goldmark/text"
	"github.com/yuin/goldmark/util"
	"golang.org/x/net/html"

	"github.com/mcpgen/mcpgen/generator/internal/annotations"
	"github.com/mcpgen/mcpgen/generator/internal/diag"
	"github.com/mcpgen/mcpgen/internal/suggest"
	"github.com/mcpgen/mcpgen/runtime/bind"
	"github.com/mcpgen/mcpgen/runtime/skills"
)

// Every host that has the extension takes a skill within these limits.
const (
	maxSkillFiles = 512
	maxSkillBytes = 16 << 20
)

// Skill is the folder of an //mcp:skill.
type Skill struct {
	Embedded
	Dir         string
	FrontMatter string // as JSON
	Files       []*File
	Mentions    []Mention
}

// Mention is a tool:NAME or tool:NAME.ARG in a skill's Markdown, without its prefix.
type Mention struct {
	Text string
	Pos  token.Position
}

func (b *builder) skills() {
	for _, d := range annotations.Skill.All(b.pkg.Directives) {
		if d.Malformed {
			continue
		}
		name := path.Base(d.Value.Dir)
		policy := bind.Policy{Scopes: sortedSet([][]string{d.Value.Scopes}), Groups: sortedSet([][]string{d.Value.Groups})}
		resource := bind.Resource{URI: skills.URI(name, skills.MainFile), Name: name, MIME: skills.Markdown, Policy: policy}
		skill := &Skill{Embedded: Embedded{resource, d.Pos}, Dir: d.Value.Dir}
		if err := b.readSkill(skill); err != nil {
			b.diags.Addf(d.Pos, diag.Skill, "%v", err)
			continue
		}
		b.service.Skills = append(b.service.Skills, skill)
		for _, file := range skill.Files {
			body := 0
			if file.Name == path.Join(skill.Dir, skills.MainFile) {
				body = b.frontMatter(skill, file)
			}
			if skills.IsMarkdown(file.Name) {
				b.readMarkdown(skill, file, body)
			}
		}
	}
	b.checkNestedSkills()
	slices.SortStableFunc(b.service.Skills, func(x, y *Skill) int { return strings.Compare(x.Name, y.Name) })
}

// checkNestedSkills reports a skill whose scopes or groups would not protect it. A skill
// must serve every file in its folder, and that includes the files of a skill inside it.
func (b *builder) checkNestedSkills() {
	for _, inner := range b.service.Skills {
		main := path.Join(inner.Dir, skills.MainFile)
		for _, outer := range b.service.Skills {
			lacking := slices.Concat(without(inner.Policy.Scopes, outer.Policy.Scopes), without(inner.Policy.Groups, outer.Policy.Groups))
			if len(lacking) > 0 && inner.Dir != outer.Dir && slices.ContainsFunc(outer.Files, func(f *File) bool { return f.Name == main }) {
				b.diags.Addf(inner.Pos, diag.Skill, "the skill %s would serve these files too, without the scope or group %s; move the folder out of %s", outer.Name, lacking[0], outer.Dir)
			}
		}
	}
}

// checkServedSkills reports what would make a skill wrong in the whole server: a prefix on
// the tools that it names, or another resource at the URI of one of its files.
func (b *builder) checkServedSkills() {
	members := b.service.Members()
	owners := map[string]Member{} // by the URI of each file
	for _, member := range members {
		for _, skill := range member.Skills {
			if member.Via != nil && member.Via.Prefix != "" && skill.Mentions != nil {
				b.pkg.Report(b.diags, new(annotations.Notes), member.Via.Pos, diag.SkillPrefix,
					"the skill %s tells the model of `tool:%s`, which has another name under the prefix %s; remove the prefix, or put it in the tools' own names", skill.Name, skill.Mentions[0].Text, member.Via.Prefix)
			}
			for _, file := range skill.Files {
				if uri := skills.URI(skill.Name, skill.pathOf(file)); uri != skill.URI { // that one is checked like any resource
					owners[uri] = member
				}
			}
		}
	}
	for _, member := range members {
		for _, r := range member.Resources {
			// If both come through one include, the package that has both has reported it.
			if owner, ok := owners[r.URI]; ok && (member.Via == nil || member.Via != owner.Via) {
				pos := r.NamePos
				if member.Via != nil {
					pos = member.Via.Pos
				}
				b.diags.Addf(pos, diag.Name, "resource %q is also a file of a skill; remove or rename one of them", r.URI)
			}
		}
	}
}

// pathOf returns the path of one of the skill's files from the skill's folder.
func (s *Skill) pathOf(file *File) string { return strings.TrimPrefix(file.Name, s.Dir+"/") }

// readSkill reads the skill's files. It leaves out hidden ones, which may hold secrets, and Python's caches.
func (b *builder) readSkill(skill *Skill) error {
	switch info, err := b.statEmbedded(skill.Dir); {
	case err != nil:
		return err
	case !info.IsDir():
		return fmt.Errorf("%s is a file; name the folder that holds %s", skill.Dir, skills.MainFile)
	}
	main := path.Join(skill.Dir, skills.MainFile)
	if entries, _ := os.ReadDir(b.onDisk(skill.Dir)); !slices.ContainsFunc(entries, func(e fs.DirEntry) bool { return e.Name() == skills.MainFile && !e.IsDir() }) {
		return fmt.Errorf("%s does not exist; write it, under that name and in that letter case, or give each folder that has one its own //mcp:skill", main)
	}
	size := 0
	return fs.WalkDir(os.DirFS(b.pkg.Dir), skill.Dir, func(name string, entry fs.DirEntry, err error) error {
		if err != nil {
			return err
		}
		if name != skill.Dir && (entry.Name()[0] == '.' || entry.Name() == "__pycache__") {
			if entry.IsDir() {
				return fs.SkipDir
			}
			return nil
		}
		info, err := entry.Info()
		if err = errors.Join(err, b.checkEmbeddable(name, entry.Type())); err != nil || entry.IsDir() {
			return err
		}
		data, err := b.readEmbedded(name, info)
		size += len(data)
		switch {
		case err != nil:
			return err
		case skills.IsMarkdown(name) && !utf8.Valid(data):
			return fmt.Errorf("%s is not UTF-8 text; save it as that", name)
		case len(skill.Files) == maxSkillFiles || size > maxSkillBytes:
			return fmt.Errorf("%s has over %d files or 16 MiB, and hosts need not load so much; remove some, or split the skill", skill.Dir, maxSkillFiles)
		}
		skill.Files = append(skill.Files, b.newFile(name, skills.Served(name, data)))
		return nil
	})
}

// readMarkdown checks the links of a file's text from the offset body, and notes the tools that it mentions.
func (b *builder) readMarkdown(skill *Skill, file *File, body int) {
	source := file.Data[body:]
	// The parser gives positions only to text, so a node is reported at the last text before it.
	offset := 0
	_ = ast.Walk(goldmark.DefaultParser().Parse(text.NewReader(source)), func(n ast.Node, isEntering bool) (ast.WalkStatus, error) { // this returns no error
		if !isEntering {
			return ast.WalkContinue, nil
		}
		if first, ok := n.FirstChild().(*ast.Text); ok {
			offset = first.Segment.Start
		} else if n.Type() == ast.TypeBlock && n.Lines().Len() > 0 {
			offset = n.Lines().At(0).Start
		}
		pos := file.Position(body + offset)
		switch n := n.(type) {
		case *ast.Link:
			b.checkLink(skill, file, unescapeLink(n.Destination), pos)
		case *ast.Image:
			b.checkLink(skill, file, unescapeLink(n.Destination), pos)
		case *ast.RawHTML:
			b.checkHTMLLinks(skill, file, spanned(n.Segments, source), file.Position(body+n.Segments.At(0).Start))
		case *ast.HTMLBlock:
			b.checkHTMLLinks(skill, file, spanned(n.Lines(), source), pos)
		case *ast.AutoLink:
			b.checkLink(skill, file, string(n.URL(source)), pos)
		case *ast.CodeSpan:
			if code, ok := n.FirstChild().(*ast.Text); ok {
				// With a space after the colon it is more likely YAML.
				if name, ok := strings.CutPrefix(string(code.Segment.Value(source)), "tool:"); ok && name != "" && name[0] != ' ' {
					skill.Mentions = append(skill.Mentions, Mention{name, pos})
				}
			}
		}
		return ast.WalkContinue, nil
	})
}

// spanned returns the source from the first segment to the last.
func spanned(segments *text.Segments, source []byte) []byte {
	if segments.Len() == 0 {
		return nil
	}
	return source[segments.At(0).Start:segments.At(segments.Len()-1).Stop]
}

// unescapeLink removes Markdown's escapes. A backslash before a dot is more likely part of a Windows path, such as ..\..\notes.md.
func unescapeLink(link []byte) string {
	return string(util.UnescapePunctuations(bytes.ReplaceAll(link, []byte(`\.`), []byte("/."))))
}

func (b *builder) checkHTMLLinks(skill *Skill, from *File, markup []byte, pos token.Position) {
	for tokens := html.NewTokenizer(bytes.NewReader(markup)); tokens.Next() != html.ErrorToken; {
		tag := tokens.Token()
		for _, a := range tag.Attr {
			if tag.Data == "a" && a.Key == "href" || tag.Data == "img" && a.Key == "src" {
				b.checkLink(skill, from, a.Val, pos)
			}
		}
	}
}

// checkLink reports a link to a file that is outside the skill, or that the skill lacks.
func (b *builder) checkLink(skill *Skill, from *File, link string, pos token.Position) {
	u, err := url.Parse(strings.ReplaceAll(link, `\`, "/"))
	if err != nil {
		u = &url.URL{Path: link}
	}
	isLocal := u.Scheme == "file" || len(u.Scheme) == 1 // or a drive's letter
	if !isLocal && (u.Scheme != "" || u.Host != "" || u.Path == "") {
		return
	}
	// A host knows nothing of the folders around the skill, so a link may not leave it even to come back.
	target := path.Join(path.Dir(skill.pathOf(from)), u.Path)
	if isLocal || path.IsAbs(u.Path) || !fs.ValidPath(target) {
		b.diags.Addf(pos, diag.Skill, "the link %s leaves the skill's folder, and hosts read only what is in it; copy the file into %s, and link to the copy", link, skill.Dir)
		return
	}
	var names []string
	for _, file := range skill.Files {
		names = append(names, skill.pathOf(file))
	}
	// The Skills extension reads a path from the skill's folder, and Markdown viewers from the file's own.
	isNamed := func(name string) bool {
		return strings.HasPrefix(name+"/", target+"/") || strings.HasPrefix(name+"/", path.Clean(u.Path)+"/")
	}
	if target != "." && !slices.ContainsFunc(names, isNamed) {
		remedy := suggest.Clause(target, names)
		if remedy == "" {
			remedy = "; add the file, or remove the link"
		}
		b.pkg.Report(b.diags, new(annotations.Notes), pos, diag.SkillLink, "the link %s names no file of the skill%s", link, remedy)
	}
}
