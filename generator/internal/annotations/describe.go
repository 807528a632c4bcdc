package annotations

import (
	"regexp"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"
)

var (
	// todoNote matches the start of a note for programmers, which runs to the end of
	// its paragraph. It must begin a sentence, since "the open TODO items" is prose.
	todoNote = regexp.MustCompile(`(^|[.!?] +)((TODO|FIXME)([:(]| |$)|BUG\()`)
	// certainNote matches a line that begins a note even in the middle of a sentence.
	certainNote = regexp.MustCompile(`^(TODO|FIXME|BUG)[:(]|^FIXME`)
	// marker matches a line that is meant for another tool, such as Kubernetes' +optional.
	marker   = regexp.MustCompile(`^(\+[a-z][\w.-]*([:=].*)?|nolint\b.*|#nosec\b.*)$`)
	listItem = regexp.MustCompile(`^([-*+•]|[0-9]+[.)]) `)
)

// describe turns a doc comment into a description for a reader who never sees the Go names.
func describe(doc string, names ...string) string {
	doc = strings.ReplaceAll(doc, "\u00a0", " ")
	doc, _, _ = strings.Cut(doc, "\n---\n") // in Kubernetes, the rest is for implementers
	var paragraphs []string
	for paragraph := range strings.SplitSeq(doc, "\n\n") {
		if text := unwrap(paragraph); text != "" {
			paragraphs = append(paragraphs, text)
		}
	}
	text := strings.Join(paragraphs, "\n\n")
	for _, name := range names {
		text = dropName(text, name)
	}
	return text
}

// unwrap joins a paragraph's lines, except those of lists and code. It drops notes and markers.
func unwrap(paragraph string) string {
	var b strings.Builder
	inCode := false
	for line := range strings.Lines(paragraph) {
		text := strings.TrimSpace(line)
		at := todoNote.FindStringSubmatchIndex(text)
		if at != nil && at[4] == 0 && !endsSentence(b.String()) && !certainNote.MatchString(text) {
			at = nil
		}
		if at != nil {
			text = strings.TrimSpace(text[:at[4]])
		}
		if text != "" && !marker.MatchString(text) {
			code := line[0] == '\t'
			switch {
			case b.Len() == 0:
			case code || inCode || listItem.MatchString(text):
				b.WriteByte('\n')
			default:
				b.WriteByte(' ')
			}
			b.WriteString(text)
			inCode = code
		}
		if at != nil {
			break
		}
	}
	return b.String()
}

func endsSentence(text string) bool {
	return text == "" || strings.ContainsAny(text[len(text)-1:], ".!?")
}

var (
	// sentenceStarts holds the words that can begin a sentence once "Name is" is removed.
	sentenceStarts = []string{"the", "a", "an", "one", "how", "what", "when", "where", "whether", "which", "who", "why", "like", "true", "false"}
	// notVerbs holds words that end in s, but cannot begin a description as "Reports" can.
	notVerbs = []string{"as", "is", "was", "has", "its", "this", "always", "sometimes", "towards", "besides", "alias", "ids"}
	// afterNoun matches the words that may follow a plural noun as well as a verb.
	afterNoun = regexp.MustCompile(`^(|about|across|after|and|are|as|at|before|between|by|can|for|from|have|in|into|like|may|must|near|of|on|or|over|per|since|that|to|under|using|via|where|which|who|whose|will|with|within|without|\(.*|[a-z]+(ing|ed))$`)
)

// dropName removes the leading Go name where the rest still reads well.
func dropName(text, name string) string {
	for _, article := range []string{"", "A ", "An ", "The "} {
		rest, ok := strings.CutPrefix(capitalize(text), article+name+" ") // Kubernetes begins with the JSON name
		if !ok {
			rest, ok = strings.CutPrefix(text, article+name+" ")
		}
		if !ok {
			continue
		}
		verb, complement, _ := strings.Cut(rest, " ")
		next, _, _ := strings.Cut(complement, " ")
		switch {
		case (verb == "is" || verb == "are") && slices.Contains(sentenceStarts, next):
			return capitalize(complement)
		case SnakeCase(name) == strings.ToLower(name) && !strings.Contains(name, " ") && afterNoun.MatchString(strings.TrimRight(next, ",.:")):
			// A name of one word may be the verb, as in "Delete files by name".
		case isVerb(verb):
			return capitalize(rest)
		}
	}
	return text
}

func isVerb(word string) bool {
	word = strings.TrimRight(word, ",.")
	return strings.HasSuffix(word, "s") && !strings.HasSuffix(word, "ss") && !strings.HasSuffix(word, "us") &&
		!strings.ContainsFunc(word, func(r rune) bool { return !unicode.IsLower(r) && r != '-' }) &&
		!slices.Contains(notVerbs, word)
}

func capitalize(s string) string {
	r, size := utf8.DecodeRuneInString(s)
	return string(unicode.ToUpper(r)) + s[size:]
}
