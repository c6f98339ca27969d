package statement

import (
	"cmp"
	"fmt"
	"strings"

	"github.com/ksqldiff/ksqldiff/diff"
	"github.com/ksqldiff/ksqldiff/identity"
	"github.com/ksqldiff/ksqldiff/internal/ast"
)

// serverMark starts a value in state that came from the server and not from a
// configuration. It is a comment, so the value stays valid. It is a stored format.
const serverMark = "/* from the server */ "

// Edit is what is known about one attribute while planning.
type Edit struct {
	// Name is the object's name as in KSQL, or "" if it is not known. A default
	// topic is named after it. [Whole] needs none.
	Name string
	// PriorName is the name in state, or "" to take it for Name.
	PriorName string
	// Prior is the attribute's value in state, or "" if there is none.
	Prior string
	// Stored is the whole statement as the server last reported it, or "".
	Stored string
	// Desired is the attribute's value in the configuration.
	Desired string
}

// Compare decides what an edit needs. The server's text decides if it is known,
// but an inexact match never hides an edit that the prior configuration shows.
// What cannot be parsed is [Undecided].
func (s Shape) Compare(e Edit) Decision { return s.decide(e, "") }

// Recreate is [Shape.Compare] for an object that is dropped and created whatever
// the edit, for the given reason. It gives [Replace] with the hazards, or
// [NewTopic], or [Undecided] if the create may be refused.
func (s Shape) Recreate(e Edit, reason string) Decision {
	return s.decide(e, cmp.Or(reason, "it is replaced"))
}

func (s Shape) decide(e Edit, recreate string) Decision {
	t, err := s.texts(e)
	if err != nil {
		return Decision{Action: Undecided, Reason: err.Error()}
	}
	object, err := s.object(t)
	if err != nil {
		return Decision{Action: Undecided, Reason: err.Error()}
	}
	if recreate != "" {
		object = object.Recreated(recreate)
	}
	d := Decision{Action: Undecided, Reason: object.Reason, Hazards: object.Hazards, Refused: len(object.Problems) > 0}
	switch {
	case object.Verdict == diff.Same && t.previous == "" && len(object.Inexact) > 0 && !s.showsAll(t):
		d.Action, d.Reason = Record, strings.Join(object.Inexact, "; ")
	case object.Verdict == diff.Same:
		d.Action = Keep
	case object.Undecided:
	case object.Verdict == diff.InPlace:
		d.Action = Update
	case object.Verdict == diff.NewTopic:
		d.Action = NewTopic
	default:
		d.Action, d.Reason = s.replacement(object)
	}
	return d
}

// replacement makes sure that a drop is not followed by a create that is known to fail.
func (s Shape) replacement(object diff.Object) (Action, string) {
	if object.ID.Kind.IsSource() && object.Old.Key.Slot() != object.ID.Slot() {
		// After a change of name the topics have not been compared.
		if renamed := object.Recreated(object.Reason); renamed.Verdict == diff.NewTopic && !renamed.Undecided {
			return NewTopic, renamed.Reason
		}
	}
	switch {
	case len(object.Problems) > 0:
		return Undecided, "the server would refuse the new statement: " + object.Problems[0].Message
	case s.Catalog != nil && len(object.New.Missing) > 0 && len(object.Old.Missing) == 0:
		return Undecided, "the server may refuse the new statement: " + object.New.Missing[0].Message
	}
	return Replace, object.Reason
}

// texts holds the whole statements that [diff.Edited] takes.
type texts struct{ previous, stored, desired string }

func (s Shape) texts(e Edit) (t texts, err error) {
	// Without the server's text, the prior value may be that text in full.
	if e.Stored == "" && s.Form != Whole && (Shape{}).Validate(e.Prior) == nil {
		e.Prior, e.Stored = "", e.Prior
	}
	var live *ast.Node
	if e.Stored != "" {
		live, err = s.restore(e.Stored)
		if err != nil && (e.Prior == "" || isServers(e.Prior)) {
			return t, fmt.Errorf("the server's text cannot be read: %w", err)
		}
		// A connector's is masked, and one that cannot be read says nothing either.
		if err == nil && live.Kind != ast.CreateConnector {
			t.stored = e.Stored
		}
	}
	if e.PriorName = cmp.Or(e.PriorName, e.Name); s.Form == Select && live == nil && SameName(e.Name, e.PriorName) {
		e.Name, e.PriorName = "", "" // or the catalog's topic of that name would be held against a WITH that is not known
	}
	if t.desired, err = s.whole(e.Name, e.Desired, live); err != nil {
		return t, fmt.Errorf("the new text cannot be read: %w", err)
	}
	prior, err := s.whole(e.PriorName, e.Prior, live)
	if err != nil && t.stored == "" {
		return t, fmt.Errorf("the text in state cannot be read: %w", err)
	}
	if isServers(e.Prior) {
		t.stored = cmp.Or(t.stored, prior)
	}
	// A configuration that was generated on import has the mark too.
	if !isServers(e.Prior) || isServers(e.Desired) {
		t.previous = prior
	}
	return t, nil
}

