package engine

import (
	"fmt"
	"iter"
	"slices"
	"strings"

	"github.com/ksqldiff/ksqldiff/catalog"
	"github.com/ksqldiff/ksqldiff/identity"
	"github.com/ksqldiff/ksqldiff/internal/ast"
	"github.com/ksqldiff/ksqldiff/internal/finding"
	"github.com/ksqldiff/ksqldiff/internal/ksqldb/connect"
	"github.com/ksqldiff/ksqldiff/internal/ksqldb/release"
	"github.com/ksqldiff/ksqldiff/script"
)

// Definition is what a server would build from a statement. Treat it as read-only.
type Definition struct {
	*script.Definition

	// Source is set for a stream or table. For an INSERT INTO it holds just the
	// columns that the query yields.
	Source *Source
	// Type is set for a custom type.
	Type *catalog.Type
	// Plan is set where the statement has a query.
	Plan *Query
	// Requested is what the statement demands of its topic, if that exists. A query
	// that omits a setting demands that of its first source's topic.
	Requested Topic

	// Findings holds what a server would refuse, and what is probably a mistake.
	Findings []finding.Finding
	// Missing says that it uses a source or a type that the world lacks.
	Missing bool

	// volatile says that it rests on more than its text and its sources: on a custom
	// type, an existing topic or a registry.
	volatile bool
	reused   bool // copied from an earlier layer by World.twin
	wishes   []wish
}

// wish is a column that a query needs of an inferred source, which lacks it so far.
type wish struct{ source, column string }

// Inputs returns the sources that the definition's query reads, if it has one.
func (d *Definition) Inputs() []Input {
	if d.Plan == nil {
		return nil
	}
	return d.Plan.Inputs
}

// UsesItself reports whether the definition is on a cycle of its own.
func (d *Definition) UsesItself() bool {
	if d.Key.Kind == identity.Type {
		return slices.Contains(d.Statement.CustomTypes(), d.Key.Name)
	}
	return d.Key.Kind.IsSource() && slices.ContainsFunc(d.Inputs(), func(i Input) bool { return i.Name == d.Key.Name })
}

// Refusals returns the certain findings that hold whatever else exists.
func (d *Definition) Refusals() []finding.Finding {
	if len(d.Findings) == 0 {
		return nil
	}
	return slices.DeleteFunc(finding.Errors(d.Findings), func(f finding.Finding) bool {
		return f.Code == finding.UnknownSource || f.Code == finding.UnknownType || f.Code == finding.TopicConflict
	})
}

// Resolve works out a definition against the world, without adding it. arena may be nil.
func (w *World) Resolve(d *script.Definition, arena *Arena) *Definition {
	if arena == nil {
		arena = &Arena{}
	}
	resolved := w.analyze(d, arena)
	w.finish(resolved)
	return resolved
}

// ResolveOld is [World.Resolve] for what updated replaces. Its faults matter only beside
// those of updated, so if that has none, the checks that build nothing are spared.
func (w *World) ResolveOld(d *script.Definition, updated *Definition, arena *Arena) *Definition {
	arena.unchecked = len(updated.Findings) == 0
	defer func() { arena.unchecked = false }()
	return w.Resolve(d, arena)
}

// ResolveStored is [World.Resolve] for text that a server stored.
func (w *World) ResolveStored(d *script.Definition, arena *Arena) *Definition {
	stored := World{Environment: w.Environment, base: w, stored: true}
	stored.learnCloudPrefix(d.Statement.Node)
	return stored.Resolve(d, arena)
}

// resolver fills in one Definition.
type resolver struct {
	world *World
	arena *Arena
	*Definition
}

// analyze does all that needs only the definition's own sources, and so can run beside others.
func (w *World) analyze(d *script.Definition, arena *Arena) *Definition {
	r := resolver{w, arena, arena.definitions.New()}
	r.Definition.Definition = d
	switch d.Key.Kind {
	case identity.Connector:
		r.checkConnector()
	case identity.Type:
		r.Type = w.types[d.Key.Name]
		if r.Type == nil || w.described == nil { // else the server has described it
			r.Type = r.resolveType(d.Statement.Type())
		}
	default:
		r.source()
	}
	return r.Definition
}

func (r resolver) source() {
	r.Source = r.arena.sources.New()
	r.Source.Name, r.Source.Kind, r.Source.Observed = r.Statement.Text(), r.Key.Kind, r.world.stored
	r.Source.ReadOnly = r.Statement.IsReadOnly()
	r.readProperties()
	if query := r.Statement.Query(); query != nil {
		r.analyzeQuery(query)
	}
	if r.Key.Kind == identity.Insert {
		r.checkSink()
		return
	}
	r.completeLayout()
	if r.Plan == nil {
		r.declareColumns()
	}
	r.applyWrapping()
	if !r.arena.unchecked {
		r.checkRecords()
	}
}

