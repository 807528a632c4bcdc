package skills

import (
	"context"
	"encoding/json"
	"net/url"
	"slices"
	"strings"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"
	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/mcpgen/mcpgen/internal/wire"
	"github.com/mcpgen/mcpgen/runtime/bind"
)

const (
	methodList          = "skills/list"
	methodGet           = "skills/get"
	methodReadDirectory = "resources/directory/read"
)

var methods = []string{methodList, methodGet, methodReadDirectory}

var extension = &bind.Extension{
	Name: "io.modelcontextprotocol/skills", Settings: map[string]any{"directoryRead": true},
	Methods: methods, Install: install, Answer: answer,
}

// params are those of all three methods.
type params struct {
	mcp.ParamsBase
	URI    string `json:"uri"`
	Cursor string `json:"cursor"`
}

// result has one of its last three fields, depending on the method.
type result struct {
	mcp.ResultBase
	Type string `json:"resultType"`
	mcp.Cacheable

	Skills   []json.RawMessage `json:"skills,omitzero"`
	Skill    json.RawMessage   `json:"skill,omitzero"`
	Children []*mcp.Resource   `json:"resources,omitzero"`
}

// install only has the SDK decode the methods. Its handlers are not told who calls, so the runtime answers in its middleware.
func install(server *mcp.Server) {
	for _, method := range methods {
		_ = mcp.AddReceivingCustomMethod(server, method, func(context.Context, *mcp.ServerSession, *params) (*result, error) { // none is a standard method
			return nil, wire.Errorf(jsonrpc.CodeMethodNotFound, "method not found")
		})
	}
}

func answer(q bind.Query) (mcp.Result, error) {
	p, _ := q.Params.(*params)
	if p == nil {
		p = new(params)
	}
	if p.Cursor != "" { // every list has one page
		return nil, wire.Errorf(jsonrpc.CodeInvalidParams, "invalid cursor; list again without one")
	}
	res := &result{Type: "complete", Cacheable: mcp.Cacheable{CacheScope: q.CacheScope}}
	switch q.Method {
	case methodList:
		res.Skills = []json.RawMessage{}
		for _, r := range q.Resources {
			res.Skills = append(res.Skills, r.Bundle.Manifest())
		}
	case methodGet:
		i := slices.IndexFunc(q.Resources, func(r *bind.Resource) bool { return r.URI == p.URI })
		if i < 0 {
			return nil, wire.Errorf(jsonrpc.CodeInvalidParams, "no skill has the URI %.200q; %s lists them", p.URI, methodList)
		}
		res.Skill = q.Resources[i].Bundle.Manifest()
	case methodReadDirectory:
		for _, r := range q.Resources {
			res.Children = append(res.Children, children(r, p.URI)...)
		}
		if res.Children == nil {
			return nil, wire.Errorf(jsonrpc.CodeInvalidParams, "%.200q is not a folder of a skill", p.URI)
		}
	}
	return res, nil
}

// children returns the files and folders of a skill that are directly in the folder with this URI.
func children(skill *bind.Resource, folder string) (list []*mcp.Resource) {
	if !strings.HasPrefix(folder+"/", strings.TrimSuffix(skill.URI, MainFile)) {
		return nil
	}
	folder = strings.TrimSuffix(folder, "/") + "/"
	if skill.URI == folder+MainFile {
		list = append(list, skill.Entry())
	}
	for _, uri := range skill.Bundle.URIs { // the files of one folder are together
		below, ok := strings.CutPrefix(uri, folder)
		segment, _, isFolder := strings.Cut(below, "/")
		if !ok || list != nil && list[len(list)-1].URI == folder+segment {
			continue
		}
		child := &mcp.Resource{URI: folder + segment, MIMEType: mimeOf(segment)}
		child.Name, _ = url.PathUnescape(segment) // URI escaped it
		if isFolder {
			child.MIMEType = "inode/directory"
		}
		list = append(list, child)
	}
	return list
}
