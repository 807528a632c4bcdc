package codec

import (
	"slices"

	"github.com/mcpgen/mcpgen/internal/suggest"
)

// Finding what a key was meant to be is slow, so most of a flood of unknown keys get no suggestion.
const (
	maxGuessesPerObject = 64
	maxGuesses          = 10_000
)

// stray deals with a key that the struct at hand has no field for. It is
// reported later, once it is known which fields it could have been meant for.
func (d *Decoder) stray(key string) {
	if d.opts.Other != nil && d.other(key) {
		d.top.object.count++
		return
	}
	d.skip()
	d.strays = append(d.strays, key)
	if len(d.strays)-d.top.object.strays == maxSurplus {
		d.reportStrays()
	}
}

// reportStrays reports the unknown keys of the struct at hand, and forgets them.
func (d *Decoder) reportStrays() {
	o := &d.top.object
	keys, fields := d.strays[o.strays:], d.presence[o.fields:]
	d.strays = d.strays[:o.strays]
	if len(d.frames) == 1 {
		n8n := slices.Contains(keys, n8nKey)
		keys = slices.DeleteFunc(keys, func(key string) bool {
			_, isHidden := o.node.field([]byte(key), o.aliases) // a function that takes the request would see it
			return !isHidden && d.isHostKey(key, n8n)
		})
	}
	slices.Sort(keys)
	keys = slices.Compact(keys)
	o.count += len(keys)
	wanting := make([]string, 0, 16)
	for i := range o.node.shown {
		if fields[i] == unsent {
			wanting = append(wanting, o.node.fields[i].name)
		}
	}
	for i, key := range keys {
		var meant string
		if i < maxGuessesPerObject && (len(d.frames) == 1 || d.guesses < maxGuesses) {
			d.guesses++
			meant = d.guess.closest(key, wanting)
		}
		if meant != "" {
			fields[o.node.byName[meant]] = misspelt
		}
		d.unknown(o.node, key, meant)
	}
}

// guess is the last search for what a key meant, as row after row has the same mistake.
type guess struct {
	key, meant string
	among      []string
}

func (g *guess) closest(key string, among []string) string {
	if key != g.key || !slices.Equal(among, g.among) {
		g.key, g.among = key, append(g.among[:0], among...)
		g.meant, _ = suggest.Closest(key, g.among)
	}
	return g.meant
}

// n8nKey is in every call from n8n. Its other keys are common words, so they
// are dropped only from a call that has this one.
const n8nKey = "toolCallId"

// isHostKey reports whether to drop a key, as one that Cline, Gemini CLI or n8n adds to every call.
func (d *Decoder) isHostKey(key string, n8n bool) bool {
	switch key {
	case "task_progress", "wait_for_previous", n8nKey:
		return d.repairs()
	case "sessionId", "action", "chatInput", "tool":
		if n8n {
			return d.repairs()
		}
	}
	return d.repairs() && slices.Contains(d.opts.IgnoreKeys, key)
}

func (d *Decoder) unknown(n *node, key, meant string) {
	d.at(step{key: key, rank: unranked}, anyValue, false)
	what := "unknown field; "
	if len(d.frames) == 1 {
		what = "unknown argument; "
	}
	d.report("unknown", func() string {
		if meant != "" {
			return what + "did you mean " + quote(meant) + "?"
		}
		if n.shown == 0 {
			return what + "none are taken"
		}
		names := make([]string, n.shown)
		for i, f := range n.fields[:n.shown] {
			names[i] = f.name
		}
		return what + "the known ones are " + listed(names, quote)
	})
}
