package model

import (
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
	slices.SortStableFunc(b.service.Skills, func(x, y *Skill) int { return strings.Compare(x.Name, y.Name) })
}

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
			b.checkLink(skill, file, string(n.Destination), pos)
		case *ast.Image:
			b.checkLink(skill, file, string(n.Destination), pos)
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
	target := path.Join(path.Dir(strings.TrimPrefix(from.Name, skill.Dir+"/")), u.Path)
	if isLocal || path.IsAbs(u.Path) || !fs.ValidPath(target) {
		b.diags.Addf(pos, diag.Skill, "the link %s leaves the skill's folder, and hosts read only what is in it; copy the file into %s, and link to the copy", link, skill.Dir)
		return
	}
	var names []string
	for _, file := range skill.Files {
		names = append(names, strings.TrimPrefix(file.Name, skill.Dir+"/"))
	}
	if target != "." && !slices.ContainsFunc(names, func(name string) bool { return strings.HasPrefix(name+"/", target+"/") }) {
		remedy := suggest.Clause(target, names)
		if remedy == "" {
			remedy = "; add the file, or remove the link"
		}
		b.pkg.Report(b.diags, new(annotations.Notes), pos, diag.SkillLink, "the link %s names no file of the skill%s", link, remedy)
	}
}
