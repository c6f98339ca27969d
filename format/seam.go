package format

import (
	"sort"
	"strings"

	"github.com/ksqldiff/ksqldiff/syntax"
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

	aliasSeam  // breaks only where the line is full
	partSeam   // THEN, WITHIN, ON
	packedSeam // between literals; breaks only where the line is full
	itemSeam
	clauseSeam
)

func (s seam) fills() bool { return s <= comparisonSeam || s == aliasSeam || s == packedSeam }

func seamOf(op syntax.Op) seam {
	switch op {
	case syntax.Multiply, syntax.Divide, syntax.Modulo:
		return productSeam
	case syntax.Add, syntax.Subtract, syntax.Concat:
		return sumSeam
	}
	return comparisonSeam
}

// indexAt returns the index of the first word that starts at or after offset.
func (s *source) indexAt(offset int32) int {
	return sort.Search(len(s.words), func(i int) bool { return s.words[i].start >= offset })
}

func (s *source) first(n *syntax.Node) *word { return &s.words[s.indexAt(n.Span.Start)] }

func (s *source) last(n *syntax.Node) *word { return &s.words[s.indexAt(n.Span.End)-1] }

// after returns the word after an expression and the parentheses around it.
func (s *source) after(n *syntax.Node) *word {
	i := s.indexAt(n.Span.End)
	for s.words[i].text == ")" {
		i++
	}
	return &s.words[i]
}

// mark notes on the words what only the tree knows.
func (s *source) mark(n *syntax.Node) bool {
	switch n.Kind {
	case syntax.Query:
		s.markClauses(n)
	case syntax.Join:
		s.first(n).startClause()
	case syntax.Values:
		s.first(n).seam = clauseSeam // but a short INSERT stays on one line
	case syntax.Within, syntax.On:
		s.first(n).seam = partSeam
	case syntax.Item:
		if n.Text() != "" {
			s.after(n.First).seam = aliasSeam
		}
	case syntax.AlterStream, syntax.AlterTable:
		s.words[s.indexAt(n.Span.Start)+3].seam = itemSeam // after ALTER STREAM name
	case syntax.Columns, syntax.Names:
		s.first(n).columns = true
	case syntax.PrimitiveType, syntax.Keyword:
		if w := s.first(n); w.class == syntax.NameToken && w.text[0] != '`' && w.text[0] != '"' {
			w.text = strings.ToUpper(w.text)
		}
	case syntax.Binary:
		w := s.after(n.First)
		w.seam, w.operator = seamOf(n.Op), true
	case syntax.And, syntax.Or:
		for operand := n.First; operand.Next != nil; operand = operand.Next {
			if w := s.after(operand); n.Kind == syntax.And {
				w.seam = andSeam
			} else {
				w.seam = orSeam
			}
		}
	case syntax.When:
		w := s.first(n)
		w.seam, w.forced = itemSeam, n.Next != nil && n.Next.Kind == syntax.When
		s.after(n.First).seam = partSeam
	case syntax.Else:
		s.first(n).seam = itemSeam
	}
	if isPlainList(n) {
		s.last(n).packs = true
	}
	return true
}

func (w *word) startClause() { w.seam, w.forced = clauseSeam, true }

func (s *source) markClauses(query *syntax.Node) {
	for clause := range query.Children() {
		i := s.indexAt(clause.Span.Start)
		s.words[i].startClause()
		switch clause.Kind {
		case syntax.Select:
			s.words[i+1].seam = itemSeam
		case syntax.GroupBy, syntax.PartitionBy:
			s.words[i+2].seam = itemSeam
		}
		if next := &s.words[s.indexAt(clause.Span.End)]; next.text == "EMIT" { // it has no node
			next.startClause()
		}
	}
}

// isPlainList reports whether n is a list of literals or names, which would be
// no easier to read with a line for each.
func isPlainList(n *syntax.Node) bool {
	item := n.First
	switch n.Kind {
	case syntax.In:
		item = item.Next
	case syntax.Array, syntax.Values, syntax.Names:
	default:
		return false
	}
	for item != nil && (item.Kind.IsLiteral() || item.Kind == syntax.Variable || item.Kind == syntax.Name) {
		item = item.Next
	}
	return item == nil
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

func (w *word) isKeyword(text string) bool { return w.class == syntax.KeywordToken && w.text == text }
