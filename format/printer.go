package format

import (
	"strings"
	"unicode/utf8"
)

// printer writes words and the gaps between them; layout.go says where.
type printer struct {
	source
	out    []byte
	column int64 // the width of the current line so far
	indent int   // that of the current line
	inGap  bool  // the gap before the next word has been written
}

func margin(indent int) int64 { return int64(min(indent, maxIndent) * indentWidth) }

func (p *printer) write(text string) {
	p.out = append(p.out, text...)
	if i := strings.LastIndexByte(text, '\n'); i >= 0 {
		p.column, text = 0, text[i+1:]
	}
	p.column += int64(utf8.RuneCountInString(text))
}

func (p *printer) space() {
	p.out = append(p.out, ' ')
	p.column++
}

func (p *printer) newLine(indent int, blank bool) {
	if len(p.out) > 0 {
		p.out = append(p.out, '\n')
		if blank {
			p.out = append(p.out, '\n')
		}
	}
	for p.column, p.indent = 0, indent; p.column < margin(indent); {
		p.space()
	}
}

// writeWords writes words with no line break but those that comments need.
func (p *printer) writeWords(lo, hi, hang int) {
	for i := lo; i < hi; i++ {
		p.startWord(i, false, hang)
		p.write(p.words[i].text)
		p.inGap = false
	}
}

// startWord writes the gap before word i, unless that has been done. The word
// starts a line at indent if wrap is set or a comment leaves no choice.
func (p *printer) startWord(i int, wrap bool, indent int) {
	if p.inGap {
		return
	}
	p.inGap = true
	w := &p.words[i]
	if w.firstComment < w.endComment {
		p.startCommentedWord(i, wrap, indent)
	} else if wrap && !w.glued {
		p.newLine(indent, i == 0 && w.lineBreaks > 1)
	} else if w.spaced {
		p.space()
	}
}

func (p *printer) startCommentedWord(i int, wrap bool, indent int) {
	w := &p.words[i]
	comments, above := p.commentsBefore(w), p.commentsAbove(w)
	startsItem := p.startsItem(i)
	if wrap && above == 0 && comments[0].lineBreaks == 0 && !startsItem {
		above = len(comments) // in "a /* why */ FROM", the comment is about a
	}
	if w.text == ";" {
		indent = 0
	}
	if w.closes() {
		p.writeComments(comments[:above], indent+1)
	} else {
		p.writeComments(comments[:above], indent)
	}
	beside, lineBreaks := comments[above:], w.lineBreaks
	if len(beside) > 0 {
		lineBreaks = beside[0].lineBreaks
	}
	if wrap || above > 0 {
		p.newLine(indent, i == 0 && lineBreaks > 1)
	} else if w.spaced || !startsItem {
		p.space()
	}
	for j, c := range beside {
		p.write(c.text)
		if j < len(beside)-1 || w.text != "," && w.text != ";" && w.text != ")" {
			p.space()
		}
	}
}

// writeComments writes comments that a line break follows. Each starts a line
// if it did so in the input.
func (p *printer) writeComments(comments []comment, indent int) {
	for _, c := range comments {
		if c.lineBreaks > 0 || len(p.out) == 0 {
			p.newLine(indent, c.lineBreaks > 1)
		} else {
			p.space()
		}
		p.write(c.text)
	}
}

// finish writes the comments after the last statement, and ends the last line.
func (p *printer) finish() {
	end := p.takeWord()
	p.writeComments(p.commentsBefore(&end), 0)
	if p.column > 0 {
		p.out = append(p.out, '\n')
	}
}
