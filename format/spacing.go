package format

import (
	"strings"
	"unicode/utf8"

	"github.com/ksqldiff/ksqldiff/internal/ast"
)

// tooWide is the width of what cannot be put on one line.
const tooWide = lineWidth + 1

// measure decides the spaces between words and lays them on one long line, so
// that the width of any run of them is a subtraction.
func (s *source) measure() {
	var at int64
	for i := range s.words {
		w := &s.words[i]
		if i > 0 {
			before := &s.words[i-1]
			w.glued = isGlued(before, w)
			w.spaced = !w.glued && isSpaced(before, w)
		}
		if w.spaced {
			at++
		}
		if w.forced || s.commentsAbove(w) > 0 {
			at += tooWide
		}
		for _, c := range s.commentsBefore(w) {
			at += widthOf(c.text) + 1
		}
		w.left = at
		at += widthOf(w.text)
		w.right = at
	}
}

func widthOf(text string) int64 {
	if strings.IndexByte(text, '\n') >= 0 {
		return tooWide
	}
	return int64(utf8.RuneCountInString(text))
}

// isGlued recognises the likes of orders_${env}. The server pastes a value in
// as text, so a space there could change what it reads.
func isGlued(before, w *word) bool {
	return w.touches && before.class != ast.SymbolToken && w.class != ast.SymbolToken &&
		(before.class == ast.VariableToken || w.class == ast.VariableToken)
}

func isSpaced(before, w *word) bool {
	if before.class == ast.SymbolToken && !before.operator {
		switch before.text {
		case "(", "[", "->":
			return false
		case "<":
			return w.text == ">" // "<>" is one token
		case ".":
			return w.text[0] >= '0' && w.text[0] <= '9' // ".1" is a number
		case "+", "-":
			// Two minus signs start a comment, and a variable may hold the second.
			return w.text == "-" || w.class == ast.VariableToken && !w.touches
		}
	}
	if w.class != ast.SymbolToken || w.operator {
		return true
	}
	switch w.text {
	case ",", ";", ")", "[", "]", "<", ">", ".", "->":
		return false
	case "(":
		return w.columns || !takesArguments(before)
	}
	return true
}

func takesArguments(w *word) bool {
	switch w.text {
	case "CAST", "DECIMAL", "HEADER", "MAP", "STRUCT":
		return true
	}
	return w.class == ast.NameToken || w.class == ast.VariableToken
}
