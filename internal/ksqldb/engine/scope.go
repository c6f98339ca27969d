package engine

import (
	"cmp"
	"maps"
	"strings"

	"github.com/ksqldiff/ksqldiff/catalog"
	"github.com/ksqldiff/ksqldiff/identity"
	"github.com/ksqldiff/ksqldiff/internal/ast"
	"github.com/ksqldiff/ksqldiff/internal/finding"
	"github.com/ksqldiff/ksqldiff/internal/history"
	"github.com/ksqldiff/ksqldiff/internal/ksqldb/naming"
	"github.com/ksqldiff/ksqldiff/internal/ksqldb/release"
)

// scope finds the columns that a query mentions.
type scope struct {
	window *ast.Node // the query's WINDOW
	// growing is a source that may gain columns from Schema Registry, or nil.
	growing        *Source
	doubtfulSource bool

	// These are set only in a join of too many sources to scan.
	byAlias       map[string]*Input
	owners        map[string]owner // by column name
	oddlyNumbered map[string]bool  // of all the sources; see Source

	seen map[Read]bool // Reads, once it is too long to scan
}

// owner is a source that has a column of some name.
type owner struct {
	input     *Input
	ambiguous bool // another has one too
}

func (a *analysis) isJoin() bool { return len(a.Inputs) > 1 }

func (a *analysis) readFrom() {
	const fewSources = 8
	a.Inputs = a.arena.inputs.Take(a.Tree.Child(ast.From).Len())[:0]
	for n := range a.Tree.Relations() {
		input := Input{n.Text(), n.Alias(), a.world.Source(n.Text()), n}
		if input.Source == nil {
			a.missing(finding.UnknownSource, n, "source", a.world.sourceNames)
		} else if input.Source.growsWith != "" {
			a.growing = input.Source
		}
		a.Exact = a.Exact && input.Source != nil && !input.Source.Partial
		a.doubtfulSource = a.doubtfulSource || input.Source != nil && input.Source.doubtful
		a.Inputs = append(a.Inputs, input)
	}
	a.confused = a.doubtfulSource
	if len(a.Inputs) <= fewSources {
		return
	}
	a.byAlias, a.owners, a.oddlyNumbered = map[string]*Input{}, map[string]owner{}, map[string]bool{}
	for i := range a.Inputs {
		input := &a.Inputs[i]
		a.byAlias[input.Alias] = input
		if input.Source != nil {
			maps.Copy(a.oddlyNumbered, input.Source.oddlyNumbered)
		}
		for name := range input.Source.columnNames {
			_, taken := a.owners[name]
			a.owners[name] = owner{input, taken}
		}
	}
}

// ownerOf leaves out the sources that get the column only after the query, if one other has it.
func (a *analysis) ownerOf(column string) owner {
	found := a.presentOwnerOf(column)
	if !found.ambiguous || a.world.script == nil || a.world.script.History.Saw[a.Statement.Node] == nil {
		return found
	}
	var then owner
	for i, input := range a.Inputs {
		if cmp.Or(a.sourceAsSeen(input.Name), input.Source).Column(column) != nil {
			then = owner{&a.Inputs[i], then.input != nil}
		}
	}
	if then.input == nil || then.ambiguous {
		return found
	}
	a.Narrowed = true
	history.Put(&a.owned, column, then.input.Alias)
	return then
}

func (a *analysis) presentOwnerOf(column string) (found owner) {
	if a.owners != nil {
		return a.owners[column]
	}
	for i := range a.Inputs {
		if a.Inputs[i].Source.Column(column) != nil {
			found = owner{&a.Inputs[i], found.input != nil}
		}
	}
	return found
}

func (a *analysis) inputCalled(alias string) *Input {
	if a.byAlias != nil {
		return a.byAlias[alias]
	}
	for i := len(a.Inputs) - 1; i >= 0; i-- {
		if sameName(a.Inputs[i].Alias, alias) {
			return &a.Inputs[i]
		}
	}
	return nil
}

// qualifiedBy returns the source that a column or a star names.
func (a *analysis) qualifiedBy(alias string, at *ast.Node) *Input {
	input := a.inputCalled(alias)
	if input == nil {
		f := a.refuse(finding.UnknownColumn, at, "%s is not a source or alias of this query", quote(alias))
		for i := 0; i < len(a.Inputs) && f.File != nil; i++ {
			if other := a.Inputs[i]; other.Name == alias {
				f.Fix = "its alias hides it, so write " + quote(other.Alias)
			} else if other.Source.Column(alias) != nil {
				f.Fix = `a field of a column is read with "->"`
			}
		}
		a.confused = true
	}
	return input
}

// reference returns a column as it stands in the rewritten tree: qualified in a join,
// and bare otherwise.
func (a *analysis) reference(alias, name string) *ast.Node {
	if !a.isJoin() {
		return a.arena.node(ast.Column, name, nil)
	}
	return a.arena.node(ast.Column, name, a.arena.node(ast.Name, alias, nil))
}

func systemType(name string) *catalog.Type {
	switch {
	case name == "ROWPARTITION":
		return catalog.Integer
	case naming.IsPseudocolumn(name) || naming.IsWindowBound(name):
		return catalog.BigInt
	}
	return nil
}

