package format

import (
	"sort"
	"strings"

	"github.com/ksqldiff/ksqldiff/internal/ast"
)

// seam says how readily a line breaks before a word. Text that is too long is
// cut at its greatest seams first.
type seam uint8

const (
	noSeam seam = iota

	// These break only where the line is full.
	productSeam
	sumSeam
	comparisonSeam

	// These break all together or not at all.
	andSeam
	orSeam

	partSeam   // THEN, WITHIN, ON
	packedSeam // between literals; breaks only where the line is full
	itemSeam
	clauseSeam
)

func (s seam) fills() bool { return s <= comparisonSeam || s == packedSeam }

func seamOf(op ast.Op) seam {
	switch op {
	case ast.Multiply, ast.Divide, ast.Modulo:
		return productSeam
	case ast.Add, ast.Subtract, ast.Concat:
		return sumSeam
	}
	return comparisonSeam
}

// indexAt returns the index of the first word that starts at or after offset.
func (s *source) indexAt(offset int32) int {
	return sort.Search(len(s.words), func(i int) bool { return s.words[i].start >= offset })
}

func (s *source) first(n *ast.Node) *word { return &s.words[s.indexAt(n.Span.Start)] }

func (s *source) last(n *ast.Node) *word { return &s.words[s.indexAt(n.Span.End)-1] }

// after returns the word after an expression and the parentheses around it.
func (s *source) after(n *ast.Node) *word {
	i := s.indexAt(n.Span.End)
	for s.words[i].text == ")" {
		i++
	}
	return &s.words[i]
}

// mark notes on the words what only the tree knows.
func (s *source) mark(n *ast.Node) bool {
	switch n.Kind {
	case ast.Query:
		s.markClauses(n)
	case ast.Join:
		s.first(n).startClause()
	case ast.Values:
		s.first(n).seam = clauseSeam // but a short INSERT stays on one line
	case ast.Within, ast.On:
		s.first(n).seam = partSeam
	case ast.AlterStream, ast.AlterTable:
		s.words[s.indexAt(n.Span.Start)+3].seam = itemSeam // after ALTER STREAM name
	case ast.Columns, ast.Names:
		s.first(n).columns = true
	case ast.PrimitiveType, ast.Keyword:
		if w := s.first(n); w.class == ast.NameToken && w.text[0] != '`' && w.text[0] != '"' {
			w.text = strings.ToUpper(w.text)
		}
	case ast.Binary:
		left, _ := n.Operands()
		w := s.after(left)
		w.seam, w.operator = seamOf(n.Op), true
	case ast.And, ast.Or:
		for operand := n.FirstChild(); operand.NextSibling() != nil; operand = operand.NextSibling() {
			if w := s.after(operand); n.Kind == ast.And {
				w.seam = andSeam
			} else {
				w.seam = orSeam
			}
		}
	case ast.When:
		w, next := s.first(n), n.NextSibling()
		w.seam, w.forced = itemSeam, next != nil && next.Kind == ast.When
		condition, _ := n.Operands()
		s.after(condition).seam = partSeam
	case ast.Else:
		s.first(n).seam = itemSeam
	}
	if stacked := s.keepBreaks(n); !stacked && isPlainList(n) {
		s.last(n).packs = true
	}
	return true
}

// keepBreaks holds a SELECT, column or WITH list open if its author broke it after
// the opening or between all its items, and reports the latter.
func (s *source) keepBreaks(list *ast.Node) (stacked bool) {
	opening := 1
	switch list.Kind {
	case ast.Properties:
		opening = 2 // WITH (
	case ast.Select, ast.Columns, ast.Names:
	default:
		return false
	}
	second := list.FirstChild().NextSibling()
	stacked = second != nil
	for item := second; item != nil && stacked; item = item.NextSibling() {
		comma := s.indexAt(item.Span.Start)
		for s.words[comma].text != "," {
			comma--
		}
		stacked = s.startsLine(comma) || s.startsLine(comma+1)
	}
	first := s.indexAt(list.Span.Start) + opening
	s.words[first].forced = stacked || s.startsLine(first)
	return stacked
}

func (w *word) startClause() { w.seam, w.forced = clauseSeam, true }

func (s *source) markClauses(query *ast.Node) {
	for clause := range query.Children() {
		i := s.indexAt(clause.Span.Start)
		s.words[i].startClause()
		switch clause.Kind {
		case ast.Select:
			s.words[i+1].seam = itemSeam
		case ast.GroupBy, ast.PartitionBy:
			s.words[i+2].seam = itemSeam
		}
		if next := &s.words[s.indexAt(clause.Span.End)]; next.text == "EMIT" { // it has no node
			next.startClause()
		}
	}
}

// isPlainList reports whether n is a list of literals or names, which would be
// no easier to read with a line for each.
func isPlainList(n *ast.Node) bool {
	items := n.Children()
	switch n.Kind {
	case ast.In:
		items = n.Choices()
	case ast.Array, ast.Values, ast.Names:
	default:
		return false
	}
	for item := range items {
		if !item.Kind.IsLiteral() && item.Kind != ast.Variable && item.Kind != ast.Name {
			return false
		}
	}
	return true
}

// pairBrackets finds the end of each bracket and CASE, and puts a seam after
// each comma. It goes backwards, to know at a comma how its list is closed.
func (s *source) pairBrackets() {
	closers := s.closers[:0]
	for i := len(s.words) - 1; i >= 0; i-- {
		switch w := &s.words[i]; {
		case w.closes():
			closers = append(closers, int32(i))
		case w.opens():
			w.closer, closers = closers[len(closers)-1], closers[:len(closers)-1]
		case w.text != ",":
		case len(closers) > 0 && s.words[closers[len(closers)-1]].packs:
			s.words[i+1].seam = packedSeam
		default:
			s.words[i+1].seam = itemSeam
		}
	}
	s.closers = closers
}

func (w *word) opens() bool {
	return w.text == "(" || w.text == "[" || w.text == "<" && !w.operator || w.isKeyword("CASE")
}

func (w *word) closes() bool {
	return w.text == ")" || w.text == "]" || w.text == ">" && !w.operator || w.isKeyword("END")
}

func (w *word) isKeyword(text string) bool { return w.class == ast.KeywordToken && w.text == text }
