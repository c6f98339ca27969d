package diff

import (
	"slices"
	"strings"

	"github.com/ksqldiff/ksqldiff/catalog"
	"github.com/ksqldiff/ksqldiff/internal/ast"
	"github.com/ksqldiff/ksqldiff/internal/ksqldb/naming"
	"github.com/ksqldiff/ksqldiff/internal/ksqldb/property"
	"github.com/ksqldiff/ksqldiff/internal/ksqldb/release"
	"github.com/ksqldiff/ksqldiff/syntax"
)

// reconciler undoes what a server does to a statement before it stores it. It changes
// the stored tree only where the desired one is silent and the server could have
// added what is there, so whatever still differs afterwards is a real change.
type reconciler struct {
	text     string // the stored text, whose spelling sometimes says more than its tree
	settings catalog.Settings
	types    *catalog.Catalog
	// allTypes says that a custom type which types lacks does not exist.
	allTypes bool
	live     bool // the version is a running server's
	// resolvable says that a catalog will settle qualifiers and generated names.
	resolvable bool

	reporting bool
	reasons   []string // why the match is inexact

	query     *ast.Node // the stored one
	reprinted bool      // the server prints this sort of statement anew
	// fromRecentServer says that the text has CLEANUP_POLICY, which only a server
	// writes, from 7.4.
	fromRecentServer bool

	columns   []mention       // see mentioned
	free      naming.Counters // the lowest numbers that generated names can still have
	expansion map[string]*ast.Node
}

func (e *reconciler) inexact(reason string) {
	if e.reporting && !slices.Contains(e.reasons, reason) {
		e.reasons = append(e.reasons, reason)
	}
}

// mayBeBefore reports whether a server older than major.minor may have stored the
// text. A live server may have been upgraded since.
func (e *reconciler) mayBeBefore(rule release.Rule) bool {
	return !e.fromRecentServer && (e.live || e.settings.Version == (syntax.Version{}) || !rule.In(e.settings.Version))
}

func (e *reconciler) reconcile(stored, desired *ast.Node) {
	e.query, e.reprinted = stored.Child(ast.Query), stored.Kind.CreatesSource()
	e.fromRecentServer = stored.Property(property.Cleanup) != nil
	if stored.Kind.CreatesSource() && desired.Kind.CreatesSource() {
		e.spelling(stored, desired)
		e.properties(stored, desired)
	}
	if stored.Kind != ast.CreateConnector {
		e.children(stored, desired)
	}
}

// properties removes the injected properties, and the inferred columns.
func (e *reconciler) properties(stored, desired *ast.Node) {
	var keyInferred, valueInferred bool
	if e.query == nil && desired.Child(ast.Query) == nil {
		keyInferred, valueInferred = e.inferred(stored, desired, property.Key), e.inferred(stored, desired, property.Value)
	}
	// Both lists are sorted.
	written := desired.Child(ast.Properties)
	if written != nil {
		written = written.First
	}
	stored.RemoveProperties(func(key, value string) bool {
		for written != nil && written.Text() < key {
			written = written.Next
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
		case property.KeyFormat, property.ValueFormat:
			return e.query == nil && value == e.settings.DefaultFormat(key == property.KeyFormat)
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

func (e *reconciler) isDefaultTopic(topic, name string) bool {
	if prefix, named := strings.CutSuffix(topic, name); !named || prefix == e.settings.TopicPrefix {
		return named
	}
	_, cloud := naming.CloudPrefix(topic, name)
	return cloud && e.settings.TopicPrefix == ""
}

// inferred removes one side's columns if Schema Registry supplied them.
func (e *reconciler) inferred(stored, desired *ast.Node, side *property.Side) bool {
	if !property.UsesRegistry(stored.PropertyText(side.Format)) || desired.Declares(side) || !stored.Declares(side) {
		return false
	}
	stored.RemoveColumns(side)
	restoreOrder(stored.Child(ast.Columns), desired.Child(ast.Columns))
	e.inexact("its columns were inferred from Schema Registry")
	return true
}

// restoreOrder undoes what inference does to the declared columns, which is to
// put headers first. Within each kind the order stays as it was stored.
func restoreOrder(stored, desired *ast.Node) {
	isHeader := func(column *ast.Node) bool { return column.Op == ast.Header || column.Op == ast.Headers }
	if stored == nil || !isHeader(stored.First) {
		return
	}
	byKind := map[bool][]*ast.Node{}
	for column := range stored.Children() {
		byKind[isHeader(column)] = append(byKind[isHeader(column)], column)
	}
	var ordered []*ast.Node
	for column := range desired.Children() {
		if queue := byKind[isHeader(column)]; len(queue) > 0 {
			ordered, byKind[isHeader(column)] = append(ordered, queue[0]), queue[1:]
		}
	}
	stored.SetChildren(slices.Concat(ordered, byKind[true], byKind[false])...)
}

// children reconciles two lists element by element. Where one list is longer it
// passes over elements that do not correspond, so that an insertion shows as such.
func (e *reconciler) children(stored, desired *ast.Node) {
	surplus, counted := 0, false
	for s, d := stored.First, desired.First; s != nil && d != nil; {
		if e.reporting && !corresponds(s, d) {
			if !counted {
				surplus, counted = stored.Len()-desired.Len(), true
			}
			if surplus > 0 {
				s, surplus = s.Next, surplus-1
				continue
			} else if surplus < 0 {
				d, surplus = d.Next, surplus+1
				continue
			}
		}
		if s.First != nil || s.Kind != d.Kind {
			e.node(s, d)
		}
		s, d = s.Next, d.Next
	}
}

func corresponds(a, b *ast.Node) bool {
	if a.Kind == ast.Item && b.Kind == ast.Item {
		a, b = a.First, b.First
	}
	return a.Kind == b.Kind && a.Text() == b.Text()
}

func (e *reconciler) node(stored, desired *ast.Node) {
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
	if e.children(stored, desired); stored.Kind == ast.Item && desired.Text() == "" && stored.Text() != "" {
		e.alias(stored)
	}
}

// customType puts back the name of a type that the server wrote out.
func (e *reconciler) customType(stored, desired *ast.Node) {
	if e.allTypes || e.types.Type(desired.Text()) != nil || stored.Kind < ast.PrimitiveType || stored.Kind > ast.StructType {
		return
	}
	if e.expansion == nil {
		e.expansion = map[string]*ast.Node{}
	}
	if earlier, seen := e.expansion[desired.Text()]; !seen {
		written := *stored
		e.expansion[desired.Text()] = &written
	} else if !earlier.Equal(stored) {
		return
	}
	replace(stored, desired)
	e.inexact("only a catalog can confirm a custom type")
}

// replace makes stored a copy of desired, in its own place.
func replace(stored, desired *ast.Node) {
	next, span := stored.Next, stored.Span
	*stored = *desired.Clone()
	stored.Walk(func(n *ast.Node) bool {
		n.Span = span
		return true
	})
	stored.Next = next
}
