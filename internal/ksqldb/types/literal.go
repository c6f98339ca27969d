package types

import (
	"encoding/base64"
	"math/big"
	"strconv"
	"strings"

	"github.com/ksqldiff/ksqldiff/catalog"
	"github.com/ksqldiff/ksqldiff/internal/ast"
	"github.com/ksqldiff/ksqldiff/internal/lazy"
	"github.com/ksqldiff/ksqldiff/syntax"
)

var (
	numberText = lazy.Regexp(`^[+-]?(\d+\.?\d*|\.\d+)([eE][+-]?\d{1,3})?$`)

	date      = `\d{4}(-(0[1-9]|1[0-2])(-(0[1-9]|[12]\d|3[01]))?)?`
	clock     = `([01]\d|2[0-4])(:[0-5]\d(:[0-5]\d(\.\d{1,9})?)?)?`
	dateText  = lazy.Regexp(`^` + date + `$`)
	timeText  = lazy.Regexp(`^` + clock + `$`)
	stampText = lazy.Regexp(`^` + date + `(T(` + clock + `([Z+-].*)?)?)?$`)
)

// Spells reports whether the server can read a string as a value of type t.
func Spells(text string, t *catalog.Type) bool {
	switch {
	case IsWhole(t):
		_, err := strconv.ParseInt(ast.Trim(text), 10, 32*Rank(t))
		return err == nil
	case IsNumber(t):
		return numberText().MatchString(ast.Trim(text))
	case t == catalog.Boolean:
		starts := func(word string) bool { return strings.HasPrefix(word, strings.ToLower(ast.Trim(text))) }
		return text != "" && (starts("true") || starts("false") || starts("yes") || starts("no"))
	case t == catalog.Date:
		return dateText().MatchString(text)
	case t == catalog.Time:
		return timeText().MatchString(text)
	case t == catalog.Timestamp:
		return stampText().MatchString(text)
	case t == catalog.Bytes:
		_, err := base64.RawStdEncoding.DecodeString(strings.TrimRight(text, "="))
		return err == nil
	}
	return !IsContainer(t)
}

// Holds reports whether a DECIMAL has room for a number that is written without an
// exponent. Digits past its scale must be zeros, unless they may be rounded.
func Holds(decimal *catalog.Type, number string, rounded bool) bool {
	precision, scale := decimal.Precision()
	whole, fraction, _ := strings.Cut(strings.TrimLeft(number, "-0"), ".")
	return precision == 0 || len(whole) <= precision-scale && (rounded || len(strings.TrimRight(fraction, "0")) <= scale)
}

// Fold returns the common type of a list after one more element of type t, and whether
// there is one. The server converts a literal to the type of the elements before it.
func Fold(sofar, t *catalog.Type, element *ast.Node, version syntax.Version) (*catalog.Type, bool) {
	switch {
	case sofar == Null || t == Null || !sofar.Known():
	case IsContainer(t) && t.Base() == sofar.Base() && !Merges(sofar, t) && holdsLiteral(element):
		return sofar, literalsFit(element, sofar) // those inside a constructor are converted too
	case !element.Kind.IsLiteral():
	case sofar == catalog.String:
		return catalog.String, true
	case element.Kind != ast.String:
	case !IsNumber(sofar):
		return sofar, Spells(element.Text(), sofar)
	case !Spells(element.Text(), catalog.Double):
		return nil, false
	default:
		t = OfNumber(plainNumber(element.Text()), version)
	}
	return Widen(sofar, t), Merges(sofar, t)
}

func holdsLiteral(n *ast.Node) bool {
	isConstructor := n.Kind == ast.Array || n.Kind == ast.Map || n.Kind == ast.Struct
	return isConstructor && n.Find(func(part *ast.Node) bool { return part.Kind.IsLiteral() }) != nil
}

// literalsFit is false if a constructor has a string where t has a number, and it spells none.
func literalsFit(n *ast.Node, t *catalog.Type) bool {
	for part := range n.Children() {
		wanted := t.Element()
		switch {
		case n.Kind == ast.Struct:
			wanted, _ = t.Field(part.Text())
			part = part.Operand()
		case n.Kind == ast.Map:
			_, part = part.Operands()
		case n.Kind != ast.Array:
			return true
		}
		if !literalsFit(part, wanted) {
			return false
		}
	}
	return n.Kind != ast.String || !IsNumber(t) || Spells(n.Text(), catalog.Double)
}

// plainNumber writes a string that spells a number as a literal would be written.
func plainNumber(text string) string {
	value, _ := new(big.Rat).SetString(ast.Trim(text))
	mantissa, exponent, _ := strings.Cut(strings.ToUpper(ast.Trim(text)), "E")
	_, fraction, _ := strings.Cut(mantissa, ".")
	shift, _ := strconv.Atoi(exponent) // 0 if there is none
	return value.FloatString(max(len(fraction)-shift, 0))
}

// IsTimePattern reports whether Java's DateTimeFormatter takes a pattern.
func IsTimePattern(pattern string) bool {
	open := 0
	for rest := pattern; rest != ""; {
		c := rest[0]
		run := len(rest) - len(strings.TrimLeft(rest, string(rune(c&0x7F))))
		switch c {
		case '\'':
			run = 2 + strings.IndexByte(rest[1:], '\'')
			if run == 1 {
				return false
			}
		case '[':
			open += run
		case ']':
			open -= run
		}
		isLetter := 'a' <= c|0x20 && c|0x20 <= 'z'
		if open < 0 || c == '#' || c == '{' || c == '}' || isLetter && !allowsRun(c, run) {
			return false
		}
		rest = rest[max(run, 1):]
	}
	return true
}

// allowsRun reports whether a letter may stand so many times in a row in a time pattern.
func allowsRun(letter byte, count int) bool {
	for _, rule := range [...]struct {
		letters string
		most    int
	}{{"yuYAnNgp", 19}, {"S", 9}, {"MLQqEGecXxZB", 5}, {"zOv", 4}, {"D", 3}, {"dhHkKmswV", 2}, {"FWa", 1}} {
		if strings.IndexByte(rule.letters, letter) >= 0 {
			return count <= rule.most && (letter != 'V' || count == 2)
		}
	}
	return false
}
