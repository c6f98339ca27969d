package ast

import (
	"encoding/binary"
	"math/bits"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/ksqldiff/ksqldiff/internal/arena"
	"github.com/ksqldiff/ksqldiff/internal/ksqldb/release"
	"github.com/ksqldiff/ksqldiff/syntax"
)

// lexer cuts a text into tokens, one statement at a time. Having a whole
// statement gives the parser any lookahead and a place to go on after an error.
type lexer struct {
	text string
	// upper is text with ASCII letters in upper case and zeros after it. Bare
	// names are slices of it, and the zeros let scans run without end checks.
	upper   []byte
	folded  string // upper, as a string
	offset  int
	version syntax.Version

	// tokens holds the current statement, its semicolon and lookahead tokEnds.
	tokens    []token
	comments  []Span // those before the current statement's end
	oversized bool   // the statement is past syntax.MaxStatementSize; tokens is cut short
	traps     []Trap
}

const (
	padding   = 16
	lookahead = 3

	// Eight ASCII bytes are tested at once: adding from-c to a byte sets its high
	// bit if it is c or above, and adding past-c if it is above c.
	eachByte   = 0x0101010101010101
	highBits   = 0x80 * eachByte
	from, past = 0x80, 0x7F
)

// load starts on a text and reports whether it is all ASCII.
func (l *lexer) load(text string) (ascii bool) {
	l.text, l.offset = text, 0
	upper := append(slices.Grow(l.upper[:0], len(text)+padding), text...)
	upper = append(upper, make([]byte, padding)...)
	l.upper, l.folded = upper, arena.View(upper)
	var seen uint64
	for ; len(upper) >= padding; upper = upper[8:] {
		chunk := binary.LittleEndian.Uint64(upper)
		seen |= chunk
		low := chunk &^ highBits
		lower := (low + (from-'a')*eachByte) &^ (low + (past-'z')*eachByte) &^ chunk & highBits
		binary.LittleEndian.PutUint64(upper, chunk^lower>>2)
	}
	return seen&highBits == 0
}

// wordLength counts the leading bytes of an upper-case chunk that a bare name
// may hold: letters, '@' (which comes just before 'A'), digits and '_'.
func wordLength(chunk uint64) int {
	ascii := chunk &^ highBits
	letter := (ascii + (from-'@')*eachByte) &^ (ascii + (past-'Z')*eachByte)
	digit := (ascii + (from-'0')*eachByte) &^ (ascii + (past-'9')*eachByte)
	underscore := (ascii + (from-'_')*eachByte) &^ (ascii + (past-'_')*eachByte)
	return bits.TrailingZeros64((^(letter|digit|underscore)|chunk)&highBits) >> 3
}

func isDigit(c byte) bool { return c-'0' < 10 }

func isWordByte(c byte) bool { return c-'@' <= 'Z'-'@' || isDigit(c) || c == '_' }

// How the first byte of a token is handled; other entries of byteClass are the
// kind of the token that the byte is on its own.
const (
	classOther = tokEnd
	classSpace = tokInvalid
	classWord  = tokWord
)

var byteClass = func() (classes [256]tokenKind) {
	for c := 'A'; c <= 'Z'; c++ {
		classes[c] = classWord
	}
	classes['_'] = classWord
	classes[' '], classes['\t'], classes['\r'], classes['\n'] = classSpace, classSpace, classSpace, classSpace
	for kind := tokLeftParen; kind < tokInvalid; kind++ {
		if quoted := tokenText[kind]; len(quoted) == len(`"x"`) {
			classes[quoted[1]] = kind
		}
	}
	return classes
}()

// A symbol may be the start of a longer token only if it and the next byte have
// the two bits of mayPair between them.
const pairFirst, pairSecond = 1, 2

var mayPair = func() (bits [256]uint8) {
	for _, c := range ".=<>-/" {
		bits[c] |= pairFirst
	}
	for _, c := range "0123456789=>-*" {
		bits[c] |= pairSecond
	}
	return bits
}()

