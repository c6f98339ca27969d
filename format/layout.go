package format

const (
	lineWidth   = 80
	indentWidth = 2
	// maxIndent keeps the output linear in the input, however deep that nests.
	maxIndent = 20
	// shortBracket is the width up to which a bracket, such as that of COUNT(*)
	// or DECIMAL(10, 2), is not worth three lines.
	shortBracket = 12
)

// Below, lo and hi bound a run of words whose brackets are balanced, and hang
// is the indent of any line after the run's first.

// width returns the columns that a run takes on one line.
func (p *printer) width(lo, hi int) int64 { return p.words[hi-1].right - p.words[lo].left }

func (p *printer) fits(lo, hi int) bool { return p.column+p.width(lo, hi) <= lineWidth }

// skip returns the index of the word after i, or after the bracket that i opens.
func (p *printer) skip(i int) int { return max(i, int(p.words[i].closer)) + 1 }

// run writes words on one line if they fit, and else breaks them at their
// greatest seam outside brackets or, failing that, inside brackets.
func (p *printer) run(lo, hi, hang int) {
	p.startWord(lo, false, hang)
	if p.fits(lo, hi) {
		p.writeWords(lo, hi, hang)
		return
	}
	greatest := noSeam
	for i := p.skip(lo); i < hi; i = p.skip(i) {
		greatest = max(greatest, p.words[i].seam)
	}
	switch {
	case greatest == noSeam:
		p.brackets(lo, hi, hang)
	case greatest.fills():
		p.fill(lo, hi, hang, greatest)
	default:
		p.stack(lo, hi, hang, greatest)
	}
}

// pieceEnd returns the index of the first seam of a kind after lo, or hi.
func (p *printer) pieceEnd(lo, hi int, at seam) int {
	i := p.skip(lo)
	for i < hi && p.words[i].seam != at {
		i = p.skip(i)
	}
	return i
}

// stack gives each piece of a run a line of its own.
func (p *printer) stack(lo, hi, hang int, at seam) {
	switch at {
	case clauseSeam:
		hang = 0
	case andSeam, orSeam:
		p.indent = hang // so that a bracket in the first operand lines up with the others
	}
	for lo < hi {
		end := p.pieceEnd(lo, hi, at)
		p.startWord(lo, true, hang)
		p.run(lo, end, hang+1)
		lo = end
	}
}

// fill starts a new line only for a piece that the current one has no room for.
func (p *printer) fill(lo, hi, hang int, at seam) {
	for lo < hi {
		end := p.pieceEnd(lo, hi, at)
		width := p.width(lo, end)
		wrap := p.column+1+width > lineWidth
		if at == comparisonSeam && margin(hang)+width > lineWidth {
			wrap = false // it will be broken anyway, so "a = f(" stays together
		}
		p.startWord(lo, wrap, hang)
		p.run(lo, end, hang)
		lo = end
	}
}

// brackets writes a run that has no seam, opening up the brackets that overflow.
func (p *printer) brackets(lo, hi, hang int) {
	for i := lo; i < hi; i = p.skip(i) {
		p.startWord(i, false, hang)
		if end := p.skip(i); end > i+1 && p.overflows(i, hi) {
			p.block(i, end-1)
		} else {
			p.writeWords(i, end, hang)
		}
	}
}

// overflows reports whether the bracket at opener needs lines of its own, given
// what must follow it on its last line.
func (p *printer) overflows(opener, hi int) bool {
	end := p.skip(opener)
	if p.width(opener, end) <= shortBracket {
		return false
	}
	if end == opener+2 { // empty but for comments
		return p.commentsAbove(&p.words[end-1]) > 0
	}
	if p.words[opener].columns && !p.words[end-1].packs {
		return true // a table of columns reads better than a long head on WITH
	}
	for end < hi && p.words[end-1].closer == 0 {
		end++
	}
	return !p.fits(opener, end)
}

// block writes a bracket or a CASE with its content on indented lines.
func (p *printer) block(opener, closer int) {
	outer, lo := p.indent, opener+1
	p.writeWords(opener, lo, outer)
	switch {
	case p.words[opener].isKeyword("CASE"):
		if !p.words[lo].isKeyword("WHEN") {
			operand := lo
			lo = p.pieceEnd(lo, closer, itemSeam)
			p.run(operand, lo, outer+2)
		}
		p.stack(lo, closer, outer+1, itemSeam)
	case lo == closer:
	case p.pieceEnd(lo, closer, itemSeam) < closer:
		p.stack(lo, closer, outer+1, itemSeam)
	default:
		p.startWord(lo, true, outer+1)
		p.run(lo, closer, outer+1)
	}
	p.startWord(closer, true, outer)
	p.writeWords(closer, closer+1, outer)
}
