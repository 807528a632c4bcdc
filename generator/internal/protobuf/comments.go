package protobuf

import (
	"regexp"
	"strings"
)

var (
	// generatedNote matches what protoc-gen-go adds to comments, and what is meant for linters.
	generatedNote = regexp.MustCompile(`Fields of oneof \w+:|-- end of \w+|Deprecated: (Marked as deprecated in|The entire proto file) .*|Deprecated: Do not use\.|(?s:\(--.*?--\))|buf:lint:ignore \w+`)
	// markers matches the words with which Google's comments repeat a field's behavior.
	markers = regexp.MustCompile(`^((?i:required|optional|output[ -]only|input[ -]only|immutable|identifier|unordered list|non-empty default)\.\s*)+`)
	// link matches a reference to another declaration, such as [Job][google.cloud.scheduler.v1.Job].
	link = regexp.MustCompile(`\[([^\[\]]+)\]\[[\w.]*\]`)
)

// Paragraphs returns a comment's paragraphs, without markers such as "Required.".
func Paragraphs(comment string) (paragraphs []string) {
	comment = link.ReplaceAllString(generatedNote.ReplaceAllString(comment, ""), "$1")
	for text := range strings.SplitSeq(comment, "\n\n") {
		if text = strings.TrimSpace(text); paragraphs == nil {
			text = markers.ReplaceAllString(text, "")
		}
		if text != "" {
			paragraphs = append(paragraphs, text)
		}
	}
	return paragraphs
}

// Summary returns a comment's first paragraph. If that ends with a colon, or only says when
// the field is required, it takes the next one too.
func Summary(comment string) string {
	switch paragraphs := Paragraphs(comment); {
	case paragraphs == nil:
		return ""
	case len(paragraphs) > 1 && (strings.HasSuffix(paragraphs[0], ":") || strings.HasPrefix(paragraphs[0], "Required")):
		return paragraphs[0] + "\n" + paragraphs[1]
	default:
		return paragraphs[0]
	}
}