// column resolves a column reference, qualifies it if need be, and notes it.
func (a *analysis) column(n *ast.Node) (t *catalog.Type) {
	name, input := n.Text(), &a.Inputs[0]
	if alias := n.Qualifier(); alias != "" {
		input = a.qualifiedBy(alias, n)
	} else if a.isJoin() {
		input = a.qualify(n)
	}
	var column *Column
	if input != nil {
		column = input.Source.Column(name)
	}
	switch {
	case column != nil:
		t = column.Type
		if column.Guessed {
			a.warn(finding.UnknownColumn, n, "%s has no column %s so far; it will if its schema has gained one",
				quote(input.Name), quote(name))
		}
	case systemType(name) != nil:
		t = systemType(name)
		a.checkWindowBound(n, input)
	case input != nil:
		a.unknownColumn(n, input)
	}
	if a.clause != ast.On { // what ON alone mentions is not among the columns that an aggregate keeps
		a.noteRead(Read{n.Qualifier(), name, n.Span == ast.Span{}})
	}
	return t
}

// qualify finds the source of a bare column in a join.
func (a *analysis) qualify(n *ast.Node) *Input {
	name := n.Text()
	found := a.ownerOf(name)
	switch {
	case found.ambiguous || found.input == nil && (naming.IsPseudocolumn(name) || naming.IsWindowBound(name)):
		a.refuse(finding.AmbiguousColumn, n, "more than one source has a column %s", quote(name)).
			Fix = "say whose it is, as in " + quote(a.Inputs[0].Alias) + "." + quote(name)
		a.confused = true
	case found.input != nil:
		n.SetOperand(a.arena.node(ast.Name, found.input.Alias, nil))
		return found.input
	case isSyntheticKeyName(name) && a.clause != ast.GroupBy:
		a.rowKey = n
	default:
		a.unknownColumn(n, nil)
	}
	return nil
}

func (a *analysis) columnNames(yield func(string) bool) {
	for _, input := range a.Inputs {
		for name := range input.Source.columnNames {
			if !yield(name) {
				return
			}
		}
	}
}

// knowsAll reports whether every column of a source is known. Before named keys, one was implied.
func (a *analysis) knowsAll(s *Source) bool {
	return s != nil && !s.Partial && !s.doubtful && release.NamedKeys.In(a.world.Version)
}

// unknownColumn reports a column that an input lacks or, if that is nil, that all of them
// do, where this is certain.
func (a *analysis) unknownColumn(n *ast.Node, input *Input) {
	name, source, message := n.Text(), a.growing, "no source has a column %s"
	switch {
	case input == nil && (!a.Exact || a.doubtfulSource), input != nil && !a.knowsAll(input.Source):
		return
	case input == nil:
	case a.clause == ast.Values:
		message = "a row cannot read a column, as %s would be"
	default:
		source, message = input.Source, quote(input.Name)+" has no column %s"
	}
	if source != nil && source.growsWith != "" && a.world.building && a.world.guessed == nil &&
		a.world.script.Lookup(identity.SourceSlot(source.growsWith)) != nil {
		a.wishes = append(a.wishes, wish{source.growsWith, name})
	}
	a.confused = true
	f := a.refuse(finding.UnknownColumn, n, message, quote(name))
	if f.File == nil {
		return
	}
	for item := range a.Tree.Child(ast.Select).Children() {
		if item.Kind == ast.Item && item.Text() == name && a.clause != ast.Select {
			f.Fix = "an alias of the select list cannot be used here, so repeat its expression"
		}
	}
	if input == nil {
		suggest(f, name, a.columnNames)
	} else {
		suggest(f, name, input.Source.columnNames)
	}
	if f.Fix == "" && strings.HasPrefix(f.File.Text[f.Span.Start:], `"`) {
		f.Fix = "double quotes make a name, and single quotes a string"
	}
}

func (a *analysis) checkWindowBound(n *ast.Node, input *Input) {
	if !naming.IsWindowBound(n.Text()) || input == nil || input.Source == nil || input.Source.doubtful {
		return
	}
	switch {
	case a.window != nil && a.Grouped && (a.clause != ast.Select || a.aggregate != nil):
		a.refuse(finding.BadWindow, n, "with a WINDOW, %s can stand only in the select list, outside aggregates", n.Text())
	case !input.Source.Windowed() && (a.window == nil || a.isJoin()):
		a.refuse(finding.UnknownColumn, n, "%s has no %s, since it is not windowed", quote(input.Name), n.Text())
		a.confused = true
	case a.aggregate != nil && a.aggregate.Operand() == n && !a.isJoin() && !a.isGroupingKey(n):
		a.refuse(finding.BadWindow, n, "%s cannot be an aggregate's argument", n.Text())
	}
}

func (a *analysis) noteRead(read Read) {
	if len(a.Reads) >= fastestToScan && a.seen == nil {
		a.seen = map[Read]bool{}
		for _, earlier := range a.Reads {
			a.seen[Read{Qualifier: earlier.Qualifier, Name: earlier.Name}] = true
		}
	}
	if a.seen != nil {
		if key := (Read{Qualifier: read.Qualifier, Name: read.Name}); !a.seen[key] {
			a.Reads, a.seen[key] = append(a.Reads, read), true
		}
		return
	}
	for i := range a.Reads {
		if earlier := &a.Reads[i]; sameName(earlier.Name, read.Name) && earlier.Qualifier == read.Qualifier {
			return
		}
	}
	a.Reads = append(a.Reads, read)
}
