package echo

import (
	"slices"
	"strings"

	"github.com/ksqldiff/ksqldiff/internal/ast"
	"github.com/ksqldiff/ksqldiff/internal/ksqldb/naming"
	"github.com/ksqldiff/ksqldiff/internal/ksqldb/property"
	"github.com/ksqldiff/ksqldiff/internal/ksqldb/release"
	"github.com/ksqldiff/ksqldiff/syntax"
)

// Reconciler undoes what a server does to a statement before it stores it. It changes
// the stored tree only where the desired one is silent and the server could have
// added what is there, so whatever still differs afterwards is a real change.
type Reconciler struct {
	// Text is the stored text, whose spelling sometimes says more than its tree.
	Text string
	// These are the server's settings. Live says that it is running under that version.
	Version                             syntax.Version
	TopicPrefix, KeyFormat, ValueFormat string
	Live                                bool

	// Resolvable says that a catalog will settle qualifiers and generated names,
	// ColumnsKnown that it will settle inferred columns, and Expands a custom type.
	Resolvable, ColumnsKnown bool
	Expands                  func(customType string) bool
	// SinkKnown says that an INSERT INTO has been checked against its sink, and NullIsAbsence
	// that a record there reads the same with a NULL at its end as without.
	SinkKnown, NullIsAbsence bool

	// Reporting asks for Inexact, and for lists to be aligned where their lengths differ.
	Reporting bool
	// Inexact lists why the stored text could hide a difference.
	Inexact []string

	query     *ast.Node // the stored one
	reprinted bool      // the server prints this sort of statement anew
	// fromRecentServer says that the text has CLEANUP_POLICY, which only a server
	// writes, from 7.4.
	fromRecentServer bool

	columns   []mention       // see mentioned
	free      naming.Counters // the lowest numbers that generated names can still have
	expansion map[string]*ast.Node
}

func (e *Reconciler) inexact(reason string) {
	if e.Reporting && !slices.Contains(e.Inexact, reason) {
		e.Inexact = append(e.Inexact, reason)
	}
}

// mayBeBefore reports whether a server older than major.minor may have stored the
// text. A live server may have been upgraded since.
func (e *Reconciler) mayBeBefore(rule release.Rule) bool {
	return !e.fromRecentServer && (e.Live || e.Version == (syntax.Version{}) || !rule.In(e.Version))
}

// Reconcile changes stored. Both statements must be canonical.
func (e *Reconciler) Reconcile(stored, desired *ast.Node) {
	e.query, e.reprinted = stored.Query(), stored.Kind.CreatesSource()
	e.fromRecentServer = stored.Property(property.Cleanup) != nil
	if stored.Kind.CreatesSource() && desired.Kind.CreatesSource() {
		e.spelling(stored, desired)
		e.properties(stored, desired)
	}
	if stored.Kind == ast.InsertInto && desired.Kind == ast.InsertInto && e.SinkKnown {
		e.padding(stored.Clause(ast.Select), desired.Clause(ast.Select))
	}
	if stored.Kind != ast.CreateConnector {
		e.children(stored, desired)
	}
}

// properties removes the injected properties, and the inferred columns.
func (e *Reconciler) properties(stored, desired *ast.Node) {
	var keyInferred, valueInferred bool
	if e.query == nil && desired.Query() == nil {
		keyInferred, valueInferred = e.inferred(stored, desired, property.Key), e.inferred(stored, desired, property.Value)
	}
	// Both lists are sorted.
	written := desired.Child(ast.Properties).FirstChild()
	stored.RemoveProperties(func(key, value string) bool {
		for written != nil && written.Text() < key {
			written = written.NextSibling()
		}
		if written != nil && written.Text() == key {
			return false
		}
		switch key {
		case property.Partitions, property.Replicas, property.Retention:
			return true
		case property.Cleanup:
			return property.IsCleanupPolicy(value)
		case property.Topic:
			return e.query != nil && e.isDefaultTopic(value, stored.Text())
		case property.KeyFormat:
			return e.query == nil && value == e.KeyFormat
		case property.ValueFormat:
			return e.query == nil && value == e.ValueFormat
		case property.KeySchemaID: // only old servers add the ID of what they inferred
			return keyInferred && e.mayBeBefore(release.NeverAddsID)
		case property.ValueSchemaID, property.SchemaID, property.AvroSchemaID:
			return valueInferred && e.mayBeBefore(release.NeverAddsID)
		case property.KeySchemaName:
			return desired.Property(property.KeySchemaID) != nil
		case property.ValueSchemaName:
			return desired.Property(property.ValueSchemaID) != nil
		}
		return false
	})
}

