// Package render prints results for people. Its writers are buffered ones, which
// remember a failed write and report it when they are flushed.
package render

import (
	"strconv"
	"strings"
	"unicode"

	"github.com/fatih/color"
)

// Style says how text is printed.
type Style struct{ Color bool }

// Paint returns text in the given colour, if the style has colour.
func (s Style) Paint(attribute color.Attribute, text string) string {
	if !s.Color {
		return text
	}
	brush := color.New(attribute)
	brush.EnableColor()
	return brush.Sprint(text)
}

// Count writes a number with a noun whose plural ends in s.
func Count(n int, noun string) string {
	if n != 1 {
		noun += "s"
	}
	return strconv.Itoa(n) + " " + noun
}

// Visible spells out the characters that would be invisible or would steer a
// terminal, so that a user's text stays on its line and shows every difference.
func Visible(text string) string {
	hidden := func(r rune) bool { return !unicode.IsPrint(r) }
	if !strings.ContainsFunc(text, hidden) {
		return text
	}
	var out strings.Builder
	for _, r := range text {
		if hidden(r) {
			out.WriteString("‹" + strings.Trim(strconv.QuoteRuneToASCII(r), "'") + "›")
		} else {
			out.WriteRune(r)
		}
	}
	return out.String()
}
