package client

import (
	"strings"

	"github.com/ksqldiff/ksqldiff/internal/ast"
)

// lex returns the tokens of text without its comments. It refuses text that
// would run on into the statement after it, or that hides a line.
func lex(text string) ([]token, error) {
	file, all, err := ast.Tokens(text)
	if err != nil {
		return nil, err
	}
	var (
		tokens []token
		space  strings.Builder
		end    int32
	)
	for _, t := range all {
		space.WriteString(file.Text[end:t.Span.Start])
		written := file.Text[t.Span.Start:t.Span.End]
		end = t.Span.End
		switch t.Class {
		case ast.InvalidToken:
			return nil, file.Errorf(t.Span.Start, "a stray character, or a quote or comment that is not closed")
		case ast.CommentToken:
			if ast.HidesLine(written) {
				return nil, file.Errorf(t.Span.Start, "%s", ast.HiddenLine)
			}
			space.WriteString(" ")
		default:
			tokens = append(tokens, token{space: space.String(), text: written})
			space.Reset()
		}
	}
	return tokens, nil
}