// whole returns the statement that text stands for. What text leaves open comes
// from live, the server's statement, which may be nil.
func (s Shape) whole(name, text string, live *ast.Node) (string, error) {
	if name == "" && live != nil {
		name = ast.QuoteName(live.Text())
	}
	statement, err := s.parse(name, text)
	if err != nil {
		return "", err
	}
	if s.Form == Select && live != nil {
		query := statement.First
		statement = ast.NewNode(live.Kind, statement.Text())
		if properties := live.Child(ast.Properties); properties != nil {
			statement.SetChildren(properties.Clone(), query)
		} else {
			statement.SetChildren(query)
		}
	} else if s.Form == Select && s.Kind == "" && statement.First.Child(ast.GroupBy) != nil {
		statement.Kind = ast.CreateTable
	}
	return s.print(statement), nil
}

func (s Shape) object(t texts) (diff.Object, error) {
	withCatalog := diff.WithCatalog(s.Catalog)
	object, err := diff.Edited(t.previous, t.stored, t.desired, withCatalog)
	if err != nil || t.stored != "" || object.Verdict == diff.Same || object.ID.Kind == identity.Connector {
		return object, err
	}
	// The prior value may be a server's text that some other code put in state. An
	// exact match is safe to accept whoever wrote it.
	echo, echoErr := diff.Edited("", t.previous, t.desired, withCatalog)
	if echoErr == nil && echo.Verdict == diff.Same && len(echo.Inexact) == 0 {
		return echo, nil
	}
	return object, nil
}

// showsAll reports whether every part of the desired statement is to be seen in
// the stored one. Of the texts that match inexactly, only the plain one is, so an
// edit to any other shows even if no configuration was ever recorded.
func (s Shape) showsAll(t texts) bool {
	type part struct {
		kind ast.Kind
		op   ast.Op
		text string
	}
	balance := map[part]int{}
	count := func(text string, by int) bool {
		statement, err := s.restore(text)
		statement.Walk(func(n *ast.Node) bool {
			if n.Kind != ast.Item && n.Kind != ast.Query { // aliases and EMIT are the server's to add
				balance[part{n.Kind, n.Op, n.Text()}] += by
			}
			return n.Kind != ast.Properties
		})
		return err == nil
	}
	if !count(t.stored, 1) || !count(t.desired, -1) {
		return false
	}
	for _, left := range balance {
		if left < 0 {
			return false
		}
	}
	return true
}

// Matches reports whether reported is what a server says of an object that was
// created from written. It may be the whole statement, or of this shape.
func (s Shape) Matches(name, written, reported string) bool {
	e := Edit{Name: name, Stored: reported, Desired: written}
	if _, err := s.restore(reported); err != nil {
		e.Prior, e.Stored = serverMark+reported, ""
	}
	action := s.Compare(e).Action
	return action == Keep || action == Record
}

// Refresh returns the value to keep in state after reading the server: prior as
// long as the server's text matches it, and otherwise, as on import, that text in
// this shape. It then starts with a comment that says so, which [Shape.Compare]
// relies on.
//
// lastStored is what the server reported before, or "". While its text is the
// same but cannot be parsed, prior stays.
func (s Shape) Refresh(name, prior, lastStored, stored string) string {
	live, err := s.restore(stored)
	switch {
	case Storable(stored) == "" || err != nil && stored == lastStored && prior != "":
		return prior
	case err != nil:
		return serverMark + stored
	case prior != "" && s.Matches(name, prior, stored):
		return prior
	}
	return serverMark + s.part(live)
}

func isServers(value string) bool { return strings.HasPrefix(value, serverMark) }
