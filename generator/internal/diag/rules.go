package diag

// Severity says what a finding does to the run.
type Severity int

const (
	// Error stops generation.
	Error Severity = iota
	// Safeguard stops generation unless //mcp:allow names its rule.
	Safeguard
	// Warning is only reported, unless //mcp:allow names its rule.
	Warning
)

// Rule is a kind of finding.
type Rule struct {
	Name     string
	Severity Severity
	Help     string
}

// Rules holds every rule, in the order of the reference.
var Rules []*Rule

func rule(name string, severity Severity, help string) *Rule {
	r := &Rule{name, severity, help}
	Rules = append(Rules, r)
	return r
}

// Mistakes in the source.
var (
	Source      = rule("source", Error, "Go source that does not parse, or a needed type that does not compile.")
	Directive   = rule("directive", Error, "A directive that is unknown, misspelt, misplaced, repeated or malformed.")
	Tag         = rule("tag", Error, "A struct tag that Go cannot parse, or that is misspelt or has no effect.")
	Keyword     = rule("keyword", Error, "A keyword that is unknown, malformed or unsuited to its type.")
	Impossible  = rule("impossible", Error, "Rules that no value satisfies.")
	BadDefault  = rule("default", Error, "A default or example that fails its own schema.")
	Signature   = rule("signature", Error, "A function whose parameters or results cannot be served.")
	Type        = rule("type", Error, "A type that has no JSON form, or whose form cannot be known.")
	Name        = rule("name", Error, "A name that is already taken.")
	Description = rule("description", Error, "A tool with no description, on which Bedrock fails.")
	Pattern     = rule("pattern", Error, "A pattern that RE2 and ECMAScript interpret differently.")
	Enormous    = rule("enormous", Error, "A type too large or too deep to inline.")
	Template    = rule("template", Error, "A resource's URI that is malformed, or whose variables do not fit the parameters.")
	Question    = rule("question", Error, "A question that is malformed, or whose answer does not fit in a flat form.")
	Header      = rule("header", Error, "A `header=` that would make clients drop the tool, or that is not on a tool's argument.")
	Include     = rule("include", Error, "A package that cannot be included, or packages that include each other.")
	Setting     = rule("setting", Error, "A field under `//mcp:config` that no variable can fill, or a variable that two packages read by different rules.")
	SchemaFile  = rule("schema-file", Error, "A hand-written schema that cannot be read or enforced.")
	App         = rule("app", Error, "A page of `//mcp:app` that cannot be embedded.")
	Skill       = rule("skill", Error, "A skill that breaks its specification or its limits, links to a file outside its folder, or mentions a tool or argument that does not exist.")
	FieldPath   = rule("field-path", Error, "A path in `//mcp:view`, `//mcp:args`, `//mcp:param` or `//mcp:select` that names no field, or cannot be applied.")

	ValidateTag     = rule("validate-tag", Safeguard, "A `validate` or `binding` rule that has no equivalent keyword.")
	AnyResult       = rule("any-result", Safeguard, "A result of unknown shape that could reveal a `writeOnly` field, or one outside a type's view.")
	ZeroedField     = rule("zeroed-field", Safeguard, "A required field that `//mcp:args` leaves out, on a tool that could overwrite data with its zero.")
	OwnLimit        = rule("own-limit", Safeguard, "A tool with `//mcp:page` that takes its own `limit` but has no cursor of its own, so that a page could look like the last.")
	UntypedConstant = rule("untyped-constant", Safeguard, "A constant that is declared with an enum's constants but lacks its type, and so is not one of its values.")
	AppLink         = rule("app-link", Safeguard, "A `ui://` link in a tool's `_meta` that names no resource.")
	AppPrefix       = rule("app-prefix", Safeguard, "A prefix on an included package that has a page, whose script calls tools by their names.")
	SkillPrefix     = rule("skill-prefix", Safeguard, "A prefix on an included package whose skill mentions tools by their names.")
	BuildConstraint = rule("build-constraint", Safeguard, "An annotated function that some builds of the package lack.")

	BuildTags      = rule("build-tags", Warning, "Annotations that depend on the build tags of the run.")
	UnknownFormat  = rule("unknown-format", Warning, "A format that is published but not enforced.")
	ValidateMethod = rule("validate-method", Warning, "A `Validate` method that is not called, since it is not `func() error`.")
	EmptyServer    = rule("empty-server", Warning, "`//mcp:server`, `//mcp:docs` or `//mcp:client` in a package that serves nothing.")
	UnmarkedEnum   = rule("unmarked-enum", Warning, "An argument of a string type that has constants but no `//mcp:enum`, so that any string is accepted.")
	Unexported     = rule("unexported", Warning, "An enum's constant or a union's variant that is not exported, so a server in another package cannot use it.")
	AppAddress     = rule("app-address", Warning, "An address that a page loads and hosts will not: a file beside it, or an origin that is not declared.")
	SkillLink      = rule("skill-link", Warning, "A link in a skill to a file that the skill lacks.")
	AmbiguousField = rule("ambiguous-field", Warning, "Fields with the same JSON name, all of which `encoding/json` drops.")
)

