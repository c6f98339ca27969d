// Package diff compares KSQL by meaning.
//
// Two definitions are the same when a server would build the same thing from
// them. [Equal] asks that of two texts, [Matches] of a text and what a server
// stored for it, and [Compare] says what changed, what the server needs to get
// from one to the other, and what that risks. Scripts compare as sets of objects.
//
// With a catalog the answers are exact; a text that defines several objects is
// its own catalog. Without one they err toward "differs". What cannot be parsed
// or decided is never the same. Every function is safe for concurrent use.
package diff

import (
	"errors"

	"github.com/ksqldiff/ksqldiff/identity"
	"github.com/ksqldiff/ksqldiff/internal/ast"
	"github.com/ksqldiff/ksqldiff/script"
	"github.com/ksqldiff/ksqldiff/syntax"
)

// Equal reports whether two texts define the same thing. It is an equivalence.
// Texts that define nothing, such as two SELECTs, are equal if their canonical
// texts are.
func Equal(a, b string, opts ...Option) (bool, error) { return same(a, b, apply(opts)) }

// Matches reports whether stored, the text that a server keeps, is what desired
// asks for. It accepts what the server adds, but only where desired is silent.
// An omitted PARTITIONS, REPLICAS or RETENTION_MS is left to the server.
//
// Some matches are inexact, which [Compare] with [Observed] shows. A caller that
// holds the previous desired text should ask [Edited] instead.
func Matches(desired, stored string, opts ...Option) (bool, error) {
	o := apply(opts)
	o.observed = true
	return same(stored, desired, o)
}

func same(old, updated string, o options) (bool, error) {
	if o.catalog == nil {
		if result, decided := sameSole(old, updated, o); decided {
			return result, nil
		}
	}
	report, err := compareTexts(old, updated, o)
	return err == nil && report.Same(), err
}

// sameSole decides the usual case, one statement a side, on pooled trees.
func sameSole(old, updated string, o options) (same, decided bool) {
	oldReader, newReader := ast.NewReader(old, o.oldSyntax()...), ast.NewReader(updated, o.syntax()...)
	defer oldReader.Close()
	defer newReader.Close()
	a, b := oldReader.Only(), newReader.Only()
	if a == nil || b == nil || !a.Kind.CreatesSource() || !b.Kind.CreatesSource() {
		return false, false
	}
	if o.observed {
		e := reconciler{text: oldReader.Text(), settings: o.settings()}
		e.reconcile(a, b)
	}
	return a.Equal(b), true
}

// Compare says, object by object, what it takes to get from old to updated.
func Compare(old, updated string, opts ...Option) (*Report, error) {
	return compareTexts(old, updated, apply(opts))
}

// The names of the two texts in errors and places.
var (
	namedOld, namedNew        = syntax.WithFilename("old"), syntax.WithFilename("new")
	namedStored, namedDesired = syntax.WithFilename("stored"), syntax.WithFilename("desired")
)

func compareTexts(old, updated string, o options) (*Report, error) {
	oldName, newName := namedOld, namedNew
	if o.observed {
		oldName, newName = namedStored, namedDesired
	}
	before, oldErr := script.Parse(old, append(o.oldSyntax(), oldName)...)
	after, newErr := script.Parse(updated, append(o.syntax(), newName)...)
	if err := errors.Join(oldErr, newErr); err != nil {
		return nil, err
	}
	return compareScripts(before, after, o)
}

// CompareScripts is [Compare] for scripts that are already read. If old comes
// from [script.FromState], [Observed] is implied; it is an error if updated
// defines an object whose stored text is unreadable.
func CompareScripts(old, updated *script.Script, opts ...Option) (*Report, error) {
	return compareScripts(old, updated, apply(opts))
}

// Edited compares one object for a caller that has three texts, as a Terraform
// provider does: what was desired before, what the server stored for that, and
// what is desired now. Either of the first two may be "" if it is not known.
//
// The server's text decides, since it shows drift and defaults. But where its
// match is inexact, the two desired texts must be the same too, so that no edit
// hides in what the server's printer lost.
func Edited(previous, stored, desired string, opts ...Option) (Object, error) {
	o := apply(opts)
	if o.observed = stored != ""; !o.observed {
		return compareOne(previous, desired, o)
	}
	now, err := compareOne(stored, desired, o)
	if err != nil || previous == "" {
		return now, err
	}
	before, err := compareOne(stored, previous, o)
	if err != nil || before.Verdict != Same || len(before.Inexact)+len(now.Inexact) == 0 && !now.Undecided {
		return now, err // after drift, the previous text says nothing about the server
	}
	o.observed = false
	written, err := compareOne(previous, desired, o)
	if err == nil && (written.Verdict.weight() > now.Verdict.weight() || written.Verdict == now.Verdict && now.Undecided) {
		return written, nil
	}
	return now, err
}

func compareOne(old, updated string, o options) (Object, error) {
	report, err := compareTexts(old, updated, o)
	if err != nil {
		return Object{}, err
	}
	if objects := report.Objects; len(objects) == 1 && objects[0].Old != nil && objects[0].New != nil {
		return objects[0], nil
	} else if len(objects) == 2 && objects[0].Verdict == Create && objects[1].Verdict == Drop {
		// Another name, or another query of an INSERT INTO that has none.
		renamed := objects[0]
		renamed.Old, renamed.Verdict, renamed.Reason = objects[1].Old, Recreate, "it is another object than "+objects[1].ID.String()
		if renamed.Hazards = objects[1].Hazards; renamed.ID.Kind == identity.Insert {
			renamed.Reason, renamed.Hazards = insertReason, []Hazard{offsetsReset(renamed.ID)}
		}
		return renamed, nil
	}
	return Object{}, errors.New("each text must define exactly one object")
}
