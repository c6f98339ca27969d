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
	"cmp"
	"errors"

	"github.com/ksqldiff/ksqldiff/identity"
	"github.com/ksqldiff/ksqldiff/internal/ast"
	"github.com/ksqldiff/ksqldiff/internal/ksqldb/upgrade"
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
		if result, decided := sameTrees(old, updated, o); decided {
			return result, nil
		}
	}
	report, err := compareTexts(old, updated, o)
	return err == nil && report.Same(), err
}

// sameTrees decides the usual case, one CREATE a side and no catalog, on pooled trees.
func sameTrees(old, updated string, o options) (same, decided bool) {
	w := o.world()
	oldReading, newReading := o.readings(w)
	oldReader, newReader := ast.NewReaderWith(old, oldReading), ast.NewReaderWith(updated, newReading)
	defer oldReader.Close()
	defer newReader.Close()
	a, b := oldReader.Only(), newReader.Only()
	if a == nil || b == nil || !a.Kind.CreatesSource() || !b.Kind.CreatesSource() {
		return false, false
	}
	if o.observed {
		e := upgrade.Reconciler(&w.Environment, oldReader.Text())
		e.Reconcile(a, b)
	}
	return a.Equal(b), true
}

// Compare says, object by object, what it takes to get from old to updated.
func Compare(old, updated string, opts ...Option) (*Report, error) {
	return compareTexts(old, updated, apply(opts))
}

func compareTexts(old, updated string, o options) (*Report, error) {
	w := o.world()
	if report := compareSingle(old, updated, w, &o); report != nil {
		return report, nil
	}
	oldReading, newReading := o.readings(w)
	before, oldErr := parse(old, oldReading)
	after, newErr := parse(updated, newReading)
	if err := errors.Join(oldErr, newErr); err != nil {
		return nil, err
	}
	return compareScripts(before, after, o.routing(w))
}

func parse(text string, reading syntax.Options) (*script.Script, error) {
	return script.Parse(text,
		syntax.WithFilename(reading.Filename), syntax.WithVersion(reading.Version), syntax.WithVariables(reading.Variables))
}

// CompareScripts is [Compare] for scripts that are already read. If old comes
// from [script.FromState], [Observed] is implied; it is an error if updated
// defines an object whose stored text is unreadable.
func CompareScripts(old, updated *script.Script, opts ...Option) (*Report, error) {
	o := apply(opts)
	return compareScripts(old, updated, o.routing(o.world()))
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
	o.observed = stored != ""
	w := o.world()
	oldReading, newReading := o.readings(w)
	routing := o.routing(w)
	old, oldErr := parse(cmp.Or(stored, previous), oldReading)
	updated, newErr := parse(desired, newReading)
	var previousErr error
	if stored != "" && previous != "" {
		newReading.Filename = "previous"
		routing.Previous, previousErr = parse(previous, newReading)
	}
	if err := errors.Join(previousErr, oldErr, newErr); err != nil {
		return Object{}, err
	}
	if len(old.Definitions) != 1 || len(updated.Definitions) != 1 {
		return Object{}, errors.New("each text must define exactly one object")
	}
	report, err := compareScripts(old, updated, routing)
	if err != nil {
		return Object{}, err
	}
	object := report.Objects[0]
	if object.Verdict == Create { // it has another name, or is another query of an INSERT INTO that has none
		dropped := report.Objects[1]
		object.Verdict, object.Reason = Recreate, upgrade.InsertReason
		if object.ID.Kind != identity.Insert || object.Replaces != dropped.ID {
			object.Reason, object.Hazards = "it is another object than "+dropped.ID.String(), append(object.Hazards, dropped.Hazards...)
		}
	}
	return object, nil
}