// Problems with the files on disk.
var (
	Stale         = rule("stale", Error, "From `check`: an output that is missing or out of date.")
	Orphaned      = rule("orphaned", Error, "From `check`: an output that no annotation asks for any more.")
	ForeignFile   = rule("foreign-file", Error, "A file, link or folder that mcpgen did not write, where an output belongs.")
	NewerContract = rule("newer-contract", Error, "A contract that a later mcpgen wrote, in a format that this one does not know.")
	OutsideModule = rule("outside-module", Error, "An output in the module cache, under `vendor`, in a nested module, or behind a link that leaves the module.")
)

// Names and schemas that known hosts refuse or mishandle.
var (
	ToolName     = rule("tool-name", Safeguard, "A tool name outside `[A-Za-z0-9_-]{1,64}`: Claude Desktop hides every tool.")
	PropertyName = rule("property-name", Safeguard, "An input property name outside `[A-Za-z0-9_.-]{1,64}`: Anthropic's API refuses the request.")

	BooleanSchema   = rule("boolean-schema", Warning, "`true` or `false` as a property's schema: the TypeScript SDK loses every tool.")
	TypeList        = rule("type-list", Warning, "A list of types: Gemini fails the request.")
	Nullable        = rule("nullable", Warning, "The `nullable` keyword: Gemini and Cursor mishandle values that may be null.")
	SchemaVersion   = rule("schema-version", Warning, "`$schema`: VS Code omits the tool, or Claude blocks its calls.")
	RootCombinator  = rule("root-combinator", Warning, "`anyOf`, `oneOf` or `allOf` at the root: Anthropic's and OpenAI's APIs refuse every request.")
	BareContainer   = rule("bare-container", Warning, "An object without `properties` or an array without `items`: OpenAI, VS Code and Gemini refuse it.")
	HugeBound       = rule("huge-bound", Warning, "In a hand-written schema, a bound beyond 2^53: Anthropic's and OpenAI's APIs refuse 64-bit bounds.")
	Recursion       = rule("recursion", Warning, "`$ref` in an input: Claude Code sends the value as a string, and Copilot Studio hides the tool.")
	Untyped         = rule("untyped", Warning, "An input property with no type: hosts send its value as a string.")
	NumericEnum     = rule("numeric-enum", Warning, "In a hand-written schema, an enum of numbers: Gemini fails the request.")
	ExclusiveBound  = rule("exclusive-bound", Warning, "In a hand-written schema, an exclusive bound: Gemini fails the request.")
	LongName        = rule("long-name", Warning, "Server and tool names of over 60 characters together: Cursor drops or shortens the tool.")
	LargeSchema     = rule("large-schema", Warning, "An input schema of over 5,000 bytes, which Codex strips, or an output schema of over 20,000.")
	LongDescription = rule("long-description", Warning, "A description of over 2,048 characters: older Claude Code cuts it.")
	ManyTools       = rule("many-tools", Warning, "Over 128 tools: VS Code fails every prompt.")
)
