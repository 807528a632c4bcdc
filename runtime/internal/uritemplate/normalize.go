package uritemplate

import (
	"strconv"
	"strings"
)

// Normalize returns one spelling for URIs that differ only in the letter case of
// their scheme or in their percent-encoding (RFC 3986, section 6.2.2). It encodes what a
// URI cannot hold, such as "é" or a space, as clients do. An encoded delimiter, such
// as %2F, stays different from the delimiter itself.
func Normalize(uri string) string { return normalizeEncoding(lowerScheme(uri)) }

func lowerScheme(uri string) string {
	scheme, rest, found := strings.Cut(uri, ":")
	if lower := strings.ToLower(scheme); found && lower != scheme && !strings.ContainsAny(scheme, "{/?#") {
		return lower + ":" + rest
	}
	return uri
}

func normalizeEncoding(text string) string {
	normal := make([]byte, 0, len(text))
	for i := 0; i < len(text); i++ {
		c, keeps := text[i], reserved+"?#"
		if c == '%' {
			decoded, err := strconv.ParseUint(text[i+1:min(i+3, len(text))], 16, 8)
			if err != nil || i+3 > len(text) {
				return text // Otherwise "%%32E" would become "%2E", and be decoded twice.
			}
			c, keeps, i = byte(decoded), "", i+2
		}
		normal = appendEscaped(normal, c, keeps)
	}
	return string(normal)
}

// appendEscaped percent-encodes c, unless it is unreserved or in keeps.
func appendEscaped(dst []byte, c byte, keeps string) []byte {
	const hex = "0123456789ABCDEF"
	isUnreserved := 'a' <= c && c <= 'z' || 'A' <= c && c <= 'Z' || '0' <= c && c <= '9' || strings.IndexByte("-._~", c) >= 0
	if isUnreserved || strings.IndexByte(keeps, c) >= 0 {
		return append(dst, c)
	}
	return append(dst, '%', hex[c>>4], hex[c&15])
}