func (e *Reconciler) isDefaultTopic(topic, name string) bool {
	if prefix, named := strings.CutSuffix(topic, name); !named || prefix == e.TopicPrefix {
		return named
	}
	_, cloud := naming.CloudPrefix(topic, name)
	return cloud && e.TopicPrefix == ""
}

// inferred removes one side's columns if Schema Registry supplied them.
func (e *Reconciler) inferred(stored, desired *ast.Node, side *property.Side) bool {
	if !property.UsesRegistry(stored.PropertyText(side.Format)) || desired.Declares(side) || !stored.Declares(side) {
		return false
	}
	if !e.ColumnsKnown {
		if !side.IsKey {
			separateAdded(stored, desired.Child(ast.AddedColumns))
		}
		stored.RemoveColumns(side)
		restoreOrder(stored.Child(ast.Columns), desired.Child(ast.Columns))
		e.inexact("its columns were inferred from Schema Registry")
	}
	return true
}

// separateAdded keeps apart from the inferred columns those that the desired ALTERs add.
func separateAdded(stored, desired *ast.Node) {
	wanted := map[string]bool{}
	for column := range desired.Children() {
		wanted[column.Text()] = true
	}
	var added []*ast.Node
	for column := range stored.Child(ast.Columns).Children() {
		if wanted[column.Text()] {
			added = append(added, column.Clone())
		}
	}
	if added != nil && stored.Child(ast.AddedColumns) == nil {
		stored.Append(ast.NewNode(ast.AddedColumns, "", added...))
	}
}

// restoreOrder undoes what inference does to the declared columns, which is to
// put headers first. Within each kind the order stays as it was stored.
func restoreOrder(stored, desired *ast.Node) {
	if stored == nil || !stored.FirstChild().IsHeader() {
		return
	}
	byKind := map[bool][]*ast.Node{}
	for column := range stored.Children() {
		byKind[column.IsHeader()] = append(byKind[column.IsHeader()], column)
	}
	var ordered []*ast.Node
	for column := range desired.Children() {
		if queue := byKind[column.IsHeader()]; len(queue) > 0 {
			ordered, byKind[column.IsHeader()] = append(ordered, queue[0]), queue[1:]
		}
	}
	stored.SetChildren(slices.Concat(ordered, byKind[true], byKind[false])...)
}

// children reconciles two lists element by element. Where one list is longer it
// passes over elements that do not correspond, so that an insertion shows as such.
func (e *Reconciler) children(stored, desired *ast.Node) {
	surplus, counted := 0, false
	for s, d := stored.FirstChild(), desired.FirstChild(); s != nil && d != nil; {
		if e.Reporting && !corresponds(s, d) {
			if !counted {
				surplus, counted = stored.Len()-desired.Len(), true
			}
			if surplus > 0 {
				s, surplus = s.NextSibling(), surplus-1
				continue
			} else if surplus < 0 {
				d, surplus = d.NextSibling(), surplus+1
				continue
			}
		}
		if !s.IsLeaf() || s.Kind != d.Kind {
			e.node(s, d)
		}
		s, d = s.NextSibling(), d.NextSibling()
	}
}

func corresponds(a, b *ast.Node) bool {
	if a.Kind == ast.Item && b.Kind == ast.Item {
		a, b = a.Operand(), b.Operand()
	}
	return a.Kind == b.Kind && a.Text() == b.Text()
}

func (e *Reconciler) node(stored, desired *ast.Node) {
	if stored.Kind != desired.Kind {
		if desired.Kind == ast.CustomType {
			e.customType(stored, desired)
		} else if e.reprinted {
			e.number(stored, desired)
		}
		return
	}
	switch stored.Kind {
	case ast.Properties:
		return
	case ast.Column:
		e.qualifier(stored, desired)
		return
	case ast.Within:
		e.within(stored, desired)
	}
	e.children(stored, desired)
	if stored.Kind == ast.Item && desired.Text() == "" && stored.Text() != "" {
		e.alias(stored)
	}
}

// customType puts back the name of a type that the server wrote out.
func (e *Reconciler) customType(stored, desired *ast.Node) {
	if !stored.Kind.IsType() || e.Expands != nil && e.Expands(desired.Text()) {
		return
	}
	if e.expansion == nil {
		e.expansion = map[string]*ast.Node{}
	}
	if earlier, seen := e.expansion[desired.Text()]; !seen {
		e.expansion[desired.Text()] = stored.Clone()
	} else if !earlier.Equal(stored) {
		return
	}
	stored.Become(desired.Clone())
	e.inexact("only a catalog can confirm a custom type")
}