// scanStatement fills tokens up to the next semicolon or the end of the text.
func (l *lexer) scanStatement() {
	l.comments, l.oversized = l.comments[:0], false
	for tokens, i := l.tokens[:0], l.offset; ; {
		tokens, i = scanCommon(tokens, l.upper, i)
		if len(tokens) == cap(tokens) {
			tokens = makeRoom(tokens, i)
			continue
		}
		kind, end, irregular := l.scanOther(i)
		if kind != tokComment {
			tokens = tokens[:len(tokens)+1]
			tokens[len(tokens)-1].set(kind, irregular, i, end)
		}
		i = end
		if kind <= tokSemicolon {
			l.finishStatement(tokens, end)
			return
		}
	}
}

// scanCommon scans plain words and one-byte symbols from i until it meets
// something else or tokens is full. Most of a text goes through here, so it
// makes no calls, which lets it keep all its state in registers.
func scanCommon(tokens []token, upper []byte, i int) ([]token, int) {
	n := len(tokens)
	for tokens = tokens[:cap(tokens)]; n < len(tokens); n++ {
		kind := byteClass[upper[i]]
		for kind == classSpace {
			i++
			kind = byteClass[upper[i]]
		}
		ahead, end := (*[padding]byte)(upper[i:i+padding]), i+1
		if kind == classWord {
			word := packedWord{head: binary.LittleEndian.Uint64(ahead[:8])}
			length := wordLength(word.head)
			if length < 8 {
				word.head &= lowBytes(length)
			} else {
				word.tail = binary.LittleEndian.Uint64(ahead[8:])
				length += wordLength(word.tail)
				if length == padding {
					break
				}
				word.tail &= lowBytes(length - 8)
			}
			if ahead[uint(length)%padding] >= utf8.RuneSelf {
				break
			}
			kind, end = word.lookup(), i+length
		} else if kind == classOther || mayPair[ahead[0]]&(mayPair[ahead[1]]/pairSecond) != 0 {
			break
		}
		tokens[n].set(kind, false, i, end)
		i = end
	}
	return tokens[:n], i
}

func lowBytes(count int) uint64 { return 1<<(uint(count)*8%64) - 1 }

// makeRoom readies a full slice for the token at start. It doubles, since the
// smaller steps of append would copy a huge statement five times over.
func makeRoom(tokens []token, start int) []token {
	if len(tokens) > 0 && start-int(tokens[0].start) > syntax.MaxStatementSize {
		return tokens[:1] // it will be refused; only its end is still needed
	}
	return append(make([]token, 0, max(2*len(tokens), 32)), tokens...)
}

func (l *lexer) finishStatement(tokens []token, end int) {
	l.offset = end
	l.oversized = end-int(tokens[0].start) > syntax.MaxStatementSize
	l.tokens = append(tokens, make([]token, lookahead)...)
	for i := len(tokens); i < len(l.tokens); i++ {
		l.tokens[i].start, l.tokens[i].end = int32(end), int32(end)
	}
}

// tokComment is what scanOther returns for a comment; no token has this kind.
const tokComment = lastKeyword + 1

// scanOther scans the tokens that scanCommon leaves.
func (l *lexer) scanOther(i int) (kind tokenKind, end int, irregular bool) {
	c, next := l.upper[i], l.upper[i+1]
	switch c {
	case ';':
		return tokSemicolon, i + 1, false
	case '\'':
		return l.scanQuoted(i, tokString)
	case '`', '"':
		return l.scanQuoted(i, tokQuoted)
	case '0', '1', '2', '3', '4', '5', '6', '7', '8', '9':
		return l.scanNumber(i)
	case '.':
		if isDigit(next) {
			return l.scanNumber(i)
		}
		return tokDot, i + 1, false
	case '=':
		if next == '>' {
			return tokLambdaArrow, i + 2, false
		}
		return tokEquals, i + 1, false
	case '<':
		switch next {
		case '>':
			return tokNotEquals, i + 2, false
		case '=':
			return tokLessOrEqual, i + 2, false
		}
		return tokLess, i + 1, false
	case '>':
		if next == '=' {
			return tokGreaterOrEqual, i + 2, false
		}
		return tokGreater, i + 1, false
	case '-':
		switch next {
		case '>':
			return tokArrow, i + 2, false
		case '-':
			return tokComment, l.scanLineComment(i), false
		}
		return tokMinus, i + 1, false
	case '/':
		if next != '*' {
			return tokSlash, i + 1, false
		}
		length := strings.Index(l.text[i+2:], "*/")
		if length < 0 {
			return tokInvalid, len(l.text), false
		}
		l.comments = append(l.comments, Span{int32(i), int32(i + length + 4)})
		return tokComment, i + length + 4, false
	}
	return l.scanRare(i)
}