// finish does what depends on the definitions before it, or on a server's description.
func (w *World) finish(d *Definition) {
	r := resolver{world: w, Definition: d}
	if d.Key.Kind.IsSource() {
		r.settleTopic()
	}
	if w.stored && d.Source != nil && release.NamedKeys.In(w.Version) {
		r.describe()
	}
}

func (r resolver) checkConnector() {
	statement := r.Statement.Node
	switch saysSource := statement.Flags&ast.SourceFlag != 0; {
	case statement.Property(connect.Class) == nil:
		r.warn(finding.MissingProperty, statement, "Kafka Connect needs the setting 'connector.class'")
	case connect.IsSource(statement) != saysSource:
		r.warn(finding.ConnectorKind, statement, "the class decides whether a connector is a source or a sink, "+
			"and this one's is not what the statement says")
	}
}

// maxFindings keeps a huge wrong statement from making a huge report.
const maxFindings = 20

// alwaysCertain lists the codes whose rules hold on servers that no recording vouches for.
var alwaysCertain = []finding.Code{
	finding.UnknownSource, finding.UnknownType, finding.UnknownColumn, finding.AmbiguousColumn, finding.KeyNotSelected,
	finding.WrongKind, finding.TopicConflict, finding.BadSchema, finding.BadAlter, finding.MissingProperty,
	finding.UnknownProperty, finding.BadProperty, finding.BadKey, finding.BadColumn, finding.MissingWithin,
}

// mayBeLifted lists the codes of what a later server may have learnt to take.
var mayBeLifted = []finding.Code{finding.BadArguments, finding.UnknownProperty, finding.Unsupported, finding.BadSetting}

// isAltered reports whether an ALTER added a part. That may be in another file, so the part
// has the place of the whole CREATE.
func (r resolver) isAltered(part *ast.Node) bool { return part != nil && part.Span == r.Statement.Span }

// refuse notes what a server would refuse. The result is for giving it a fix, and has no
// File if nothing was noted.
func (r resolver) refuse(code finding.Code, at *ast.Node, format string, args ...any) *finding.Finding {
	awaitsVariable := at.Kind == ast.String && strings.Contains(at.Text(), "${")
	if awaitsVariable || len(r.Findings) == maxFindings {
		return &finding.Finding{}
	}
	f := finding.At(r.Statement, at, code, fmt.Sprintf(format, args...))
	if slices.ContainsFunc(r.Findings, func(earlier finding.Finding) bool {
		return earlier.Code == code &&
			(earlier.Span == f.Span || code == finding.UnknownFunction && earlier.Message == f.Message)
	}) {
		return &finding.Finding{}
	}
	if at.Kind.IsType() && r.isAltered(at) {
		f.Message += " (in a column that an ALTER adds)"
	}
	switch version := r.world.Version; {
	case !release.NamedKeys.In(version):
		f.Warning = code != finding.UnknownSource && code != finding.UnknownType && code != finding.TopicConflict
	case !release.RecordedChecks.In(version):
		f.Warning = !slices.Contains(alwaysCertain, code)
	case release.Unseen.In(version):
		f.Warning = slices.Contains(mayBeLifted, code)
	}
	r.Findings = append(r.Findings, f)
	return &r.Findings[len(r.Findings)-1]
}

// warn notes what is probably a mistake, or would be refused if an unknown is as it seems.
func (r resolver) warn(code finding.Code, at *ast.Node, format string, args ...any) *finding.Finding {
	const mostWarnings = maxFindings / 2 // so that they cannot crowd out an error
	if len(r.Findings) >= mostWarnings {
		return &finding.Finding{}
	}
	f := r.refuse(code, at, format, args...)
	f.Warning = true
	return f
}

// missing notes a source or a type that nothing defines.
func (r resolver) missing(code finding.Code, at *ast.Node, what string, known iter.Seq[string]) {
	r.Missing = true
	key := identity.SourceSlot(at.Text())
	if code == finding.UnknownType {
		key.Kind = identity.Type
	}
	switch s := r.world.script; {
	case s != nil && (s.History.Unread[at.Text()] || s.Lookup(key) != nil):
		// It is broken or on a cycle, which is reported there.
	case s != nil && s.History.Removals[key].By.Node != nil:
		r.refuse(code, at, "the %s %s is dropped at %s", what, quote(at.Text()), s.History.Removals[key].By.Position())
	default:
		suggest(r.refuse(code, at, "the %s %s is not defined", what, quote(at.Text())), at.Text(), known)
	}
}

// suggest gives the nearest known name as the fix of a finding that was noted and has none.
func suggest(f *finding.Finding, name string, known iter.Seq[string]) {
	if f.File != nil && f.Fix == "" {
		f.Fix = finding.Suggest(name, known, quote)
	}
}

// quote writes a name for a message.
func quote(name string) string {
	const longest = 100
	if len(name) > longest {
		return fmt.Sprintf("%.*s...", longest, ast.QuoteName(name))
	}
	return ast.QuoteName(name)
}
