package annotations

import (
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/mcpgen/mcpgen/generator/internal/diag"
	"github.com/mcpgen/mcpgen/generator/internal/load"
)

// Inclusion is the arguments of //mcp:include.
type Inclusion struct {
	Package        string // a folder that begins with a dot, or an import path
	Prefix         string
	Groups, Scopes []string // sorted
}

var namePrefix = regexp.MustCompile(`^[A-Za-z0-9_.-]+$`)

func parseInclusion(a *arguments) Inclusion {
	name, options := a.cut()
	in := Inclusion{Package: unquote(name)}
	switch {
	case strings.Contains(in.Package, "..."):
		a.errorf("%s takes one package and no pattern, since the order of the lines is that of the receivers; write a line for each", a)
	case strings.ContainsAny(in.Package, `\:`) || strings.HasPrefix(in.Package, "/"):
		a.errorf("%s would not be the same place on every machine; write a folder such as ./issues, or an import path", in.Package)
	case strings.Contains(in.Package, "="):
		a.errorf("the package comes first; write %s", a.Synopsis())
	}
	for option := range strings.FieldsSeq(options) {
		key, values := a.option(option, "prefix", "group", "scope")
		switch value := strings.Join(values, ","); {
		case key == "":
			return in
		case key == "group":
			in.Groups = append(in.Groups, a.labels(key, values)...)
		case key == "scope":
			in.Scopes = append(in.Scopes, a.labels(key, values)...)
		case in.Prefix != "":
			a.errorf("prefix is given twice; keep one")
		case !namePrefix.MatchString(value):
			a.errorf("%q cannot begin a name; use ASCII letters, digits, _ and -", value)
		default:
			in.Prefix = value
		}
	}
	slices.Sort(in.Groups)
	slices.Sort(in.Scopes)
	in.Groups, in.Scopes = slices.Compact(in.Groups), slices.Compact(in.Scopes)
	return in
}

func parseMajor(a *arguments) int {
	major, err := strconv.Atoi(a.text)
	if err != nil || major < 1 {
		a.errorf("%s cannot be %q; write a whole number from 1, as in %[1]s 2", a, a.text)
	}
	return major
}

// Serves reports whether the package has entries of its own, or includes some.
func (pkg *Package) Serves() bool {
	return pkg.Funcs != nil || Include.In(pkg.Directives) || Skill.In(pkg.Directives)
}

// checkIncludes reports each //mcp:include or //mcp:skill among a file's directives that some builds would lack.
func (r *Reader) checkIncludes(file *load.File, ds Directives) {
	for i, d := range ds {
		if (d.DirectiveSpec == Include.spec || d.DirectiveSpec == Skill.spec) && (file.IsTest() || file.Constraint != "") {
			ds[i].Malformed = true
			r.diags.Addf(d.Pos, diag.Directive, "a server has one contract, so %s cannot depend on the build; move it to a file that every build has, such as doc.go", d)
		}
	}
}
