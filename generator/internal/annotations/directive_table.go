// Package annotations reads what users write for mcpgen: directives, tag
// keywords and doc comments. It deals with syntax only; package model deals with types.
package annotations

// The directives. Each row gives the function that parses the arguments, and so
// the type of the value that later stages get, as in Timeout.Value(fn.Directives).
// The checks of place and repetition, the spelling suggestions and the reference
// all come from these rows.
var (
	Server = define(quotableText, DirectiveSpec{
		Name: "server", Usage: "NAME", Words: exactly(1), On: onPackage | onType, PackageWide: true,
		Help: "Names the server; the default is the last element of the import path. The doc comment becomes its instructions.",
	})
	Docs = define(relativePath, DirectiveSpec{
		Name: "docs", Usage: "FILE", Words: atLeast(1), On: onPackage | onType, PackageWide: true,
		Help: "Also generates a Markdown reference. FILE is relative to the package's folder and ends in `.md`.",
	})
	Client = define(relativePath, DirectiveSpec{
		Name: "client", Usage: "DIR", Words: atLeast(1), On: onPackage | onType, PackageWide: true,
		Help: "Also generates a typed client, as a package in a folder of the module.",
	})
	Include = define(parseInclusion, DirectiveSpec{
		Name: "include", Usage: "PACKAGE [prefix=P] [group=G] [scope=S]", Words: atLeast(1), On: onPackage | onType, PackageWide: true, Repeats: true,
		Help: "Also serves another package, given as a folder such as `./issues` or as an import path. Its tools and prompts get the prefix, and all its entries get the groups and scopes.",
	})
	Config = define(noArguments, DirectiveSpec{
		Name: "config", On: onType, PackageWide: true,
		Help: "Generates `MCPConfig`, which reads this struct from the environment. Each field names its variable in an `env` tag.",
	})
	Major = define(parseMajor, DirectiveSpec{
		Name: "major", Usage: "N", Words: exactly(1), On: onPackage | onType, PackageWide: true,
		Help: "The contract's major version; the default is 1. `check --against` allows breaking changes if it has risen.",
	})
	Skill = define(parseSkill, DirectiveSpec{
		Name: "skill", Usage: "DIR [group=G] [scope=S]", Words: atLeast(1), On: onPackage | onType, PackageWide: true, Repeats: true,
		Help: "Embeds a folder that has a `SKILL.md`, and serves it as a skill.",
	})

	Tool = define(quotableText, DirectiveSpec{
		Name: "tool", Usage: "[NAME]", Words: between(0, 1), On: OnTool, Serves: true,
		Help: "Serves a function, method or interface method as a tool. The default name is the Go name in snake_case.",
	})
	Resource = define(parseURI, DirectiveSpec{
		Name: "resource", Usage: "URI", Words: exactly(1), On: OnResource, Serves: true, Repeats: true,
		Help: "Serves a function as a resource. The variables of an RFC 6570 template bind to parameters by Go or snake_case name. Repeat it for each URI.",
	})
	Prompt = define(quotableText, DirectiveSpec{
		Name: "prompt", Usage: "[NAME]", Words: between(0, 1), On: OnPrompt, Serves: true,
		Help: "Serves a function as a prompt. The default name is the Go name in snake_case.",
	})
	Complete = define(parseCompletion, DirectiveSpec{
		Name: "complete", Usage: "OWNER ARG", Words: exactly(2), On: OnCompletion, Serves: true, Repeats: true,
		Help: "Suggests values for the argument ARG of a prompt or resource template. OWNER is its name or URI. Enums need no such function.",
	})

	Title = define(quotableText, DirectiveSpec{
		Name: "title", Usage: "TEXT", Words: atLeast(1), On: onEntry, FieldsUseTag: true,
		Help: "The name that people see.",
	})
	Description = define(plainText, DirectiveSpec{
		Name: "description", Usage: "TEXT", Words: atLeast(0), On: onEntry, Repeats: true, FieldsUseTag: true,
		Help: "Replaces the doc comment. Repeat it for each line.",
	})
	Icon = define(parseIcon, DirectiveSpec{
		Name: "icon", Usage: "URL", Words: exactly(1), On: onEntry, Repeats: true,
		Help: "An icon, at an `https:` or `data:` URL.",
	})
	Meta = define(parseMeta, DirectiveSpec{
		Name: "meta", Usage: "KEY JSON", Words: atLeast(2), On: onEntry, Repeats: true,
		Help: "Sets one key of its `_meta`.",
	})
	MIME = define(parseMIME, DirectiveSpec{
		Name: "mime", Usage: "TYPE", Words: atLeast(1), On: OnResource,
		Help: "The MIME type. The default is `text/plain`, `application/octet-stream` or `application/json`, depending on the result.",
	})
	Hints = define(parseHints, DirectiveSpec{
		Name: "hints", Usage: "HINT…", Words: atLeast(1), On: OnTool,
		Help: "Any consistent subset of `readonly`, `additive`, `destructive`, `idempotent` and `closedworld`.",
	})
	Param = define(parseParam, DirectiveSpec{
		Name: "param", Usage: "PATH KEYWORDS", Words: atLeast(2), On: onEntry | onType, Repeats: true, HasPaths: true, FieldsUseTag: true,
		Help: "Keywords for a plain parameter, by its Go name, or for a field, by its path of JSON names.",
	})
	Args = define(parsePaths, DirectiveSpec{
		Name: "args", Usage: "PATH…", Words: atLeast(1), On: OnTool | onType, Repeats: true, HasPaths: true,
		Help: "The arguments have only these fields. The others take their default, or else zero.",
	})
	View = define(parsePaths, DirectiveSpec{
		Name: "view", Usage: "PATH…", Words: atLeast(1), On: OnTool | OnResource | onType, Repeats: true, HasPaths: true,
		Help: "The result has only these fields. A path is JSON names joined by dots, and goes through lists and maps.",
	})
	Select = define(parsePaths, DirectiveSpec{
		Name: "select", Usage: "[NAME…]", Words: atLeast(0), On: OnTool,
		Help: "Adds the argument `fields`, which chooses among the top-level fields of the result or of each item. Its default is the NAMEs, or all.",
	})
	Ask = define(parseQuestion, DirectiveSpec{
		Name: "ask", Usage: "[PARAM] QUESTION", Words: atLeast(1), On: OnTool | OnPrompt, Repeats: true,
		Help: "Asks the user before the function runs. PARAM, a flat struct, takes the answer; without it the question is a confirmation. QUESTION is quoted text with `{argument}` placeholders, or names a function that returns the text.",
	})
	Alias = define(parseAliases, DirectiveSpec{
		Name: "alias", Usage: "OLD…", Words: atLeast(1), On: OnTool | OnPrompt, Repeats: true,
		Help: "Former names. They can still be called, with the same scopes and rate, but are not listed.",
	})
	Scope = define(parseLabels, DirectiveSpec{
		Name: "scope", Usage: "SCOPE…", Words: atLeast(1), On: onEntry, Repeats: true,
		Help: "A caller needs all of these scopes to see, call, complete or subscribe to it. The local user has every scope.",
	})
	Group = define(parseLabels, DirectiveSpec{
		Name: "group", Usage: "GROUP…", Words: atLeast(1), On: onEntry, Repeats: true,
		Help: "Labels by which `runtime.WithFilter` can choose it.",
	})
	Rate = define(parseRate, DirectiveSpec{
		Name: "rate", Usage: "COUNT/PERIOD", Words: between(1, 3), On: onEntry,
		Help: "How often each caller may call it, such as `10/m`. PERIOD is `s`, `m`, `h`, `d` or a duration such as `15m`.",
	})
	Timeout = define(parseDuration, DirectiveSpec{
		Name: "timeout", Usage: "DURATION", Words: exactly(1), On: onFunc,
		Help: "How long a call may take, such as `30s`, in place of the server's limit.",
	})
	Task = define(parseTask, DirectiveSpec{
		Name: "task", Usage: "[required] [askfirst]", Words: between(0, 2), On: OnTool,
		Help: "A client that has the tasks extension gets a task to poll. Any other gets the plain call or, with `required`, an error. With `askfirst`, questions come before the task exists.",
	})
	Cache = define(parseCache, DirectiveSpec{
		Name: "cache", Usage: "DURATION [public]", Words: between(1, 2), On: OnResource,
		Help: "How long a client may keep what it read. With `public`, it may share that with other callers.",
	})
	Input = define(quotableText, DirectiveSpec{
		Name: "input", Usage: "FILE", Words: atLeast(1), On: OnTool,
		Help: "Serves and enforces a hand-written input schema, from a file in the module.",
	})
	Output = define(parseOutput, DirectiveSpec{
		Name: "output", Usage: "FORM", Words: exactly(1), On: OnTool | onPackage,
		Help: "With `none`, no output schema is published. With `text`, the result's JSON is also sent as text alone, and is not wrapped in an object. With `closed`, the schema says that structs have no other keys. `FILE.json` is a tool's hand-written schema. A tool's own overrides the package's.",
	})
	App = define(parseApp, DirectiveSpec{
		Name: "app", Usage: "FILE [only] [connect=ORIGIN] [load=ORIGIN] [frame=ORIGIN] [permit=P]", Words: atLeast(1), On: OnTool,
		Help: "Embeds an HTML page, with which hosts that have MCP Apps draw the tool's result. With `only`, the tool is for the page alone. The other options say what the page may use.",
	})
	Page = define(parsePage, DirectiveSpec{
		Name: "page", Usage: "[PARAM]", Words: between(0, 1), On: OnTool,
		Help: "Sends a `readonly` tool's slice, iterator or string a page at a time. PARAM is the parameter for a cursor of the function's own, which then returns the next one after its items.",
	})

	Enum = define(noArguments, DirectiveSpec{
		Name: "enum", On: onType, ShapesType: true,
		Help: "The type's constants are its only values. Their doc comments are added to the description.",
	})
	Schema = define(parseSchema, DirectiveSpec{
		Name: "schema", Usage: "KEYWORDS", Words: atLeast(1), On: onType, ShapesType: true, Repeats: true, FieldsUseTag: true,
		Help: "Keywords for every use of the type. A field's own tag overrides them.",
	})
	Union = define(quotableText, DirectiveSpec{
		Name: "union", Usage: "FIELD", Words: exactly(1), On: onType, ShapesType: true,
		Help: "Makes an interface a union of the structs in its package that implement it. The property FIELD holds the struct's name in snake_case.",
	})
	Optional = define(noArguments, DirectiveSpec{
		Name: "optional", On: onPackage | onType,
		Help: "In every argument type that is reached from here, whoever owns it, a field is optional unless its tag says `required`.",
	})
	PublicError = define(noArguments, DirectiveSpec{
		Name: "error", On: onVar | onType,
		Help: "This error's own text may be shown to the model.",
	})
	Allow = define(parseRules, DirectiveSpec{
		Name: "allow", Usage: "RULE…", Words: atLeast(1), On: anywhere, Repeats: true,
		Help: "Silences a warning or a safeguard on this declaration, and in every type that it uses.",
	})
)
