package plan

import (
	"fmt"
	"slices"
	"strings"
	"unicode"

	"github.com/ksqldiff/ksqldiff/cluster"
	"github.com/ksqldiff/ksqldiff/diff"
	"github.com/ksqldiff/ksqldiff/format"
	"github.com/ksqldiff/ksqldiff/identity"
	"github.com/ksqldiff/ksqldiff/internal/ast"
	"github.com/ksqldiff/ksqldiff/internal/ksqldb/property"
	"github.com/ksqldiff/ksqldiff/script"
	"github.com/ksqldiff/ksqldiff/syntax"
)

// Dump returns a script that rebuilds a server, in dependency order and without
// secrets. The notices say what it cannot restore exactly, and the script starts
// with them as comments. Of the options it takes [WithVersion].
func Dump(state *cluster.State, opts ...Option) (string, []Notice, error) {
	current := script.FromState(state.Canonical())
	d := dumper{planner: newPlanner(current, opts), current: current}
	if err := d.collect(); err != nil {
		return "", nil, err
	}
	report, err := d.compare()
	if err == nil && d.repair(report) {
		report, err = d.compare()
	}
	if err != nil {
		return "", nil, err
	}
	d.reportLosses(report)
	d.notices = slices.Compact(d.notices)

	var parts []string
	if header := comments(d.notices); header != "" {
		parts = append(parts, header)
	}
	for _, e := range d.entries {
		text, err := format.String(underSettings(sqlOf(e.statement, d.version), e.Settings), syntax.WithVersion(d.version))
		if err != nil {
			return "", nil, fmt.Errorf("cannot write %s: %w", e.Key, err)
		}
		parts = append(parts, text)
	}
	return strings.Join(parts, "\n"), d.notices, nil
}

type dumper struct {
	*planner
	current *script.Script
	entries []entry
}

// entry is an object of the server, and the statement that makes it again.
type entry struct {
	*script.Definition
	statement *ast.Node
}

func (d *dumper) collect() error {
	order, err := d.graph.CreateAll()
	if err != nil {
		return err
	}
	sources := make(map[string]cluster.Source, len(d.state.Sources))
	for _, source := range d.state.Sources {
		sources[source.Name] = source
	}
	for _, step := range order.Steps {
		e := entry{step.Definition, step.Definition.Statement}
		if e.Key.Kind.IsSource() {
			source := sources[e.Key.Name]
			// By name only: a user's own stream over the log's topic belongs in the dump.
			if source.Name == "KSQL_PROCESSING_LOG" {
				d.notice(Omitted, e.Key, "a server creates its processing log itself")
				continue
			}
			e.statement = d.sourceStatement(e.Definition, source)
		} else if e.Rebuilt {
			e.statement = d.typeStatement(e.Definition)
		}
		d.entries = append(d.entries, e)
	}
	return nil
}

func (d *dumper) sourceStatement(definition *script.Definition, source cluster.Source) *ast.Node {
	statement := definition.Statement.Clone()
	if stored, ok := source.Definition(); ok {
		if restored, err := restore(stored, d.version); err == nil {
			statement = restored
		} else {
			statement.RemoveProperties(func(key, _ string) bool { return key == property.Cleanup })
			d.notice(Inexact, definition.Key, "a server will refuse its statement: %v", err)
		}
	}
	// The topic may have been resized since, and an empty server has no topic to
	// take the number of partitions from.
	if source.Partitions > 0 {
		statement.SetNumber(property.Partitions, int64(source.Partitions))
	}
	if source.Replicas > 0 && statement.Property(property.Replicas) != nil {
		statement.SetNumber(property.Replicas, int64(source.Replicas))
	}
	return statement
}

// typeStatement stands in for a type's text, which no server keeps. Streams and
// tables hold their own copy of a type, so what is filled in does not reach them.
func (d *dumper) typeStatement(definition *script.Definition) *ast.Node {
	statement := definition.Statement.Clone()
	statement.Walk(func(n *ast.Node) bool {
		if n.Kind == ast.CustomType && n.Text() == "DECIMAL" {
			n.Kind = ast.DecimalType
			n.SetText("")
			n.SetChildren(ast.NewNode(ast.Integer, "38"), ast.NewNode(ast.Integer, "9"))
			d.notice(Inexact, definition.Key, "the server does not reveal a DECIMAL's precision and scale; correct the DECIMAL(38, 9) that stands in")
		} else if n.Kind == ast.MapType {
			d.notice(Inexact, definition.Key, "the server does not reveal a MAP's key type, so STRING stands in")
		}
		return true
	})
	return statement
}

// compare sets the statements against the server that they came from.
func (d *dumper) compare() (*diff.Report, error) {
	var text strings.Builder
	for _, e := range d.entries {
		text.WriteString(sqlOf(e.statement, d.version) + "\n")
	}
	dumped, err := script.Parse(text.String(), syntax.WithVersion(d.version), syntax.WithFilename("dump"))
	if err != nil {
		return nil, err
	}
	return diff.CompareScripts(d.current, dumped, diff.WithVersion(d.version))
}

func (d *dumper) reportLosses(report *diff.Report) {
	for _, o := range report.Objects {
		switch {
		case o.Old == nil || o.New == nil:
		case o.Verdict != diff.Same:
			d.notice(Inexact, o.ID, "its statement does not give what the server has: %s", o.Reason)
		case len(o.Inexact) > 0 && o.ID.Kind != identity.Type: // typeStatement has said more
			d.notice(Inexact, o.ID, "check it against its original, since %s", strings.Join(o.Inexact, ", and "))
		}
	}
	withheld := map[string][]string{}
	for _, query := range d.state.Queries {
		withheld[query.ID] = query.Withheld
	}
	for _, o := range d.objects {
		ids := o.node.QueryIDs
		switch {
		case o.ID.Kind == identity.Connector:
			d.notice(Omitted, o.ID, "a server does not reveal a connector's settings")
		case o.node.Definition == nil:
			d.notice(Omitted, o.ID, "its stored text is unreadable")
		case len(ids) == 0 && o.node.Definition.Query() != nil:
			d.notice(Inexact, o.ID, "its query is gone, and the script starts it again")
		case len(ids) > 1:
			d.notice(Duplicate, o.ID, "it runs as %s, and the script has it once", strings.Join(ids, " and "))
		}
		if len(ids) > 0 && len(withheld[ids[0]]) > 0 {
			d.notice(Omitted, o.ID, "its settings that may be secret: %s", strings.Join(withheld[ids[0]], ", "))
		}
	}
	if d.state.ConnectorsUnknown {
		d.notice(Omitted, identity.Key{}, "any connectors, which the server could not list")
	}
	d.reportHealth()
}

// comments writes a line for each notice. No name can end that line.
func comments(notices []Notice) string {
	var text strings.Builder
	for _, notice := range notices {
		text.WriteString("-- " + strings.Map(func(r rune) rune {
			if unicode.IsPrint(r) {
				return r
			}
			return unicode.ReplacementChar
		}, notice.String()) + "\n")
	}
	return text.String()
}
