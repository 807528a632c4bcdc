package runtime

import (
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/mcpgen/mcpgen/runtime/codec"
)

// opencode fetches a prompt with "$1", "$2" and so on as its arguments, and later
// replaces those in the text with what the user typed. The server never sees the real
// values. If the request fails, opencode shows no error and sends the model only the
// user's words. So a prompt that refuses a placeholder still answers, without its
// function ever getting an invalid value.

// preparePlaceholders leaves out the optional arguments that refuse their placeholder.
// If the function still cannot run, it returns a prompt that stands in for the function's.
func (k *call) preparePlaceholders(e *entry) *reply {
	prompt := e.listing.(*mcp.Prompt)
	if !arePlaceholders(prompt.Arguments, k.strings) {
		return nil
	}
	_, rep := k.decode(e)
	if rep == nil || rep.problems == nil {
		return rep
	}
	k.strings = maps.Clone(k.strings) // it may belong to the SDK's request
	var omitted string
	for i, argument := range prompt.Arguments {
		isRefused := slices.ContainsFunc(rep.problems, func(p codec.Problem) bool { return strings.HasPrefix(p.Path+"/", "/"+argument.Name+"/") })
		if isRefused && !argument.Required {
			delete(k.strings, argument.Name)
			omitted += describeArgument(i, argument)
		}
	}
	if _, rep = k.decode(e); rep == nil {
		k.postscript = "The text above was written without the following arguments. Where the user gave a value, it takes precedence." + omitted
		return nil
	}
	if rep.problems == nil {
		return rep
	}
	return &reply{outcome: OutcomeInvalid, result: &mcp.GetPromptResult{Messages: []*mcp.PromptMessage{userMessage(standInPrompt(prompt))}}}
}

func arePlaceholders(arguments []*mcp.PromptArgument, values map[string]string) bool {
	for i, argument := range arguments {
		if values[argument.Name] != placeholderAt(i) {
			return false
		}
	}
	return len(arguments) > 0 && len(values) == len(arguments)
}

func placeholderAt(i int) string { return "$" + strconv.Itoa(i+1) }

func standInPrompt(prompt *mcp.Prompt) string {
	text := fmt.Sprintf("The user chose the prompt %q. Its text is not available, because this host does not send the server "+
		"the values of its arguments. Tell the user so, and help as well as you can from what follows.\n\n", prompt.Name)
	if prompt.Description != "" {
		text += "What the prompt does: " + withoutPlaceholders(prompt.Description) + "\n\n"
	}
	text += "The user's arguments, which have not been checked:"
	for i, argument := range prompt.Arguments {
		text += describeArgument(i, argument)
	}
	return text
}

func describeArgument(i int, argument *mcp.PromptArgument) string {
	line := "\n- " + argument.Name + ": " + placeholderAt(i)
	if argument.Description != "" {
		line += "\n  " + withoutPlaceholders(argument.Description)
	}
	return line
}

// withoutPlaceholders keeps the host from replacing a price such as $5 with an argument.
func withoutPlaceholders(text string) string { return strings.ReplaceAll(text, "$", "$ ") }

func userMessage(text string) *mcp.PromptMessage {
	return &mcp.PromptMessage{Role: "user", Content: &mcp.TextContent{Text: text}}
}

// addPostscript ends a prompt's messages with the arguments that were left out.
func (req *request) addPostscript(rep *reply) {
	if res, ok := rep.result.(*mcp.GetPromptResult); ok && req.postscript != "" {
		res.Messages, rep.encoded = append(res.Messages, userMessage(req.postscript)), nil // the result is a copy
	}
}
