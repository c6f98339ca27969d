package upgrade

import (
	"slices"

	"github.com/ksqldiff/ksqldiff/identity"
	"github.com/ksqldiff/ksqldiff/internal/ast"
	"github.com/ksqldiff/ksqldiff/internal/ksqldb/engine"
	"github.com/ksqldiff/ksqldiff/internal/ksqldb/property"
)

// columnLists is the two lists of columns under comparison.
type columnLists struct {
	before, after []engine.Column
	// certain says that the lists are whole and their keys known. Otherwise they
	// are select lists, in which any item may be a key or, if a star, many columns.
	certain bool
}

func (c *comparison) columnLists() columnLists {
	before, after := c.old, c.updated
	if before.Plan != nil && after.Plan != nil && (!before.Plan.Exact || !after.Plan.Exact) {
		return columnLists{before.Plan.Items, after.Plan.Items, false}
	}
	certain := before.Plan == nil && after.Plan == nil || !before.Source.Partial && !after.Source.Partial
	return columnLists{before.Source.Columns, after.Source.Columns, certain}
}

// columnName tells a name that the server will choose from one that is written.
type columnName struct {
	name        string
	unconfirmed bool
}

func nameOf(column engine.Column) columnName { return columnName{column.Name, column.Unconfirmed} }

func (c *comparison) columns() {
	lists := c.columnLists()
	if c.old.Plan == nil && c.updated.Plan == nil {
		for _, side := range property.Sides {
			if c.old.Source.Partial && !c.old.Statement.Declares(side) && c.updated.Statement.Declares(side) {
				c.refuse(false, "the old columns come from Schema Registry, so it is not known whether the new ones keep them")
			}
		}
	}
	shared := 0
	for common := min(len(lists.before), len(lists.after)); shared < common; shared++ {
		if nameOf(lists.before[shared]) != nameOf(lists.after[shared]) {
			break
		}
		c.column(&lists.before[shared], &lists.after[shared])
	}
	if shared < max(len(lists.before), len(lists.after)) {
		c.rearranged(columnLists{lists.before[shared:], lists.after[shared:], lists.certain})
		c.keyCount(lists)
	}
}

// rearranged lists the columns that came, went or moved. The server takes only
// one such change in place: a column after the last of its kind.
func (c *comparison) rearranged(lists columnLists) {
	before, after := lists.before, lists.after
	alignment := identity.Align(before, after, nameOf)
	added, successors := renameCandidates(alignment, len(after))
	sure := lists.certain || !slices.ContainsFunc(before, isUnconfirmed) && !slices.ContainsFunc(after, isUnconfirmed)
	// Unless a star is expanded, more or fewer items are more or fewer columns.
	starsKept := !slices.ContainsFunc(alignment.Removed, func(i int) bool { return before[i].IsStar() }) &&
		!slices.ContainsFunc(alignment.Added, func(j int) bool { return after[j].IsStar() })
	c.differs = c.differs || lists.certain || starsKept && len(before) != len(after)
	for n, i := range alignment.Removed {
		const fewEnoughToSearch = 16
		if !c.differs && starsKept && len(alignment.Added) <= fewEnoughToSearch {
			c.differs = !slices.ContainsFunc(alignment.Added, func(j int) bool {
				return mayBeSame(before[i].Value, after[j].Value)
			})
		}
		old, j := &before[i], successors[n]
		if j >= len(after) || !added[j] || old.Kind != after[j].Kind ||
			!old.Type.Equal(after[j].Type) || !old.Value.Equal(after[j].Value) {
			c.Reshaped = true
			c.changeColumn(Changed, old, nil)
			c.refuse(sure, label(old)+" is removed; a column can only be added in place")
			continue
		}
		added[j] = false
		c.changeColumn(Renamed, old, &after[j])
		if old.Name == after[j].Name {
			c.refuse(false, "only a catalog can tell whether the server generates the name "+label(old))
		} else {
			c.Reshaped = true
			c.refuse(sure, label(old)+" is renamed to "+label(&after[j])+"; a column can only be added in place")
		}
	}
	for _, j := range alignment.Added {
		if added[j] {
			c.Appended, c.Reshaped = true, c.Reshaped || after[j].Kind == engine.KeyColumn
			c.changeColumn(Changed, nil, &after[j])
			if after[j].Guessed {
				c.assume("Schema Registry has a column " + label(&after[j]) + " by now, after the old ones")
			}
		}
	}
	for _, pair := range alignment.Moved {
		c.changeColumn(Moved, &before[pair.Old], &after[pair.New])
	}
	for _, pair := range append(alignment.Kept, alignment.Moved...) {
		c.column(&before[pair.Old], &after[pair.New])
	}
	if len(alignment.Removed) == 0 {
		c.positions(lists, added, len(alignment.Moved) == 0)
	}
}

// renameCandidates marks the added indexes of a new list of count elements. For each
// removed one in turn, it returns the index that it would have there if it had stayed.
func renameCandidates[K comparable](alignment identity.Alignment[K], count int) (added []bool, successors []int) {
	added = make([]bool, count)
	for _, j := range alignment.Added {
		added[j] = true
	}
	kept, shift := alignment.Kept, 0
	for _, i := range alignment.Removed {
		for ; len(kept) > 0 && kept[0].Old < i; kept = kept[1:] {
			shift = kept[0].New - kept[0].Old
		}
		successors = append(successors, i+shift)
	}
	return added, successors
}

func isUnconfirmed(column engine.Column) bool { return column.Unconfirmed }

// positions checks that each old column keeps its place among those of its kind.
func (c *comparison) positions(lists columnLists, added []bool, orderKept bool) {
	kindOf := func(column engine.Column) engine.ColumnKind {
		if !lists.certain {
			return engine.ValueColumn
		}
		return column.Kind
	}
	var next [engine.HeaderColumn + 1]int // by kind, where to look in the new list
	for i := range lists.before {
		old, kind := &lists.before[i], kindOf(lists.before[i])
		j := next[kind]
		for j < len(lists.after) && kindOf(lists.after[j]) != kind {
			j++
		}
		next[kind] = j + 1
		if j == len(lists.after) {
			return // it changed kind, which is noted already
		}
		switch now := &lists.after[j]; {
		case now.Name == old.Name:
			continue
		case added[j]:
			c.refuse(lists.certain, label(now)+" is inserted before "+label(old))
			if orderKept && now.Kind == engine.ValueColumn && now.Node != nil && now.Node.Kind != ast.Star &&
				(c.updated.Plan == nil || !c.updated.Plan.Grouped) {
				c.misplaced = "; append it and this is in place"
			}
		default:
			c.refuse(lists.certain, label(now)+" moves before "+label(old)+"; columns must keep their order")
		}
		c.Reshaped = true
		return
	}
}

// keyCount checks the one way in which appending a key changes the key's format.
func (c *comparison) keyCount(lists columnLists) {
	format := c.updated.Source.Layout.Key.Name
	if lists.certain && wrapsSeveralKeys(format) && hasSingleKey(lists.before) != hasSingleKey(lists.after) {
		c.refuse(true, format+" writes a single key column differently from several or none")
	}
}

// wrapsSeveralKeys reports whether a format writes a single key bare, and
// several as a record.
func wrapsSeveralKeys(format string) bool {
	f := property.FormatNamed(format)
	return f.Wraps && f.Unwraps
}

func hasSingleKey(columns []engine.Column) bool {
	count := 0
	for _, column := range columns {
		if column.Kind == engine.KeyColumn {
			count++
		}
	}
	return count == 1
}
