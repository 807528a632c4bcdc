package generator

import (
	"context"
	"errors"
	"fmt"
	"go/token"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"golang.org/x/mod/modfile"

	"github.com/mcpgen/mcpgen/generator/contract"
	"github.com/mcpgen/mcpgen/generator/internal/history"
)

// Against compares the current contracts with those committed at a git revision, and returns a finding
// for each change. Pass the patterns that produced r. If they cover a package that has been deleted
// since, all its entries count as removed, unless the package is found in another folder. A package
// that another of r's included at the revision is judged only as a part of that one.
func (r *Result) Against(ctx context.Context, revision string, cfg Config, patterns ...string) ([]Finding, error) {
	var roots []string
	byRepository := map[string][]*Package{}
	rootOf := map[string]string{}
	for i, pkg := range r.Packages {
		if rootOf[pkg.ModuleDir] == "" {
			root, err := history.Root(ctx, pkg.ModuleDir)
			if err != nil {
				return nil, err
			}
			rootOf[pkg.ModuleDir] = root
		}
		root := rootOf[pkg.ModuleDir]
		if byRepository[root] == nil {
			roots = append(roots, root)
		}
		byRepository[root] = append(byRepository[root], &r.Packages[i])
	}
	var findings []Finding
	for _, root := range roots {
		commit, err := history.Open(ctx, root, revision)
		if err != nil {
			return nil, err
		}
		b := baseline{commit: commit, root: root, packages: byRepository[root], dir: cfg.Dir, patterns: patterns, modulePaths: map[string]string{}}
		found, err := b.compare(ctx)
		if err != nil {
			return nil, err
		}
		findings = append(findings, found...)
	}
	return findings, nil
}

// baseline is one repository at the revision. Its folders are slash-separated paths from the root.
type baseline struct {
	commit   *history.Commit
	root     string
	packages []*Package
	dir      string
	patterns []string

	modulePaths map[string]string // by the module's root folder
}

// version is a package's contract, either now or at the revision.
type version struct {
	folder     string
	importPath string // known only at the revision
	file       string // where findings point
	text       []byte
	contract   *contract.Contract
}

// pair is a package's contract at the revision and now.
type pair struct{ before, now *version }

func (b *baseline) compare(ctx context.Context) ([]Finding, error) {
	pairs, err := b.pairs(ctx)
	if err != nil {
		return nil, err
	}
	var findings []Finding
	for _, p := range pairs {
		if !isIncluded(p.before, pairs) {
			findings = append(findings, changes(p.before, p.now)...)
		}
	}
	return findings, nil
}

// isIncluded reports whether a package was part of another that is being compared. Clients saw only
// the whole, so an entry that leaves this package for another in the same server has not changed.
func isIncluded(before *version, pairs []pair) bool {
	return slices.ContainsFunc(pairs, func(p pair) bool { return slices.Contains(p.before.contract.Server.Includes, before.importPath) })
}

// pairs finds what each contract at the revision has become.
func (b *baseline) pairs(ctx context.Context) ([]pair, error) {
	var pairs []pair
	var added, deleted []*version
	matched, annotated := map[string]bool{}, map[string]bool{}
	for _, pkg := range b.packages {
		now := &version{folder: b.folder(pkg.Dir), file: filepath.Join(pkg.Dir, contract.FileName), text: pkg.Contract()}
		matched[now.folder] = true
		if now.text == nil {
			continue
		}
		annotated[now.folder] = true
		var err error
		if now.contract, err = contract.Parse(now.text); err != nil {
			return nil, fmt.Errorf("%s: %w", now.file, err)
		}
		switch before, err := b.read(ctx, now.folder); {
		case err != nil:
			return nil, err
		case before == nil:
			added = append(added, now)
		default:
			pairs = append(pairs, pair{before, now})
		}
	}
	wanted := func(folder string) bool { return matched[folder] || b.wouldMatch(folder) }
	for _, folder := range b.commit.FoldersWith(contract.FileName) {
		if annotated[folder] || !matched[folder] && !b.wasDeleted(folder) {
			continue
		}
		before, err := b.read(ctx, folder)
		if err != nil && wanted(folder) {
			return nil, err
		}
		if before != nil {
			deleted = append(deleted, before)
		}
	}
	// A server shares names with the packages that it includes, so servers come first in both lists.
	mostIncludes := func(x, y *version) int { return len(y.contract.Server.Includes) - len(x.contract.Server.Includes) }
	slices.SortStableFunc(added, mostIncludes)
	slices.SortStableFunc(deleted, mostIncludes)
	for _, before := range deleted {
		switch i := successor(before, added); {
		case isIncluded(before, pairs):
		case i >= 0:
			pairs = append(pairs, pair{before, added[i]})
			added = slices.Delete(added, i, i+1)
		case wanted(before.folder):
			pairs = append(pairs, pair{before, &version{file: before.file, contract: contract.New(contract.Server{})}})
		}
	}
	return pairs, nil
}

// folder returns a directory's path in the repository. The directory need not exist.
func (b *baseline) folder(dir string) string {
	dir, _ = filepath.Abs(dir)
	resolved, err := filepath.EvalSymlinks(dir)
	if parent := filepath.Dir(dir); err != nil && parent != dir {
		return path.Join(b.folder(parent), filepath.Base(dir))
	}
	rel, _ := filepath.Rel(b.root, resolved)
	return filepath.ToSlash(rel)
}

