package generator

import (
	"fmt"
	"go/token"
	"path/filepath"
	"slices"
	"strings"

	"github.com/mcpgen/mcpgen/generator/contract"
	"github.com/mcpgen/mcpgen/generator/internal/annotations"
	"github.com/mcpgen/mcpgen/generator/internal/diag"
	"github.com/mcpgen/mcpgen/generator/internal/load"
	"github.com/mcpgen/mcpgen/generator/internal/model"
)

// includeStep is an //mcp:include whose package is being analyzed.
type includeStep struct {
	from *load.Package
	pos  token.Position
}

// includes analyzes the packages that pkg includes. It leaves out those that
// cannot be included or have errors, and complete says whether there were none.
func (r *run) includes(pkg *annotations.Package, diags *diag.List) (includes []*model.Include, complete bool) {
	lines := annotations.Include.All(pkg.Directives)
	for _, d := range lines {
		if d.Malformed {
			continue
		}
		r.including = append(r.including, includeStep{pkg.Package, d.Pos})
		included, err := r.include(pkg.Package, d.Value.Package)
		r.including = r.including[:len(r.including)-1]
		if err != nil {
			diags.Addf(d.Pos, diag.Include, "%v", err)
		} else if !included.failed {
			includes = append(includes, &model.Include{Inclusion: d.Value, Pos: d.Pos, Service: included.service})
		}
	}
	return includes, len(includes) == len(lines)
}

// include analyzes one included package. An error ends with a remedy.
func (r *run) include(from *load.Package, name string) (*analysis, error) {
	source, err := from.Included(name)
	if err != nil {
		return nil, err
	}
	switch start := slices.IndexFunc(r.including, func(step includeStep) bool { return step.from == source }); {
	case source == from:
		return nil, fmt.Errorf("%s is this package, whose entries are always served; remove this line", name)
	case start >= 0:
		return nil, cycleError(r.including[start:])
	case source.Name == "main":
		return nil, fmt.Errorf("%s is a program, which Go cannot import; move its entries to another package, and include that", name)
	case !from.CanImport(source.Path):
		return nil, fmt.Errorf("%s is internal, so this package cannot import it; include a package that may, or move it", name)
	}
	included := r.analyze(source)
	included.isIncluded = true
	if included.failed {
		return included, nil
	}
	if included.service == nil {
		return nil, fmt.Errorf("%s serves nothing in this build; put //mcp:tool on a function there, or remove this line", name)
	}
	for _, member := range included.service.Members() {
		if from.Name != "main" && member.Package.Imports(from) {
			return nil, fmt.Errorf("%s imports this package, which the generated code would make a cycle; move what they share to a third package, or this line to the main package", member.Package.Path)
		}
	}
	if !source.Own {
		return included, included.adoptSavedContract(source)
	}
	return included, nil
}

func cycleError(cycle []includeStep) error {
	var lines []string
	for i, step := range cycle {
		next := cycle[(i+1)%len(cycle)].from
		lines = append(lines, fmt.Sprintf("%s/%s includes %s", step.from.Path, annotations.Brief(step.pos), next.Path))
	}
	return fmt.Errorf("packages include each other: %s; remove one of these lines", strings.Join(lines, ", and "))
}

// adoptSavedContract takes the contract of a package in another module from its file. mcpgen cannot
// regenerate that package, so the file says what it serves, perhaps in the words of another version.
func (a *analysis) adoptSavedContract(source *load.Package) error {
	const remedy = "run mcpgen in that module, and require a version of it that has the output"
	code, codeErr := readFile(filepath.Join(source.Dir, GoFileName))
	file, fileErr := readFile(filepath.Join(source.Dir, contract.FileName))
	if codeErr != nil || fileErr != nil || !code.hasHeader() || file.info == nil {
		return fmt.Errorf("%s has no %s and %s, and mcpgen writes nothing in other modules; %s", source.Path, GoFileName, contract.FileName, remedy)
	}
	saved, err := contract.Parse(file.text)
	if err != nil {
		return fmt.Errorf("the contract of %s cannot be read (%w); %s", source.Path, err, remedy)
	}
	for _, change := range contract.Compare(saved, a.contract) {
		if change.Impact != contract.Wording {
			return fmt.Errorf("the output of %s is out of date (%s); %s", source.Path, change, remedy)
		}
	}
	a.contract = saved
	return nil
}
