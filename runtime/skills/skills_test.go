package skills_test

import (
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"slices"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"
	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/mcpgen/mcpgen/runtime"
	"github.com/mcpgen/mcpgen/runtime/bind"
	"github.com/mcpgen/mcpgen/runtime/skills"
)

func service() *runtime.Service {
	files := fstest.MapFS{
		"open/SKILL.md":       {Data: []byte("\ufeff---\r\nname: open\r\n---\r\n")},
		"open/a b/<é>.txt":    {Data: []byte("\ufeffkept\r\n")},
		"open/a b/deep/empty": {},
		"open/a b.png":        {Data: []byte{0x89, 0, 0xff}},
		"open-too/SKILL.md":   {Data: []byte("x")},
		"open-too/secret.md":  {Data: []byte("x")},
	}
	skill := func(name string, policy bind.Policy) bind.Resource {
		return skills.Skill(skills.Folder{Files: files, Dir: name, FrontMatter: `{"name":"` + name + `"}`}, bind.Resource{Name: name, Policy: policy})
	}
	return runtime.NewService(bind.Service{Name: "test", Resources: []bind.Resource{
		skill("open", bind.Policy{Groups: []string{"public"}}), skill("open-too", bind.Policy{Scopes: []string{"staff"}}),
	}})
}

type params struct {
	mcp.ParamsBase
	URI string `json:"uri,omitempty"`
}

type manifest struct {
	URI       string `json:"uri"`
	Resources []struct {
		URI    string `json:"uri"`
		Digest string `json:"digest"`
		Size   int    `json:"size"`
	} `json:"resources"`
}

type result struct {
	mcp.ResultBase
	Skills     []manifest      `json:"skills"`
	Skill      manifest        `json:"skill"`
	Resources  []*mcp.Resource `json:"resources"`
	CacheScope string          `json:"cacheScope"`
}

type host struct {
	*mcp.ClientSession
	t *testing.T
}

func (h host) ask(method, uri string) (*result, error) {
	return mcp.CallCustomMethod[*params, *result](h.t.Context(), h.ClientSession, method, &params{URI: uri})
}

// eachServer runs a test against our server, and against one of the SDK to which the service has been added.
func eachServer(t *testing.T, test func(*testing.T, host), opts ...runtime.Option) {
	for name, serve := range map[string]func(context.Context, mcp.Transport) error{
		"own": runtime.NewServer(service(), opts...).ServeTransport,
		"AddTo": func(ctx context.Context, transport mcp.Transport) error {
			server := mcp.NewServer(&mcp.Implementation{Name: "theirs"}, nil)
			service().AddTo(server, opts...)
			return server.Run(ctx, transport)
		},
	} {
		t.Run(name, func(t *testing.T) {
			near, far := mcp.NewInMemoryTransports()
			go func() { _ = serve(t.Context(), far) }() // it ends with the test
			client := mcp.NewClient(&mcp.Implementation{Name: "host"}, nil)
			for _, method := range []string{"skills/list", "skills/get", "resources/directory/read"} {
				if err := mcp.AddSendingCustomMethod[*params, *result](client, method); err != nil {
					t.Fatal(err)
				}
			}
			session, err := client.Connect(t.Context(), near, nil)
			if err != nil {
				t.Fatal(err)
			}
			defer session.Close()
			test(t, host{session, t})
		})
	}
}

func TestEachFileMatchesItsDigest(t *testing.T) {
	eachServer(t, func(t *testing.T, h host) {
		if got := fmt.Sprint(h.InitializeResult().Capabilities.Extensions["io.modelcontextprotocol/skills"]); got != "map[directoryRead:true]" {
			t.Errorf("the extension is declared as %s", got)
		}
		res, err := h.ask("skills/get", "skill://open/SKILL.md")
		if err != nil {
			t.Fatal(err)
		}
		var all []string
		for _, file := range res.Skill.Resources {
			read, err := h.ReadResource(t.Context(), &mcp.ReadResourceParams{URI: file.URI})
			if err != nil {
				t.Fatal(file.URI, err)
			}
			data := read.Contents[0].Text + string(read.Contents[0].Blob)
			if digest := fmt.Sprintf("sha256:%x", sha256.Sum256([]byte(data))); digest != file.Digest || len(data) != file.Size {
				t.Errorf("%s is %q, which does not match %+v", file.URI, data, file)
			}
			all = append(all, data)
		}
		if want := []string{"---\nname: open\n---\n", "\ufeffkept\r\n", "", "\x89\x00\xff"}; !slices.Equal(all, want) {
			t.Errorf("the files are %q, want %q", all, want)
		}
	})
}

func TestFolders(t *testing.T) {
	eachServer(t, func(t *testing.T, h host) {
		for uri, want := range map[string]string{
			"skill://open":          "open text/markdown, a b inode/directory, a b.png image/png",
			"skill://open/a%20b":    "<é>.txt text/plain, deep inode/directory",
			"skill://open/SKILL.md": "", "skill://ope": "", "skill:/": "", "": "",
		} {
			res, err := h.ask("resources/directory/read", uri)
			if want == "" {
				wantInvalid(t, uri, err)
				continue
			} else if err != nil {
				t.Fatal(err)
			}
			var children []string
			for _, child := range res.Resources {
				children = append(children, child.Name+" "+child.MIMEType)
			}
			if got := strings.Join(children, ", "); got != want {
				t.Errorf("%s has %s, want %s", uri, got, want)
			}
		}
	})
}

func wantInvalid(t *testing.T, what string, err error) {
	t.Helper()
	if failure, ok := errors.AsType[*jsonrpc.Error](err); !ok || failure.Code != jsonrpc.CodeInvalidParams {
		t.Errorf("%q: got %v, want invalid params", what, err)
	}
}

func TestAHiddenSkillHasNoFiles(t *testing.T) {
	staff := runtime.WithLocalCaller() // who has every scope
	for name, option := range map[string]runtime.Option{
		"scope":  runtime.WithOptions(),
		"groups": runtime.WithOptions(staff, runtime.WithGroups("public")),
		"filter": runtime.WithOptions(staff, runtime.WithFilter(func(_ context.Context, _ runtime.Caller, e runtime.Entry) bool {
			return e.Name != "skill://open-too/SKILL.md"
		})),
	} {
		t.Run(name, func(t *testing.T) {
			eachServer(t, func(t *testing.T, h host) {
				list, err := h.ask("skills/list", "")
				if err != nil || len(list.Skills) != 1 || list.Skills[0].URI != "skill://open/SKILL.md" || name != "groups" && list.CacheScope != "private" {
					t.Errorf("the list is %+v, %v", list, err)
				}
				if listed, err := h.ListResources(t.Context(), nil); err != nil || len(listed.Resources) != 1 {
					t.Errorf("the resources are %+v, %v", listed, err)
				}
				_, err = h.ask("skills/get", "skill://open-too/SKILL.md")
				wantInvalid(t, "the skill", err)
				_, err = h.ask("resources/directory/read", "skill://open-too")
				wantInvalid(t, "its folder", err)
				if _, err := h.ReadResource(t.Context(), &mcp.ReadResourceParams{URI: "skill://open-too/secret.md"}); err == nil {
					t.Error("its file was read")
				}
			}, option)
		})
	}
	eachServer(t, func(t *testing.T, h host) {
		if _, err := h.ReadResource(t.Context(), &mcp.ReadResourceParams{URI: "skill://open-too/secret.md"}); err != nil {
			t.Errorf("a caller who has the scope got %v", err)
		}
	}, staff)
}
