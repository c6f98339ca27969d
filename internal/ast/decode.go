package ast

import (
	"strings"
	"unicode/utf16"
	"unicode/utf8"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// hasByteOrderMark looks at the first byte only: no statement starts with one
// of these, and decoding leaves other text as it is.
func hasByteOrderMark(text string) bool { return text != "" && text[0] >= 0xEF }

// decode returns text as UTF-8 without a byte order mark, and the offset in the
// result of the first character that was not valid UTF-16, or -1.
func decode(text string) (decoded string, invalid int) {
	decoded, _, err := transform.String(unicode.BOMOverride(transform.Nop), text)
	if err != nil {
		return decoded, len(decoded)
	}
	if text[0] < 0xFE {
		return decoded, -1
	}
	// The decoder replaces what it cannot read, which would change a string
	// silently, so each replacement character must be one in the input too.
	replacement := "\xFD\xFF"
	if text[0] == 0xFE {
		replacement = "\xFF\xFD"
	}
	at := 2
	for i, r := range decoded {
		if r == utf8.RuneError && !strings.HasPrefix(text[min(at, len(text)):], replacement) {
			return decoded, i
		}
		at += 2 * utf16.RuneLen(r)
	}
	return decoded, -1
}

// firstInvalidUTF8 returns the offset of the first byte that is not UTF-8, or -1.
func firstInvalidUTF8(text string) int {
	if utf8.ValidString(text) {
		return -1
	}
	for i, r := range text {
		if r == utf8.RuneError && !strings.HasPrefix(text[i:], string(utf8.RuneError)) {
			return i
		}
	}
	return -1
}
