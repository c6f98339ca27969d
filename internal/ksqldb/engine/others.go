package engine

import (
	"slices"

	"github.com/ksqldiff/ksqldiff/catalog"
	"github.com/ksqldiff/ksqldiff/identity"
	"github.com/ksqldiff/ksqldiff/internal/ast"
	"github.com/ksqldiff/ksqldiff/internal/definition"
	"github.com/ksqldiff/ksqldiff/internal/finding"
	"github.com/ksqldiff/ksqldiff/internal/ksqldb/setting"
	"github.com/ksqldiff/ksqldiff/internal/ksqldb/types"
	"github.com/ksqldiff/ksqldiff/script"
)

// Check judges a statement that defines nothing: a SET, an INSERT ... VALUES, a CREATE that
// is passed over, or an ALTER of a source that was defined elsewhere.
func (w *World) Check(statement ast.Statement) []finding.Finding {
	r := resolver{w, &Arena{}, &Definition{Definition: &script.Definition{Statement: statement}}}
	switch statement.Kind {
	case ast.Set, ast.Unset:
		r.checkSetting()
	case ast.InsertValues:
		r.checkRow()
	case ast.AlterStream, ast.AlterTable:
		r.checkAlter()
	case ast.CreateStream, ast.CreateTable: // IF NOT EXISTS on a taken name
		r.Key = identity.Key{Kind: identity.Stream, Name: statement.Text()}
		if statement.Kind == ast.CreateTable {
			r.Key.Kind = identity.Table
		}
		r.source()
	}
	return r.Findings
}

func (r resolver) checkSetting() {
	key, value := r.Statement.Assignment()
	if !setting.IsKnown(key.Text()) {
		r.warn(finding.UnknownSetting, key, "ksqlDB 8.0 has no such setting, and a server refuses one that it lacks").
			Fix = finding.Suggest(setting.Name(key.Text()), setting.Names(), ast.QuoteString)
		return
	}
	if value == nil {
		return
	}
	if expected := setting.Expected(key.Text(), value.Text(), r.world.Version); expected != "" {
		r.refuse(finding.BadSetting, value, "the value of %s is %s", ast.QuoteString(key.Text()), expected)
	} else if setting.FailsLater(key.Text(), value.Text()) {
		r.warn(finding.BadSetting, key, "a server takes this SET, but then refuses the statements that run under it")
	}
}

func (r resolver) checkAlter() {
	alter := r.Statement.Node
	outside := r.world
	if outside.script != nil && outside.script.History.Unread[alter.Text()] {
		outside = outside.base // the script's own definition, if any, comes after the ALTER
	}
	altered := outside.SourceDefinition(alter.Text())
	if altered == nil {
		f := r.refuse(finding.UnknownSource, alter, "no earlier statement defines the source %s", quote(alter.Text()))
		suggest(f, alter.Text(), outside.sourceNames)
		return
	}
	for column := range alter.Children() {
		r.resolveType(column.Type())
	}
	if altered.Definition == nil { // its stored text is unreadable
		return
	}
	alterer := definition.Alterer{Create: altered.Statement.Clone()}
	if err := alterer.Alter(alter); err != nil {
		r.refuse(finding.BadAlter, alter, "%v", err)
	}
}

func (r resolver) checkRow() {
	sink, statement := r.writable(), r.Statement.Node
	if sink == nil {
		return
	}
	if sink.Windowed() {
		r.refuse(finding.BadValues, statement, "%s is windowed, so no row can be inserted into it", quote(sink.Name))
		return
	}
	if seen := r.sourceAsSeen(sink.Name); seen != nil {
		sink = seen
	}
	columns, values := r.listedColumns(sink), statement.Child(ast.Values)
	if len(r.Findings) > 0 || sink.Partial && statement.Child(ast.Names) == nil {
		return
	}
	if len(columns) != values.Len() {
		r.refuse(finding.BadValues, values, "the number of values is %d, and that of the columns %d",
			values.Len(), len(columns))
		return
	}
	a := analysis{resolver: r, Query: &Query{Inputs: []Input{{Source: &Source{}}}, Exact: true, Tree: statement}}
	for value := range values.Clone().Children() {
		a.position = position{clause: ast.Values}
		if t := a.resolve(value); !fitsColumn(operand{value, t}, &columns[0]) {
			r.refuse(finding.BadValues, value, "this value does not fit %s, which is of type %.100s",
				quote(columns[0].Name), columns[0].Type)
		}
		columns = columns[1:]
	}
}

// InRowOrder returns the columns as a row with no list of them fills them.
func (s *Source) InRowOrder() []Column {
	place := [...]int{KeyColumn: 0, ValueColumn: 1, HeaderColumn: 1}
	return slices.SortedStableFunc(slices.Values(s.Columns), func(a, b Column) int { return place[a.Kind] - place[b.Kind] })
}

// listedColumns returns those that an INSERT ... VALUES fills, in its order.
func (r resolver) listedColumns(sink *Source) (columns []Column) {
	names := r.Statement.Child(ast.Names)
	if names == nil {
		columns = sink.InRowOrder()
	}
	for name := range names.Children() {
		switch column := sink.Column(name.Text()); {
		case column != nil:
			columns = append(columns, *column)
		case name.Text() == "ROWTIME":
			columns = append(columns, Column{Name: name.Text(), Type: catalog.BigInt})
		case sink.Partial || sink.growsWith != "":
			columns = append(columns, Column{Name: name.Text()})
		default:
			f := r.refuse(finding.UnknownColumn, name, "%s has no column %s", quote(sink.Name), quote(name.Text()))
			suggest(f, name.Text(), sink.columnNames)
		}
	}
	for _, column := range sink.Columns {
		if column.Kind == ValueColumn {
			continue
		}
		listed := names == nil || slices.ContainsFunc(columns, func(c Column) bool { return c.Name == column.Name })
		if column.Kind == HeaderColumn && listed {
			r.refuse(finding.BadValues, r.Statement.Node, "a row cannot fill the header column %s", quote(column.Name))
		} else if column.Kind == KeyColumn && !listed && sink.IsTable() && len(r.Findings) == 0 {
			r.refuse(finding.BadValues, r.Statement.Node, "a table's row needs its key, %s", quote(column.Name))
		}
	}
	return columns
}

func fitsColumn(value operand, column *Column) bool {
	if column.Name == "ROWTIME" && value.Kind == ast.Integer && value.Text()[0] == '-' {
		return false
	}
	return fitsValue(value, column.Type)
}

// fitsValue judges a literal by its value, and anything else by its type.
func fitsValue(value operand, t *catalog.Type) bool {
	switch {
	case !types.Assigns(value.t, t):
		return false
	case value.Kind == ast.String:
		return types.Spells(value.Text(), t)
	case value.Kind == ast.Integer || value.Kind == ast.Decimal:
		return types.Holds(t, value.Text(), false)
	}
	return true
}