// read returns nil if the folder had no contract.
func (b *baseline) read(ctx context.Context, folder string) (*version, error) {
	name := path.Join(folder, contract.FileName)
	text, err := b.commit.Read(ctx, name)
	if err != nil || strings.TrimSpace(string(text)) == "" || errors.Is(contract.Identify(text), contract.ErrForeign) {
		return nil, err
	}
	c, err := contract.Parse(text)
	if err != nil {
		return nil, fmt.Errorf("cannot compare with %s as committed at %s: %w", name, b.commit.Revision, err)
	}
	importPath, err := b.importPath(ctx, folder)
	return &version{folder, importPath, filepath.Join(b.root, name), text, c}, err
}

// module returns the root folder of the module that held a folder at the revision.
func (b *baseline) module(folder string) string {
	for folder != "." && !slices.Contains(b.commit.Files(folder), "go.mod") {
		folder = path.Dir(folder)
	}
	return folder
}

// importPath returns the import path that a folder had at the revision.
func (b *baseline) importPath(ctx context.Context, folder string) (string, error) {
	module := b.module(folder)
	if b.modulePaths[module] == "" {
		goMod, err := b.commit.Read(ctx, path.Join(module, "go.mod"))
		if err != nil {
			return "", err
		}
		b.modulePaths[module] = modfile.ModulePath(goMod)
	}
	return path.Join(b.modulePaths[module], relativeTo(module, folder)), nil
}

// wasDeleted reports whether a folder held a package with a contract, and no longer does.
func (b *baseline) wasDeleted(folder string) bool {
	var names []string
	entries, _ := os.ReadDir(filepath.Join(b.root, folder)) // a missing folder has none
	for _, entry := range entries {
		names = append(names, entry.Name())
	}
	isGo := func(name string) bool { return path.Ext(name) == ".go" }
	return slices.ContainsFunc(b.commit.Files(folder), isGo) && (!slices.ContainsFunc(names, isGo) || !slices.Contains(names, contract.FileName))
}

// wouldMatch reports whether a wildcard among the patterns covers a folder that go can no longer list.
func (b *baseline) wouldMatch(folder string) bool {
	module := b.module(folder)
	i := slices.IndexFunc(b.packages, func(p *Package) bool { return b.folder(p.ModuleDir) == module })
	if i < 0 {
		return false
	}
	inModule := relativeTo(module, folder)
	for element := range strings.SplitSeq(inModule, "/") {
		if element == "testdata" || element == "vendor" || strings.HasPrefix(element, ".") || strings.HasPrefix(element, "_") {
			return false
		}
	}
	sibling := b.packages[i]
	modulePath := strings.TrimSuffix(strings.TrimSuffix(sibling.Path, relativeTo(module, b.folder(sibling.Dir))), "/")
	return slices.ContainsFunc(b.patterns, func(pattern string) bool {
		prefix, _, isWildcard := strings.Cut(filepath.ToSlash(pattern), "...")
		name := path.Join(modulePath, inModule)
		if isWildcard && (strings.HasPrefix(prefix, ".") || filepath.IsAbs(prefix)) {
			dir, partial := path.Split(prefix)
			if !filepath.IsAbs(dir) {
				dir = filepath.Join(b.dir, dir)
			}
			name, prefix = path.Join("/", folder), strings.TrimSuffix(path.Join("/", b.folder(dir)), "/")+"/"+partial
		}
		return pattern == "all" || pattern == "work" || isWildcard && strings.HasPrefix(name+"/", prefix)
	})
}

// relativeTo returns the path of a folder relative to its parent, or "" if they are the same.
func relativeTo(parent, folder string) string {
	if parent == folder {
		return ""
	}
	return strings.TrimPrefix(folder, parent+"/")
}

// successor returns the index of the new contract that shares the most names with a deleted one, or -1
// if none shares any.
func successor(deleted *version, added []*version) int {
	best, most := -1, 0
	known := deleted.contract.Names()
	for i, candidate := range added {
		shared := 0
		for name := range candidate.contract.Names() {
			if known[name] {
				shared++
			}
		}
		if shared > most {
			best, most = i, shared
		}
	}
	return best
}

func changes(before, now *version) []Finding {
	findings := ChangeFindings(contract.Compare(before.contract, now.contract), now.file, now.text)
	major := now.contract.Server.MajorVersion()
	for i := range findings {
		if f := &findings[i]; !f.IsNotice() && major > before.contract.Server.MajorVersion() {
			f.Allowed, f.Message = true, fmt.Sprintf("%s; %s; allowed by //mcp:major %d", f.Change, f.Change.Reason, major)
		}
	}
	return append(findings, CostFindings(contract.CompareCost(before.contract, now.contract), now.file)...)
}

// CostFindings returns a notice of a change in cost, or nothing if that is nil. If file is not "", the notice points at it.
func CostFindings(cost *contract.CostChange, file string) []Finding {
	if cost == nil {
		return nil
	}
	f := Finding{Cost: cost, Diagnostic: Diagnostic{Rule: "cost", Message: cost.String()}}
	if file != "" {
		f.Pos = token.Position{Filename: file, Line: 1}
	}
	return []Finding{f}
}

// ChangeFindings converts changes to findings. If file is not "", each finding points at its entry in that file.
func ChangeFindings(changes []contract.Change, file string, text []byte) []Finding {
	lineOf := contract.Lines(text)
	findings := make([]Finding, len(changes))
	for i, change := range changes {
		f := Finding{Change: &changes[i], Diagnostic: Diagnostic{Rule: string(change.Impact), Message: change.String()}}
		if change.Impact == contract.Breaking {
			f.Message += "; " + change.Reason + "; " + change.Remedy
		}
		if file != "" {
			f.Pos = token.Position{Filename: file, Line: max(1, lineOf(change))}
		}
		findings[i] = f
	}
	return findings
}
