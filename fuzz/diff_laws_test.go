package fuzz

import (
	"encoding/json"
	"regexp"
	"slices"

	"github.com/ksqldiff/ksqldiff/catalog"
	"github.com/ksqldiff/ksqldiff/diff"
	"github.com/ksqldiff/ksqldiff/fuzz/gen"
	"github.com/ksqldiff/ksqldiff/identity"
	"github.com/ksqldiff/ksqldiff/internal/ast"
	"github.com/ksqldiff/ksqldiff/normalize"
	"github.com/ksqldiff/ksqldiff/plan"
	"github.com/ksqldiff/ksqldiff/script"
)

// sources is the catalog of generated statements.
var sources = func() *catalog.Catalog {
	c, err := catalog.Parse(gen.Catalog())
	if err != nil {
		panic(err)
	}
	return c
}()

// comparer compares texts with or without a catalog.
type comparer struct {
	laws
	catalog *catalog.Catalog
}

func (l laws) comparers() []comparer { return []comparer{{l, nil}, {l, sources}} }

func (c comparer) options(more ...diff.Option) []diff.Option {
	return append(more, diff.WithVersion(c.version), diff.WithCatalog(c.catalog))
}

func (c comparer) fail(law string, texts ...string) {
	c.Helper()
	for _, text := range texts {
		canonical, err := normalize.String(text, c.syntax())
		c.Logf("%q\ncanonical: %s (%v)", text, canonical, err)
	}
	c.Fatalf("%s (catalog: %t, version: %s)", law, c.catalog != nil, c.version)
}

// equal is diff.Equal, checked against the structured diff.
func (c comparer) equal(a, b string) bool {
	c.Helper()
	same, err := diff.Equal(a, b, c.options()...)
	c.ok(err)
	if same != c.emptyDiff(a, b) {
		c.fail("Equal and Compare disagree", a, b)
	}
	return same
}

// matches is diff.Matches, checked against the structured diff.
func (c comparer) matches(desired, stored string) bool {
	c.Helper()
	same, err := diff.Matches(desired, stored, c.options()...)
	c.ok(err)
	if same != c.emptyDiff(stored, desired, diff.Observed()) {
		c.fail("Matches and Compare disagree", desired, stored)
	}
	return same
}

func (c comparer) emptyDiff(old, updated string, opts ...diff.Option) bool {
	c.Helper()
	report, err := diff.Compare(old, updated, c.options(opts...)...)
	if !c.ok(err) {
		return false
	}
	if _, err := json.Marshal(report); err != nil {
		c.fail(err.Error(), old, updated)
	}
	for _, o := range report.Objects {
		changed := !slices.Contains([]diff.Verdict{diff.Same, diff.Create, diff.Drop}, o.Verdict)
		if changed != (len(o.Changes) > 0) && o.Replaces.Kind == "" {
			c.fail("the changes do not fit the verdict "+string(o.Verdict), old, updated)
		}
		if (o.Verdict == diff.Same) != (o.Reason == "") {
			c.fail("the reason does not fit the verdict "+string(o.Verdict), old, updated)
		}
	}
	return report.Same()
}

// triple checks every law about comparing texts.
func (l laws) triple(texts [3]string) {
	for _, c := range l.comparers() {
		c.equivalence(texts)
		c.matches(texts[0], texts[1])
		c.matches(texts[1], texts[0])
		c.matches(texts[0], texts[2])
		_, err := diff.Edited(texts[0], texts[1], texts[2], c.options()...)
		c.ok(err)
	}
	comparer{laws: l}.agreement(texts[0], texts[1])
	old, oldErr := script.Parse(texts[0], l.syntax())
	if updated, err := script.Parse(texts[1], l.syntax()); err == nil && oldErr == nil {
		l.planned(plan.New(old, updated, plan.WithVersion(l.version), plan.WithCatalog(sources), plan.Prune()))
	}
}

func (c comparer) equivalence(texts [3]string) {
	var pairs int
	for i, a := range texts {
		if same, err := diff.Equal(a, a, c.options()...); c.ok(err) && !same {
			c.fail("Equal is not reflexive", a)
		}
		b := texts[(i+1)%len(texts)]
		same := c.equal(a, b)
		if same != c.equal(b, a) {
			c.fail("Equal is not symmetric", a, b)
		}
		if same {
			pairs++
		}
	}
	if pairs == 2 {
		c.fail("Equal is not transitive", texts[:]...)
	}
}

// agreement checks that all the ways to compare two definitions give one answer.
func (c comparer) agreement(a, b string) {
	textA, printA := c.definition(a)
	textB, printB := c.definition(b)
	if textA == "" || textB == "" {
		return
	}
	if same := c.equal(a, b); same != (textA == textB) || same != (printA == printB) {
		c.fail("Equal, canonical text and fingerprints disagree", a, b)
	}
}

var submission = regexp.MustCompile(`^CREATE (?:OR REPLACE )?((?:SOURCE |SINK )?[A-Z]+ )(?:IF NOT EXISTS )?`)

// definition returns the canonical text, without the words on how it is
// submitted, and the fingerprint. Both are "" unless sql is one definition.
func (l laws) definition(sql string) (string, identity.Fingerprint) {
	fingerprint, err := identity.KeyedFingerprintOf(sql, []byte("key"), l.syntax())
	if tree, _ := ast.Parse(sql, l.syntax()); !l.ok(err) || len(tree.Statements) != 1 {
		return "", ""
	}
	canonical, err := normalize.String(sql, l.syntax())
	if err != nil {
		l.Fatalf("%q has a fingerprint but no canonical text: %v", sql, err)
	}
	return submission.ReplaceAllString(canonical, "CREATE $1"), fingerprint
}

// generated checks what the generator knows of a definition against the library.
func (l laws) generated(statement gen.Statement, spelling uint64) {
	plain, respelled, stored := statement.Text(), statement.Respelled(spelling), statement.Stored()
	edited, what := statement.Edited(spelling + 1)
	if !l.canonical(edited) {
		comparer{laws: l}.fail("an edit of "+what+" cannot be read", edited)
	}
	for _, c := range l.comparers() {
		if !c.equal(plain, respelled) {
			c.fail("a respelling is not Equal", plain, respelled)
		}
		if !c.matches(respelled, plain) || !c.matches(respelled, stored) {
			c.fail("a respelling does not match", respelled, stored)
		}
		if c.equal(plain, edited) || c.equal(edited, plain) {
			c.fail("an edit is Equal: "+what, plain, edited)
		}
		if c.matches(edited, stored) || c.matches(edited, plain) || c.matches(plain, edited) {
			c.fail("an edit matches: "+what, plain, edited, stored)
		}
		if o, err := diff.Edited(plain, stored, edited, c.options()...); err != nil || o.Verdict == diff.Same {
			c.fail("Edited misses an edit: "+what, plain, stored, edited)
		}
		if o, err := diff.Edited(plain, stored, respelled, c.options()...); err != nil || o.Verdict != diff.Same {
			c.fail("Edited takes a respelling for an edit", plain, stored, respelled)
		}
	}
	exact := comparer{l, sources}
	// Two spellings of what a server refuses build nothing, and so not the same thing.
	rewritten, accepted := statement.Rewritten(spelling), len(l.errors(plain)) == 0
	if accepted && (!exact.equal(plain, rewritten) || !exact.equal(rewritten, respelled)) {
		exact.fail("a harmless rewrite is not Equal", plain, rewritten)
	}
	comparer{laws: l}.agreement(plain, respelled)
	comparer{laws: l}.agreement(plain, edited)
}
