package ast

// tokenKind is ordered so that classes of tokens are ranges; keywords follow
// tokWord.
type tokenKind uint8

const (
	tokEnd tokenKind = iota // the end of the text
	tokSemicolon
	tokLeftParen
	tokRightParen
	tokLeftBracket
	tokRightBracket
	tokComma
	tokDot
	tokArrow
	tokLambdaArrow
	tokAssign
	tokPlus
	tokMinus
	tokStar
	tokSlash
	tokPercent
	tokConcat
	tokEquals
	tokNotEquals
	tokLess
	tokLessOrEqual
	tokGreater
	tokGreaterOrEqual
	tokInvalid
	tokString
	tokInteger
	tokDecimal
	tokDouble
	tokVariable
	tokQuoted
	tokWord
)

var tokenText = [tokWord + 1]string{
	tokEnd: "the end of the text", tokSemicolon: `";"`, tokLeftParen: `"("`, tokRightParen: `")"`,
	tokLeftBracket: `"["`, tokRightBracket: `"]"`, tokComma: `","`, tokDot: `"."`, tokArrow: `"->"`,
	tokLambdaArrow: `"=>"`, tokAssign: `":="`, tokPlus: `"+"`, tokMinus: `"-"`, tokStar: `"*"`,
	tokSlash: `"/"`, tokPercent: `"%"`, tokConcat: `"||"`, tokEquals: `"="`, tokNotEquals: `"<>"`,
	tokLess: `"<"`, tokLessOrEqual: `"<="`, tokGreater: `">"`, tokGreaterOrEqual: `">="`,
	tokString: "a string", tokInteger: "a number", tokDecimal: "a number", tokDouble: "a number",
	tokVariable: "a variable", tokQuoted: "a quoted name", tokWord: "a name",
}

// String describes the kind for an error message.
func (k tokenKind) String() string {
	if k > tokWord {
		return keywordText[k]
	}
	return tokenText[k]
}

type token struct {
	kind tokenKind
	// irregular marks a token whose value is not a plain slice of the text: it
	// has a doubled quote, or is a word that has a leading digit, ſ or ı.
	irregular bool
	// named marks a keyword that the parser took as a name.
	named      bool
	start, end int32
}

// set writes the fields one by one. A literal would be built on the stack and
// then copied, which stalls the processor for a sixth of the whole parse.
func (t *token) set(kind tokenKind, irregular bool, start, end int) {
	t.kind, t.irregular, t.named, t.start, t.end = kind, irregular, false, int32(start), int32(end)
}

// TokenClass is the broad sort of a [Token].
type TokenClass uint8

// The classes of tokens.
const (
	KeywordToken TokenClass = iota + 1
	NameToken               // bare or quoted; includes functions and types
	StringToken
	NumberToken
	VariableToken
	SymbolToken
	CommentToken // without the line break that ends it
	InvalidToken // a stray character, or an unclosed quote or comment to the end of the text
)

// Token is a piece of the text as it was written.
type Token struct {
	Class TokenClass
	Span  Span
}

func (t token) class() TokenClass {
	switch {
	case t.kind < tokInvalid:
		return SymbolToken
	case t.kind == tokInvalid:
		return InvalidToken
	case t.kind == tokString:
		return StringToken
	case t.kind <= tokDouble:
		return NumberToken
	case t.kind == tokVariable:
		return VariableToken
	case t.kind <= tokWord || t.named:
		return NameToken
	}
	return KeywordToken
}

// appendTokens appends the current statement's tokens and comments in order.
func (l *lexer) appendTokens(all []Token) []Token {
	comments := l.comments
	if count := len(l.tokens) + len(comments); count > cap(all)-len(all) {
		all = append(make([]Token, 0, 2*len(all)+count), all...) // doubles, like makeRoom
	}
	for _, t := range l.tokens {
		for ; len(comments) > 0 && comments[0].Start < t.start; comments = comments[1:] {
			all = append(all, Token{CommentToken, comments[0]})
		}
		if t.kind != tokEnd {
			all = append(all, Token{t.class(), Span{t.start, t.end}})
		}
	}
	return all
}
