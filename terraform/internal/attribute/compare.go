package attribute

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/ksqldiff/ksqldiff/diff"
	"github.com/ksqldiff/ksqldiff/identity"
	"github.com/ksqldiff/ksqldiff/internal/ast"
	"github.com/ksqldiff/ksqldiff/internal/finding"
	"github.com/ksqldiff/ksqldiff/internal/hazard"
	"github.com/ksqldiff/ksqldiff/internal/ksqldb/engine"
	"github.com/ksqldiff/ksqldiff/internal/ksqldb/upgrade"
	"github.com/ksqldiff/ksqldiff/internal/route"
	"github.com/ksqldiff/ksqldiff/script"
)

// Edit is what an attribute knows while planning with no server. Any field may be "".
type Edit struct {
	// Name and PriorName are the object's in the configuration and in state, as in KSQL.
	Name, PriorName string
	// Desired and Prior are the attribute's values there.
	Desired, Prior string
	// Stored is the whole statement as the server last reported it.
	Stored string
}

// Compare asks the planner's routes what an edit needs. It fails where the server would
// refuse the new statement.
func (s Shape) Compare(e Edit) (Change, error) {
	subject := cmp.Or(e.Name, e.PriorName, "the object")
	if e.Desired == "" { // an optional attribute that is null says nothing of the object
		return Change{}, nil
	}
	routes, err := s.route(e)
	if err != nil {
		if e.Desired == e.Prior && e.Name == cmp.Or(e.PriorName, e.Name) {
			return Change{}, nil
		}
		return Doubt(subject, err.Error()), nil
	}
	o := routes.Objects[0]
	switch {
	case o.Action != "":
		return s.change(routes, o)
	case strings.HasPrefix(e.Stored, Terminated):
		return Explain(o.Key, Update, "its query is gone, so nothing writes to it", []diff.Hazard{
			{Code: diff.OffsetsReset, Object: o.Key, Message: "The query starts afresh, with no state."},
		}), nil
	case routes.Previous == nil && len(o.Inexact) > 0 && Unconfirmed(o.Old.Definition, o.New.Definition):
		return Record(subject, strings.Join(o.Inexact, "; ")), nil
	}
	return Change{}, nil
}

// Matches reports whether reported is what a server says of an object that was
// created from written. It may be the whole statement, or of this shape.
func (s Shape) Matches(name, written, reported string) bool {
	e := Edit{Name: name, Desired: written, Stored: reported}
	if _, err := s.ReadStored(reported); err != nil {
		e.Prior, e.Stored = reported, ""
	}
	routes, err := s.route(e)
	return err == nil && routes.Objects[0].Action == ""
}

func (s Shape) change(routes *route.Routes, o *route.Object) (Change, error) {
	outcome, old := cmp.Or(o.Rebuild, &o.Outcome), routes.Current.Definitions[0]
	var errs []error
	mayBePlanned := false
	for _, f := range slices.Concat(routes.Desired.History.Findings, finding.Errors(routes.Findings(o))) {
		isOld := func(was finding.Finding) bool { return was.Code == f.Code && was.Message == f.Message }
		switch {
		case slices.ContainsFunc(routes.Before.Resolved(old).Findings, isOld): // it runs so already
		case f.Code == finding.UnknownSource || f.Code == finding.UnknownType || f.Code == finding.UnknownColumn:
			mayBePlanned = mayBePlanned || s.Catalog != nil || f.Code == finding.UnknownColumn
		default:
			errs = append(errs, f.Err())
		}
	}
	switch {
	case outcome.Verdict == upgrade.NewTopic && !outcome.Undecided:
		return Change{}, fmt.Errorf("%s needs a new topic (new_topic): %s", o.Key, outcome.Reason)
	case errs != nil:
		return Change{}, errors.Join(errs...)
	case !o.Stands() && routes.Options.Outside.Running(o.Key) != nil:
		return Change{}, Taken(o.Key)
	case outcome.Undecided:
		return Doubt(o.Key.String(), outcome.Reason), nil
	case mayBePlanned:
		return Doubt(o.Key.String(), "it uses something that the server does not have yet"), nil
	}
	var hazards []diff.Hazard
	for _, h := range hazard.Append(nil, routes) {
		hazards = append(hazards, diff.Hazard{Code: diff.HazardCode(h.Code), Message: h.Message, Object: h.Object.Key})
	}
	effect := Replace // for a restart too, as nothing here allows its hazards
	if o.Stands() && o.Verdict == upgrade.InPlace {
		effect = Update
	}
	return Explain(o.Key, effect, cmp.Or(o.Reason, "it takes the place of "+old.Key.String()), hazards), nil
}

// Taken is the error for a name, or an INSERT INTO, that another object has.
func Taken(key identity.Key) error {
	return fmt.Errorf("%s already exists; import it to manage it, or remove it in an apply of its own first", key)
}

// route sets the desired text against the server's or, if that is not known, the prior one.
func (s Shape) route(e Edit) (*route.Routes, error) {
	if _, err := s.ReadStored(e.Prior); err == nil && e.Stored == "" && s.Form != Whole {
		e.Prior, e.Stored = "", e.Prior // other code has put the server's whole text in state
	}
	live, _ := s.ReadStored(Storable(e.Stored)) // what cannot be read says nothing
	priorName := cmp.Or(e.PriorName, e.Name)
	if s.Form == Select && live == nil && SameName(e.Name, priorName) {
		e.Name, priorName = "", "" // or the catalog's topic of that name would be held against a WITH that is not known
	}
	desired, err := s.whole(e.Name, e.Desired, live)
	if err != nil {
		return nil, fmt.Errorf("the new text cannot be read: %w", err)
	}
	prior, err := s.whole(priorName, e.Prior, live)
	if err != nil && live == nil {
		return nil, fmt.Errorf("the text in state cannot be read: %w", err)
	}
	opts := route.Options{Outside: engine.Of(s.Catalog), HasCatalog: s.Catalog != nil, RemoveAll: true, Observed: true}
	if live != nil {
		if !s.IsServers(e.Prior, live.Definitions[0]) {
			opts.Previous = prior
		}
		return route.Find(live, desired, opts)
	}
	// The prior value may be a server's text. An exact match is safe to accept whoever wrote it.
	echoed, err := route.Find(prior, desired, opts)
	if err == nil && echoed.Objects[0].Action == "" && len(echoed.Objects[0].Inexact) == 0 {
		return echoed, nil
	}
	opts.Observed = false
	return route.Find(prior, desired, opts)
}

// whole is [Shape.Parse], but takes what the text leaves open from the server's statement, if any.
func (s Shape) whole(name, text string, live *script.Script) (*script.Script, error) {
	if name == "" && live != nil {
		name = ast.QuoteName(statementOf(live).Text())
	}
	parsed, err := s.Parse(name, text)
	if err != nil || s.Form != Select || statementOf(parsed).Query() == nil {
		return parsed, err
	}
	statement := statementOf(parsed)
	if live != nil {
		statement.Kind = statementOf(live).Kind
		statement.SetChildren(s.restored(statementOf(live)).Child(ast.Properties), statement.Query())
	} else if s.Kind == "" && statement.Clause(ast.GroupBy) != nil {
		statement.Kind = ast.CreateTable
	}
	completed := Define(statement, parsed.Definitions[0].Statement.File)
	completed.History = parsed.History
	return completed, nil
}
