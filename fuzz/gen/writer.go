package gen

import (
	"math/rand/v2"
	"regexp"
	"slices"
	"strings"
)

// part writes a piece of a statement. An expression that binds more loosely than
// floor must put itself in parentheses.
type part func(w *writer, floor level)

// level is how tightly an operator binds.
type level int

const (
	loosest level = iota
	levelOr
	levelAnd
	levelNot
	levelPredicate
	levelConcat
	levelSum
	levelProduct
	levelSign
	levelPrimary
)

// writer holds the choices for one writing of a statement.
type writer struct {
	out  strings.Builder
	last string
	// spelling is nil for the plain text.
	spelling *rand.Rand
	// edit is the number of the edit to make, from 1.
	edit int
	// aliased gives the source of a query without a join an alias.
	aliased                   bool
	rewrite, stored, portable bool
}

// choose returns a number below n, and always 0 for the plain text.
func (w *writer) choose(n int) int {
	if w.spelling == nil {
		return 0
	}
	return w.spelling.IntN(n)
}

func (w *writer) oneIn(n int) bool { return w.choose(n) == n-1 }

var gaps = []string{
	"  ", "\t", "\n", "\r\n", "\n\n    ", " /* note */ ", " /* it's; -- \n */", " /**/",
	" -- note\n", " -- it's; /* \r\n", "\n-- é\n",
}

func (w *writer) token(text string) {
	text, joined := strings.CutPrefix(text, "~")
	switch {
	case joined && w.portable: // MySQL takes no space after COUNT
	case w.oneIn(8):
		w.out.WriteString(gaps[w.choose(len(gaps))])
	case joined || w.last == "" || slices.Contains([]string{"(", "[", ".", "->"}, w.last):
	case slices.Contains([]string{")", "[", "]", ",", ";", ".", "->"}, text):
	default:
		w.out.WriteByte(' ')
	}
	w.out.WriteString(text)
	w.last = text
}

// anyCase respells text whose case does not matter.
func (w *writer) anyCase(text string) string {
	switch lower := strings.ToLower(text); w.choose(3) {
	case 1:
		return lower
	case 2:
		return text[:1] + lower[1:]
	}
	return text
}

func nothing(*writer, level) {}

// sql writes a template of keywords and symbols, with spaces between them. Each
// _ is the next part, A|B are synonyms, A| is a word that may be left out, and
// ~( is a parenthesis that follows its function closely.
func sql(template string, parts ...part) part {
	words := strings.Fields(template)
	return func(w *writer, _ level) {
		rest := parts
		for _, word := range words {
			if word == "_" {
				rest[0](w, loosest)
				rest = rest[1:]
				continue
			}
			synonyms := strings.Split(word, "|")
			word = synonyms[w.choose(len(synonyms))]
			if word != "" {
				w.token(w.anyCase(word))
			}
		}
	}
}

// verbatim writes one token exactly.
func verbatim(text string) part { return func(w *writer, _ level) { w.token(text) } }

// either writes one of several parts that mean the same, by default the first.
func either(parts ...part) part {
	return func(w *writer, floor level) { parts[w.choose(len(parts))](w, floor) }
}

func when(holds func(*writer) bool, then, otherwise part) part {
	return func(w *writer, floor level) {
		if holds(w) {
			then(w, floor)
		} else {
			otherwise(w, floor)
		}
	}
}

func isStored(w *writer) bool { return w.stored }

// rewritable is either, for parts that take a catalog to be seen as the same.
func rewritable(original, rewritten part) part {
	return when(func(w *writer) bool { return w.rewrite && w.oneIn(2) }, rewritten, original)
}

func list(parts ...part) part { return sql(strings.Repeat("_ , ", len(parts)-1)+"_", parts...) }

// expr marks p as an expression of the given level, which may take parentheses.
func expr(binds level, p part) part {
	enclosed := sql("( _ )", p)
	return func(w *writer, floor level) {
		if binds < floor || w.oneIn(8) {
			enclosed(w, loosest)
		} else {
			p(w, loosest)
		}
	}
}

// at writes an operand that must bind at least as tightly as floor.
func at(floor level, p part) part { return func(w *writer, _ level) { p(w, floor) } }

var (
	bareForm = regexp.MustCompile(`^[A-Z_][A-Z0-9_]*$`)
	// reserved holds those of the generator's names that need quotes.
	reserved = []string{"SELECT", "SIZE", "END"}
	// reservedInMySQL holds those that only MySQL wants quoted.
	reservedInMySQL = []string{"KEY", "PARTITION", "IF"}
)

// name writes an exact name.
func name(exact string) part {
	bare := bareForm.MatchString(exact) && !slices.Contains(reserved, exact)
	return func(w *writer, _ level) {
		if bare && (!w.portable || !slices.Contains(reservedInMySQL, exact)) && !w.oneIn(4) {
			w.token(w.anyCase(exact))
		} else {
			w.token(quote(exact, []string{"`", `"`}[w.choose(2)]))
		}
	}
}

func text(value string) part { return verbatim(quote(value, "'")) }

// caseless writes a string that the server reads without regard to case.
func caseless(value string) part {
	return func(w *writer, _ level) { w.token(quote(w.anyCase(value), "'")) }
}

func quote(value, mark string) string {
	return mark + strings.ReplaceAll(value, mark, mark+mark) + mark
}
