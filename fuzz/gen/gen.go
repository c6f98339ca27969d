// Package gen makes KSQL for tests and benchmarks: valid statements of every
// kind, other spellings of them, and edits that change their meaning.
//
// A seed fixes the result, though not from one release to the next. The package
// writes its own text and imports no other part of ksqldiff, so a fault in the
// parser or printer cannot hide in both the test and the tested.
package gen

import "math/rand/v2"

// Statement is one generated statement, which can be written in many ways.
type Statement struct {
	root     part
	edits    []string // what each edit changes
	portable bool
}

// Definition returns a CREATE or an INSERT INTO ... SELECT. What it reads and
// writes is in [Catalog].
func Definition(seed uint64) Statement {
	g := newGenerator(seed)
	return g.finish(g.definition())
}

// Command returns a statement that defines nothing, such as a SELECT or a DROP.
func Command(seed uint64) Statement {
	g := newGenerator(seed)
	return g.finish(g.command())
}

// Portable returns a SELECT or an INSERT ... VALUES that is MySQL too, under
// ANSI_QUOTES and NO_BACKSLASH_ESCAPES.
func Portable(seed uint64) Statement {
	g := newGenerator(seed)
	g.portable = true
	if g.oneIn(8) {
		return g.finish(g.insertValues())
	}
	return g.finish(g.transientQuery())
}

// Text returns the statement plainly, on one line.
func (s Statement) Text() string { return s.write(writer{}) }

// Respelled returns the statement with other letter case, quotes, parentheses,
// white space, comments, synonyms and qualifiers. It means the same as
// [Statement.Text] whatever the catalog holds.
func (s Statement) Respelled(seed uint64) string { return s.write(writer{spelling: newRand(seed)}) }

// Rewritten is [Statement.Respelled], and also makes rewrites that only
// [Catalog] shows to be harmless, such as swapping the sides of ON.
func (s Statement) Rewritten(seed uint64) string {
	return s.write(writer{spelling: newRand(seed), rewrite: true})
}

// Stored returns the statement with what a server adds: topic settings, default
// formats, qualifiers and generated aliases.
func (s Statement) Stored() string { return s.write(writer{stored: true}) }

// Edited returns a respelling with one change of meaning, and says what it
// changed. Only a [Definition] is sure to have one; otherwise what may be "".
func (s Statement) Edited(seed uint64) (text, what string) {
	w := writer{spelling: newRand(seed)}
	if len(s.edits) > 0 {
		w.edit = 1 + w.spelling.IntN(len(s.edits))
		what = s.edits[w.edit-1]
	}
	return s.write(w), what
}

func (s Statement) write(w writer) string {
	w.portable, w.aliased = s.portable, w.oneIn(2)
	s.root(&w, loosest)
	w.token(";")
	return w.out.String()
}

func newRand(seed uint64) *rand.Rand { return rand.New(rand.NewPCG(seed, 0x6b73716c)) }

// generator decides what a statement means; a writer decides how it is spelled.
// Every part that a generator makes must be used, or its edits would change nothing.
type generator struct {
	*rand.Rand
	edits    []string
	portable bool
	// inputs holds the sources whose columns an expression may use.
	inputs []input
	// serial keeps the names that the generator invents apart.
	serial int
	// unnamed counts the select items that the server will name.
	unnamed int
}

func newGenerator(seed uint64) *generator { return &generator{Rand: newRand(seed)} }

func (g *generator) finish(root part) Statement { return Statement{root, g.edits, g.portable} }

func (g *generator) oneIn(n int) bool { return g.IntN(n) == 0 }

// twoBelow returns two different numbers below n.
func (g *generator) twoBelow(n int) (int, int) {
	first := g.IntN(n)
	return first, (first + 1 + g.IntN(n-1)) % n
}

// edit writes original or, when this edit is the chosen one, changed.
func (g *generator) edit(what string, original, changed part) part {
	g.edits = append(g.edits, what)
	number := len(g.edits)
	return when(func(w *writer) bool { return w.edit == number }, changed, original)
}

// vary writes one of the choices, which differ in meaning, and another as its edit.
func vary[T any](g *generator, what string, write func(T) part, choices ...T) part {
	i, other := g.twoBelow(len(choices))
	return g.edit(what, write(choices[i]), write(choices[other]))
}

// words is vary for templates without parts.
func (g *generator) words(what string, templates ...string) part {
	return vary(g, what, func(template string) part { return sql(template) }, templates...)
}

// perhaps writes the part half of the time. An edit then removes it.
func (g *generator) perhaps(what string, build func() part) part {
	if g.oneIn(2) {
		return nothing
	}
	return g.edit("remove "+what, build(), nothing)
}

// several returns from one to most parts.
func (g *generator) several(most int, build func() part) []part {
	parts := make([]part, 1+g.IntN(most))
	for i := range parts {
		parts[i] = build()
	}
	return parts
}

func pick[T any](g *generator, choices ...T) T { return choices[g.IntN(len(choices))] }
