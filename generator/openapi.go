package generator

import (
	"errors"
	"fmt"
	"path/filepath"

	"github.com/mcpgen/mcpgen/generator/internal/importer"
	"github.com/mcpgen/mcpgen/generator/internal/openapi"
)

// ErrNotOpenAPI is the error of [ImportOpenAPI] for a file of some other kind.
var ErrNotOpenAPI = openapi.ErrNotOpenAPI

// MaxUnchosen is the most operations that [ImportOpenAPI] takes from a document without being told which.
const MaxUnchosen = 40

// OpenAPIConfig holds the options of [ImportOpenAPI]. An operation is imported if Only or Tags chooses it.
type OpenAPIConfig struct {
	Dir  string   // the package's folder, which need not exist
	Only []string // each is an operationId, a tool's name, or a method and a path
	Tags []string
	All  bool // import every operation, however many there are
}

// Operation identifies an operation of an OpenAPI document.
type Operation struct {
	ID, Method, Path, Summary string
	Tags                      []string
}

// ChoiceError is the error for a large document of which no operations were chosen.
type ChoiceError struct{ Operations []Operation }

func (e *ChoiceError) Error() string {
	return fmt.Sprintf("it has %d operations, which is more tools than a model uses well", len(e.Operations))
}

// ImportOpenAPI returns annotated Go whose tools call the API that an OpenAPI 3.0 or 3.1 document
// describes, in JSON or YAML. Like [Import], it changes no file and fetches nothing.
func ImportOpenAPI(document []byte, cfg OpenAPIConfig) (*Imported, error) {
	doc, err := openapi.Parse(document)
	if err != nil {
		return nil, err
	}
	operations := doc.Operations
	switch hasChoice := len(cfg.Only)+len(cfg.Tags) > 0; {
	case hasChoice && cfg.All:
		return nil, errors.New("choose either all operations or some of them")
	case hasChoice:
		if operations, err = doc.Select(cfg.Only, cfg.Tags); err != nil {
			return nil, err
		}
	case !cfg.All && len(operations) > MaxUnchosen:
		choice := &ChoiceError{}
		for _, op := range operations {
			choice.Operations = append(choice.Operations, Operation{op.ID, op.Method, op.Path, op.Summary, op.Tags})
		}
		return nil, choice
	}
	dir, err := filepath.Abs(cfg.Dir)
	if err != nil {
		return nil, err
	}
	files, notes, err := importer.API(doc, operations, packageIn(dir, ""))
	return newImported(dir, files, notes), err
}
