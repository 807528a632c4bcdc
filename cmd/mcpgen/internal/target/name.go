package target

import (
	"context"
	"errors"
	"fmt"
	"net"
	"net/url"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/mcpgen/mcpgen/generator/contract"
)

// ShortName returns a name for the server, without starting it or connecting to it.
func (t *Target) ShortName(ctx context.Context) (string, error) {
	switch {
	case t.IsURL():
		u, err := url.Parse(strings.TrimSpace(t.Name))
		if err != nil || u.Hostname() == "" {
			return "", errors.New("the URL is malformed, or has no host to name the server by")
		}
		return nameOfHost(strings.ToLower(u.Hostname()), u.Port()), nil
	case !t.IsPackage():
		words, err := t.Words()
		if err != nil {
			return "", err
		}
		return strings.TrimSuffix(filepath.Base(words[0]), filepath.Ext(words[0])), nil
	}
	main, err := t.Main(ctx)
	if err != nil {
		return "", err
	}
	c, err := t.Contract(ctx)
	if err != nil { // the source has a mistake, or its tools are in other packages
		c, err = SavedContract(main.Dir)
	}
	if err != nil || c.Server.Name == "" {
		return filepath.Base(main.Dir), nil
	}
	return c.Server.Name, nil
}

func nameOfHost(host, port string) string {
	if host == "localhost" || net.ParseIP(host) != nil {
		return strings.Trim(strings.NewReplacer(".", "-", ":", "-").Replace(host+":"+port), "-")
	}
	labels := strings.Split(host, ".")
	for len(labels) > 2 && slices.Contains([]string{"mcp", "api", "www"}, labels[0]) {
		labels = labels[1:]
	}
	return labels[0]
}

// Main returns the one package that the target names. It need not compile.
func (t *Target) Main(ctx context.Context) (Source, error) {
	sources, err := t.Sources(ctx)
	if err != nil {
		return Source{}, err
	}
	sources = slices.DeleteFunc(sources, func(s Source) bool { return s.DepOnly })
	switch {
	case len(sources) == 0:
		return Source{}, fmt.Errorf("there is no package of yours at %s; name the folder of the server's main package", t.Name)
	case len(sources) > 1:
		return Source{}, fmt.Errorf("%s matches %d packages; name the one that is the server", t.Name, len(sources))
	case sources[0].Name != "main" && sources[0].Name != "":
		return Source{}, t.notMainError(sources[0].Name)
	}
	return sources[0], nil
}

func (t *Target) notMainError(name string) error {
	return fmt.Errorf("%s is package %s, not a program; name the main package that serves it", t.Name, name)
}

// SavedContract reads the contract file in a package's folder.
func SavedContract(dir string) (*contract.Contract, error) {
	data, err := os.ReadFile(filepath.Join(dir, contract.FileName))
	if err != nil {
		return nil, err
	}
	return contract.Parse(data)
}
