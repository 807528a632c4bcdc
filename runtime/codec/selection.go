package codec

// Selecting returns a writer like write that sends only some of the fields that
// //mcp:select offers. If names is empty, it sends all of them.
//
//go:noinline
func Selecting(names []string, write Writer) Writer {
	if len(names) == 0 {
		return write
	}
	selected := map[string]bool{}
	for _, name := range names {
		selected[name] = true
	}
	return func(e *Encoder, v any) {
		e.selected = selected
		write(e, v)
		e.selected = nil
	}
}

// Selects reports whether the caller wants a field that //mcp:select offers.
//
//go:noinline
func (e *Encoder) Selects(name string) bool { return e.selected == nil || e.selected[name] }