func (l *lexer) scanRare(i int) (kind tokenKind, end int, irregular bool) {
	if i == len(l.text) {
		return tokEnd, i, false
	}
	if byteClass[l.upper[i]] == classWord {
		return l.scanWord(i)
	}
	switch string(l.upper[i : i+2]) {
	case "!=":
		return tokNotEquals, i + 2, false
	case "||":
		return tokConcat, i + 2, false
	case ":=":
		return tokAssign, i + 2, false
	case "${":
		if end := l.wordEnd(i + 2); end > i+2 && l.upper[end] == '}' {
			return tokVariable, end + 1, false
		}
	case "ſ", "ı":
		return l.scanWord(i)
	}
	_, size := utf8.DecodeRuneInString(l.text[i:])
	return tokInvalid, i + size, false
}

// wordEnd returns the end of the bare name at i. The server upper-cases each
// code point before it looks at it, which lets ſ and ı pass as S and I.
func (l *lexer) wordEnd(i int) int {
	for {
		if isWordByte(l.upper[i]) {
			i++
		} else if pair := l.upper[i : i+2]; string(pair) == "ſ" || string(pair) == "ı" {
			i += 2
		} else {
			return i
		}
	}
}

func (l *lexer) scanWord(start int) (kind tokenKind, end int, irregular bool) {
	end = l.wordEnd(start)
	written := l.folded[start:end]
	word := strings.ToUpper(written)
	return lookupWord(word), end, word != written
}

func (l *lexer) scanQuoted(start int, kind tokenKind) (_ tokenKind, end int, doubled bool) {
	quote := l.upper[start]
	for i := start + 1; ; i++ {
		length := strings.IndexByte(l.text[i:], quote)
		if length < 0 {
			return tokInvalid, len(l.text), false
		}
		i += length + 1
		if l.upper[i] != quote {
			return kind, i, doubled
		}
		doubled = true
	}
}

// scanNumber takes the longer of a number and a name that starts with a digit.
func (l *lexer) scanNumber(start int) (kind tokenKind, end int, irregular bool) {
	kind, end = tokInteger, l.digitsEnd(start)
	if l.upper[end] == '.' {
		kind, end = tokDecimal, l.digitsEnd(end+1)
	}
	if l.upper[end] == 'E' {
		digits := end + 1
		if l.upper[digits] == '+' || l.upper[digits] == '-' {
			digits++
		}
		if isDigit(l.upper[digits]) {
			kind, end = tokDouble, l.digitsEnd(digits)
		}
	}
	if next := l.upper[end]; isWordByte(next) || next >= utf8.RuneSelf {
		if wordEnd := l.wordEnd(start); wordEnd > end {
			return tokWord, wordEnd, true
		}
	}
	return kind, end, false
}

func (l *lexer) digitsEnd(i int) int {
	for isDigit(l.upper[i]) {
		i++
	}
	return i
}

// scanLineComment follows the server, which from 6.1 takes one character after
// the dashes whatever it is: if that ends the line, the next line goes too.
func (l *lexer) scanLineComment(start int) int {
	body := start + 2
	bare := l.upper[body] == '\n' || l.upper[body] == '\r' && l.upper[body+1] != '\n'
	if bare && release.DashesHideNextLine.In(l.version) {
		body++
	}
	line := l.text[body:]
	if length := strings.IndexAny(line, "\r\n"); length >= 0 {
		line = line[:length]
	}
	if HidesLine(l.text[start : body+len(line)]) {
		l.traps = append(l.traps, Trap{Span: Span{int32(start), int32(start + 2)}})
	}
	l.comments = append(l.comments, Span{int32(start), int32(body + len(line))})
	return body + len(line)
}

// HidesLine reports whether a comment is a bare "--" that has taken a line of code with it.
func HidesLine(comment string) bool {
	if !strings.HasPrefix(comment, "--\n") && !strings.HasPrefix(comment, "--\r") {
		return false
	}
	hidden := strings.TrimSpace(comment[2:])
	return hidden != "" && !strings.HasPrefix(hidden, "--")
}
