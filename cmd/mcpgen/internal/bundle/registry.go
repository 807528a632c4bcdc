package bundle

import (
	"cmp"
	"crypto/sha256"
	"errors"
	"fmt"
	"regexp"
	"strings"
	"unicode/utf8"
)

// ListingName is the name of the file that describes a server to the registry.
const ListingName = "server.json"

// serverJSON follows version 2025-12-11 of the schema in github.com/modelcontextprotocol/registry.
type serverJSON struct {
	Schema      string `json:"$schema"`
	Name        string `json:"name"`
	Description string `json:"description"`
	Version     string `json:"version"`
	Repository  struct {
		URL    string `json:"url"`
		Source string `json:"source"`
	} `json:"repository"`
	Packages []listedPackage `json:"packages"`
	Meta     listingMeta     `json:"_meta"`
}

// listingMeta tells a file that mcpgen wrote from one that is kept by hand.
type listingMeta struct {
	Publisher struct {
		Tool string `json:"tool"`
	} `json:"io.modelcontextprotocol.registry/publisher-provided"`
}

const toolName = "mcpgen"

type listedPackage struct {
	RegistryType string `json:"registryType"`
	URL          string `json:"identifier"`
	Version      string `json:"version"`
	SHA256       string `json:"fileSha256"`
	Transport    struct {
		Type string `json:"type"`
	} `json:"transport"`
	Variables []listedVariable `json:"environmentVariables,omitempty"`
}

type listedVariable struct {
	Name        string   `json:"name"`
	Description string   `json:"description,omitempty"`
	Format      string   `json:"format"`
	Required    bool     `json:"isRequired,omitempty"`
	Secret      bool     `json:"isSecret,omitempty"`
	Default     string   `json:"default,omitempty"`
	Choices     []string `json:"choices,omitempty"`
}

// Listing returns server.json for these bundles. The release must have a Repository.
func (r *Release) Listing(bundles []File) (File, error) {
	s := serverJSON{
		Schema: "https://static.modelcontextprotocol.io/schemas/2025-12-11/server.schema.json",
		Name:   r.registryName(), Description: r.description(), Version: r.Version,
	}
	s.Repository.URL, s.Repository.Source = r.Repository.url(), r.Repository.site
	s.Meta.Publisher.Tool = toolName
	var variables []listedVariable
	for _, v := range r.settings() {
		variables = append(variables, listedVariable{v.name, v.help, v.kind, v.required, v.secret, v.fallback, v.choices})
	}
	for _, bundle := range bundles {
		p := listedPackage{
			RegistryType: "mcpb", URL: r.Downloads() + bundle.Name, Version: r.Version,
			SHA256: fmt.Sprintf("%x", sha256.Sum256(bundle.Data)), Variables: variables,
		}
		p.Transport.Type = "stdio"
		s.Packages = append(s.Packages, p)
	}
	data, err := marshal(s)
	return File{ListingName, data}, err
}

// Downloads returns the URL under which the listing says that the bundles are.
func (r *Release) Downloads() string {
	tag := cmp.Or(r.Tag, "v"+r.Version)
	if r.Repository.site == "gitlab" {
		return r.Repository.url() + "/-/releases/" + tag + "/downloads/"
	}
	return r.Repository.url() + "/releases/download/" + tag + "/"
}

// registryName defaults to a name that the repository's owner may publish after signing in with GitHub.
func (r *Release) registryName() string {
	if r.RegistryName == "" && r.Repository.site == "github" {
		return "io.github." + r.Repository.owner + "/" + r.name()
	}
	return r.RegistryName
}

var (
	registryNameSyntax = regexp.MustCompile(`^[a-zA-Z0-9]([a-zA-Z0-9.-]*[a-zA-Z0-9])?/[a-zA-Z0-9]([a-zA-Z0-9._-]*[a-zA-Z0-9])?$`)
	tagSyntax          = regexp.MustCompile(`^[\w.+-]*$`)
)

const maxRegistryName = 200

// Check returns an error if the registry would refuse the listing.
func (r *Release) Check() error {
	if r.Repository == nil {
		if r.RegistryName != "" || r.Tag != "" {
			return errors.New("--name and --tag are for server.json, which also needs --repository")
		}
		return nil
	}
	switch name := r.registryName(); {
	case name == "":
		return errors.New("the registry has no names for projects on GitLab; give --name with a domain that you own, as in com.example/" + r.name())
	case !registryNameSyntax.MatchString(name) || len(name) > maxRegistryName:
		return fmt.Errorf("the registry would refuse the name %q; give --name as a reversed domain, a slash and a name, as in com.example/shop", name)
	case !tagSyntax.MatchString(r.Tag):
		return fmt.Errorf("the registry would refuse downloads under the tag %q; use only letters, digits and . _ + -", r.Tag)
	case utf8.RuneCountInString(r.Description) > maxDescription:
		return fmt.Errorf("the registry allows %d characters in a description; shorten --description", maxDescription)
	}
	return nil
}

// Repository is a project on GitHub or GitLab. The registry takes bundles only from the releases of those.
type Repository struct {
	site        string // "github" or "gitlab"
	owner, name string // on GitLab, the name may begin with subgroups
}

func (r *Repository) url() string { return "https://" + r.site + ".com/" + r.owner + "/" + r.name }

var repositoryURL = regexp.MustCompile(`^(?i:(?:https?://|git@)?(?:www\.)?(github|gitlab)\.com)[/:]([\w.-]+)/([\w.-]+?(?:/\w[\w.-]*?)*)(?:\.git)?/?$`)

// ParseRepository reads a repository's address, as a browser or git shows it.
func ParseRepository(text string) (*Repository, error) {
	m := repositoryURL.FindStringSubmatch(strings.TrimSpace(text))
	if m == nil || strings.EqualFold(m[1], "github") && strings.Contains(m[3], "/") {
		// The text is not shown, since a git remote may hold a token.
		return nil, errors.New("--repository must be like https://github.com/OWNER/NAME; the registry takes bundles only from github.com and gitlab.com")
	}
	return &Repository{strings.ToLower(m[1]), m[2], m[3]}, nil
}

// RepositoryOf returns the repository of a module on GitHub, or nil. A path on GitLab
// does not show where the groups end and the folders begin.
func RepositoryOf(modulePath string) *Repository {
	if parts := strings.Split(modulePath, "/"); len(parts) >= 3 && parts[0] == "github.com" {
		return &Repository{"github", parts[1], parts[2]}
	}
	return nil
}
