package codec

// A probe tries one value, such as a default, while the server starts. The arguments
// around it need only lead to it: they have no problems, and their types' own code does not run.

// isOutsideProbe reports whether this pass is a probe, and the value at hand is no part of what it tries.
func (d *Decoder) isOutsideProbe() bool {
	path := d.opts.Probe
	if len(d.frames) < len(path) {
		return true
	}
	for i, key := range path {
		if f := &d.frames[i]; f.atKey || !f.isIndex && f.key != key {
			return true
		}
	}
	return false
}
