package bind

// Default is a default that only a type's own Validate method or unmarshaler can finish
// checking. The server tries each before it serves the function.
type Default struct {
	Path      []string // the keys that lead to the field; that of a list's item or a map's value is ""
	Arguments string   // JSON that reaches the field's struct, and leaves the field out
}
