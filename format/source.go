package format

import (
	"slices"
	"strings"

	"github.com/ksqldiff/ksqldiff/internal/ast"
)

// source hands out the author's tokens, a statement at a time.
type source struct {
	text string
	rest []ast.Token // those not yet taken
	end  int32       // of the last token taken

	words    []word
	comments []comment
	closers  []int32 // scratch space for pairBrackets
}

// word is a token other than a comment, and what the layout needs to know of it.
type word struct {
	text  string
	start int32
	class ast.TokenClass

	// The gap before the word, as it was written.
	firstComment, endComment int32 // a range of source.comments
	lineBreaks               uint8 // right before the word; at most 2
	touches                  bool  // the gap is empty

	seam     seam
	spaced   bool // a space comes before it, unless a line break does
	glued    bool // nothing may come before it
	forced   bool // whatever holds the gap before it is never put on one line
	operator bool // it has two operands, so it is no sign or angle bracket
	packs    bool // it closes a list whose items share lines
	columns  bool // it opens the columns of a CREATE or an INSERT

	closer int32 // for an opening bracket or CASE, the index of its end
	// Where the word would start and end if its statement were one line.
	left, right int64
}

type comment struct {
	text       string
	lineBreaks uint8 // right before it; at most 2
}

// load makes words those of the next statement, ready to be laid out.
func (s *source) load(statement *ast.Node) {
	count := 1 // for a missing semicolon
	for _, t := range s.rest {
		if t.Span.Start >= statement.Span.End {
			break
		}
		if t.Class != ast.CommentToken {
			count++
		}
	}
	s.words, s.comments = slices.Grow(s.words[:0], count), s.comments[:0]
	for s.end < statement.Span.End {
		s.words = append(s.words, s.takeWord())
	}
	if s.words[len(s.words)-1].text != ";" {
		s.words = append(s.words, word{text: ";", start: s.end, class: ast.SymbolToken})
	}
	s.hoistCommas()
	s.joinTrailingComments()
	statement.Walk(s.mark)
	s.pairBrackets()
	s.measure()
}

// takeWord takes the next word and the comments before it. At the end of the
// text the word is empty.
func (s *source) takeWord() word {
	w := word{firstComment: int32(len(s.comments)), touches: true}
	for len(s.rest) > 0 {
		t := s.rest[0]
		text, space := s.text[t.Span.Start:t.Span.End], s.text[s.end:t.Span.Start]
		s.rest, s.end = s.rest[1:], t.Span.End
		if t.Class == ast.CommentToken {
			s.comments = append(s.comments, comment{tidyComment(text), countLineBreaks(space)})
			w.touches = false
			continue
		}
		if t.Class == ast.KeywordToken {
			text = strings.ToUpper(text)
		}
		w.text, w.start, w.class = text, t.Span.Start, t.Class
		w.lineBreaks, w.touches = countLineBreaks(space), w.touches && space == ""
		break
	}
	w.endComment = int32(len(s.comments))
	return w
}

func countLineBreaks(space string) (count uint8) {
	for i := 0; i < len(space) && count < 2; i++ {
		if space[i] == '\n' || space[i] == '\r' && !strings.HasPrefix(space[i+1:], "\n") {
			count++
		}
	}
	return count
}

var lineEnds = strings.NewReplacer("\r\n", "\n", "\r", "\n")

// tidyComment returns a comment as it is to be written before a line feed.
func tidyComment(text string) string {
	switch {
	case strings.HasPrefix(text, "/*"):
		return lineEnds.Replace(text)
	case strings.HasPrefix(text, "--\n"), strings.HasPrefix(text, "--\r"):
		return lineEnds.Replace(text) // it hides the next line, and must go on doing so
	}
	text = strings.TrimRight(text, " \t")
	if text == "--" {
		return "-- " // without the space it would hide the next line
	}
	return text
}

func (s *source) commentsBefore(w *word) []comment { return s.comments[w.firstComment:w.endComment] }

// startsLine reports whether there is a line break in the gap before word i.
func (s *source) startsLine(i int) bool {
	w := &s.words[i]
	return w.lineBreaks > 0 || slices.ContainsFunc(s.commentsBefore(w), func(c comment) bool { return c.lineBreaks > 0 })
}

// startsItem reports whether a comment before word i is about that word, and not
// about the one before it.
func (s *source) startsItem(i int) bool {
	return i == 0 || s.words[i-1].text == "," || s.words[i-1].opens()
}

// joinTrailingComments forgets the line break in "a /* why */⏎b". The layout
// itself puts one there when b starts a line, so if it counted, formatting the
// result again could choose other breaks.
func (s *source) joinTrailingComments() {
	ownLine := func(c comment) bool { return c.lineBreaks > 0 || strings.HasPrefix(c.text, "--") }
	for i := range s.words {
		if w := &s.words[i]; w.firstComment < w.endComment && !s.startsItem(i) && !slices.ContainsFunc(s.commentsBefore(w), ownLine) {
			w.lineBreaks = 0
		}
	}
}

// commentsAbove counts the comments before w that end on an earlier line than w's.
func (s *source) commentsAbove(w *word) int {
	comments := s.commentsBefore(w)
	if w.lineBreaks > 0 {
		return len(comments)
	}
	for i := len(comments) - 1; i > 0; i-- {
		if comments[i].lineBreaks > 0 {
			return i
		}
	}
	return 0
}

// hoistCommas moves a comma that starts a line up to the end of its item, past
// the comments between them.
func (s *source) hoistCommas() {
	for i := range s.words {
		comma := &s.words[i]
		if comma.text != "," || s.commentsAbove(comma) == 0 {
			continue
		}
		next := &s.words[i+1]
		after := &next.lineBreaks
		if next.firstComment < next.endComment {
			after = &s.comments[next.firstComment].lineBreaks
		}
		*after = max(*after, comma.lineBreaks)
		next.firstComment, comma.endComment = comma.firstComment, comma.firstComment
	}
}
