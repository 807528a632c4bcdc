package codec

// Defaults fills in the fields of a struct that //mcp:args leaves out. They are
// not in the arguments' schema, so s holds their defaults. It consumes no input.
//
//go:noinline
func Defaults(d *Decoder, s *Schema, read func()) {
	n, filling, inText := d.node, d.filling, d.unionInText
	d.node, d.filling, d.unionInText = s.rules().root, true, false
	read()
	d.node, d.filling, d.unionInText = n, filling, inText
}
