package script

import (
	"slices"
	"strings"

	"github.com/ksqldiff/ksqldiff/identity"
	"github.com/ksqldiff/ksqldiff/internal/ast"
	"github.com/ksqldiff/ksqldiff/internal/finding"
	"github.com/ksqldiff/ksqldiff/internal/history"
	"github.com/ksqldiff/ksqldiff/internal/ksqldb/naming"
)

// terminate is a TERMINATE of an ID such as INSERTQUERY_7, which only a server can
// look up. It means one of the unnamed INSERT INTO queries before it.
type terminate struct {
	ast.Statement
	earlier []*Definition
}

// maxInDoubt bounds the search for what such statements mean.
const maxInDoubt = 64

func (b *builder) terminate(n *ast.Node) {
	by, id := b.statement(n), n.Child(ast.Name)
	if id == nil { // TERMINATE ALL
		for _, insert := range b.inserts {
			if b.holds(insert) {
				b.end(insert, by)
			}
		}
		b.inserts, b.terminates = nil, nil
		return
	}
	key := identity.Key{Kind: identity.Insert, Name: strings.ToUpper(id.Text())}
	switch named := b.Lookup(key); {
	case named != nil:
		b.end(named, by)
	case naming.IsInsertID(key.Name):
		if len(b.terminates) < maxInDoubt {
			b.inserts = slices.DeleteFunc(slices.Clone(b.inserts), func(d *Definition) bool { return !b.holds(d) })
		}
		b.terminates = append(b.terminates, terminate{by, slices.Clip(b.inserts)})
		b.endIfAllAreMeant()
	case !naming.IsServersID(key.Name):
		history.Put(&b.History.Removals, key, history.Removal{Key: key, By: by})
	default:
		b.skip(n, "a source's own query runs for as long as the scripts define that source")
	}
}

func (b *builder) candidates(t terminate) (running []*Definition) {
	for _, insert := range t.earlier {
		if insert.Key.Query != "" && b.holds(insert) {
			running = append(running, insert)
		}
	}
	return running
}

// endIfAllAreMeant settles the doubt once there is a TERMINATE for every candidate.
func (b *builder) endIfAllAreMeant() {
	if len(b.terminates) > maxInDoubt {
		return
	}
	last := b.terminates[len(b.terminates)-1]
	running := b.candidates(last)
	if len(running) > len(b.terminates) {
		return
	}
	if len(running) == 0 {
		b.Notices = append(b.Notices, last.File.Errorf(last.Span.Start, "skipped: no earlier INSERT INTO can be meant"))
	}
	for _, insert := range running {
		b.end(insert, last.Statement)
	}
	b.terminates = nil
}

// replaceTerminated takes a new INSERT INTO for the edited text of the one that a
// TERMINATE in doubt has stopped, if just one candidate has the same two ends.
func (b *builder) replaceTerminated(d *Definition) {
	if d.Key.Kind != identity.Insert || len(b.terminates) > maxInDoubt {
		return
	}
	wanted := ends(d)
	isAlike := func(earlier *Definition) bool {
		return ends(earlier) == wanted && earlier.Key.Query != "" && b.holds(earlier)
	}
	for i, t := range b.terminates {
		first := slices.IndexFunc(t.earlier, isAlike)
		if first >= 0 && !slices.ContainsFunc(t.earlier[first+1:], isAlike) {
			b.end(t.earlier[first], t.Statement)
			b.terminates = slices.Delete(b.terminates, i, i+1)
			return
		}
	}
}

// ends returns the first source and the sink of an INSERT INTO.
func ends(insert *Definition) [2]string {
	return [2]string{insert.Statement.Clause(ast.From).FirstChild().Text(), insert.Statement.Text()}
}

// settleTerminates reports the doubts that are left at the end. Unless a DROP has
// ended a candidate since, and may have been what the TERMINATE prepared for, the
// script would start a query that its author has stopped.
func (b *builder) settleTerminates() {
	for _, t := range b.terminates[:min(len(b.terminates), maxInDoubt)] {
		explained := slices.ContainsFunc(t.earlier, func(insert *Definition) bool {
			by := b.History.Removals[insert.Key].By
			return by.Node != nil && by.Kind.Drops() && by.File == t.File && by.Span.Start > t.Span.Start
		})
		if !explained && len(b.candidates(t)) > 0 {
			f := finding.At(t.Statement, t.Node, finding.AmbiguousTerminate,
				"only the server that gave out this ID knows which of the earlier INSERT INTO queries it means")
			f.Fix = "delete that INSERT INTO from its file, and this statement with it"
			b.History.Findings = append(b.History.Findings, f)
		}
	}
}
