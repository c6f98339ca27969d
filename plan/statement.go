package plan

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"github.com/ksqldiff/ksqldiff/deps"
	"github.com/ksqldiff/ksqldiff/internal/ast"
	"github.com/ksqldiff/ksqldiff/internal/hazard"
	"github.com/ksqldiff/ksqldiff/internal/ksqldb/echo"
	"github.com/ksqldiff/ksqldiff/internal/ksqldb/engine"
	"github.com/ksqldiff/ksqldiff/internal/ksqldb/naming"
	"github.com/ksqldiff/ksqldiff/internal/ksqldb/property"
	"github.com/ksqldiff/ksqldiff/internal/ksqldb/release"
	"github.com/ksqldiff/ksqldiff/internal/ksqldb/setting"
	"github.com/ksqldiff/ksqldiff/internal/route"
	"github.com/ksqldiff/ksqldiff/internal/secret"
)

// statement returns an object's definition as it is to be sent, and the ALTER that
// completes it. Either may be nil.
func (p *planner) statement(o *route.Object) (statement, alter *ast.Node) {
	d := o.New
	statement = d.Statement.Clone()
	if d.Plan != nil && d.Plan.Narrowed {
		d.Plan.SpellOut(statement)
		ast.Canonicalize(statement)
	}
	if o.IsInsert() {
		pad(statement, d, p.routes.After)
		p.identify(o, statement)
	}
	if !o.Key.Kind.IsSource() {
		return statement, nil
	}
	if statement.Property(property.Cleanup) != nil { // it was copied from a server
		statement = echo.Restore(statement, p.routes.Before.Version)
	}
	if wrap := d.Source.Layout.Wrap; wrap != "" && statement.Property(property.WrapSingleValue) == nil && !d.Source.Partial {
		statement.SetProperty(property.WrapSingleValue, ast.Boolean, wrap) // the stored text would not show the SET
	}
	if p.keepsTopic(o) {
		p.pin(o, statement)
	}
	if earlier := p.earlierSizing(d); earlier != nil {
		for _, key := range [...]string{property.Partitions, property.Replicas, property.Retention} {
			if statement.Property(key) == nil && earlier.Property(key) != nil {
				statement.SetNumber(key, property.Number(earlier.PropertyText(key)))
			}
		}
	}
	statement = p.lossless(d, statement)
	if o.Action != deps.Create {
		statement.Flags |= ast.OrReplace
	}
	return splitAlter(o, statement)
}

// earlierSizing returns the superseded CREATE that would have made the topic of a declared
// source, if that topic is known to be missing, or nil.
func (p *planner) earlierSizing(d *engine.Definition) *ast.Node {
	topic := d.Source.Topic.Name
	if _, exists := p.routes.Before.Topic(topic); exists || d.Plan != nil || p.state != nil && p.state.Topics == nil {
		return nil
	}
	return p.desired.History.Sized[topic]
}

// lossless respells what the server's printer would blur, unless that changes a column.
func (p *planner) lossless(d *engine.Definition, statement *ast.Node) *ast.Node {
	respelled := *d.Definition
	respelled.Statement.Node = statement.Clone()
	if echo.Lossless(respelled.Statement.Node) {
		now := p.routes.After.Resolve(&respelled, nil)
		if len(now.Refusals()) > 0 || !sameColumns(now.Source, d.Source) {
			return statement
		}
	}
	return respelled.Statement.Node
}

func sameColumns(a, b *engine.Source) bool {
	return slices.EqualFunc(a.Columns, b.Columns, func(x, y engine.Column) bool {
		return x.Name == y.Name && (x.Type.Equal(y.Type) || !x.Type.Known() || !y.Type.Known())
	})
}

// splitAlter takes apart a source that infers its columns and is given more by ALTER.
func splitAlter(o *route.Object, statement *ast.Node) (create, alter *ast.Node) {
	alter = statement.Alteration()
	if alter == nil {
		return statement, nil
	}
	statement.Remove(func(n *ast.Node) bool { return n.Kind == ast.AddedColumns })
	source := o.New.Source
	alter.Remove(func(column *ast.Node) bool {
		if o.Action == deps.Replace {
			return o.Old.Source.Column(column.Text()) != nil || source.Column(column.Text()).Node == nil
		}
		return source.Column(column.Text()).Node == nil && !source.Observed // its schema has it by now
	})
	switch {
	case alter.IsLeaf():
		return statement, nil
	case o.Action == deps.Replace && alter.Len() == len(o.Changes):
		return nil, alter
	}
	return statement, alter
}

// pad supplies the columns that a sink has gained since an INSERT INTO was written.
func pad(statement *ast.Node, insert *engine.Definition, w *engine.World) {
	sink, own := w.Source(statement.Text()), insert.Source
	if sink == nil || sink.Partial || !insert.Plan.Exact {
		return
	}
	values := sink.Fields(property.Value)
	for _, column := range values[min(own.Count(engine.ValueColumn), len(values)):] {
		if dataType, err := ast.ParseType(column.Type.String()); err == nil {
			statement.Clause(ast.Select).Append(echo.Padding(column.Name, dataType))
		}
	}
}

// identify gives an INSERT INTO an ID that any other plan from this state derives too, so
// that the server refuses a second copy. The ID of a join must never come twice, so that has none.
func (p *planner) identify(o *route.Object, statement *ast.Node) {
	if p.state != nil && o.Key.Query != "" && len(o.New.Inputs()) == 1 && release.QueryID.In(p.routes.Before.Version) {
		// With the IDs that it follows, it does not take over their offsets.
		parts := append([]string{o.Key.String()}, cmp.Or(o.Former, o).Node.QueryIDs...)
		statement.SetProperty(property.QueryID, ast.String, naming.DerivedID(parts...))
	}
}

// pin writes the settings of the topic that a query keeps. Where they are omitted
// the server demands those of the topic that the query reads.
func (p *planner) pin(o *route.Object, statement *ast.Node) {
	has, demanded := o.Old.Source.Topic.Known(), o.New.Requested.Topic
	var written []string
	set := func(key string, value int64, differs bool) {
		if differs && value > 0 && statement.Property(key) == nil && o.New.Plan != nil {
			statement.SetNumber(key, value)
			written = append(written, statement.Property(key).String())
		}
	}
	set(property.Partitions, int64(has.Partitions), has.Partitions != demanded.Partitions)
	set(property.Replicas, int64(has.Replicas), has.Replicas < demanded.Replicas)
	if o.New.ChecksRetention(p.routes.Before) {
		set(property.Retention, has.RetentionMS,
			has.RetentionMS != demanded.RetentionMS &&
				(demanded.RetentionMS != 0 || has.RetentionMS != property.DefaultRetentionMS))
	}
	if written != nil {
		p.notice(pinned, o.Key, "it is sent with %s to suit its topic %s; write that in the script too, "+
			"as it is forgotten while the source does not exist", strings.Join(written, ", "), has.Name)
	}
	if o.Resized {
		demanded.Partitions = int(property.Number(statement.PropertyText(property.Partitions)))
		demanded.Replicas, demanded.RetentionMS = int(property.Number(statement.PropertyText(property.Replicas))), 0
		if conflict := engine.TopicConflict(has, demanded); conflict != "" {
			p.stopAt(o, ErrNewTopic, "%s needs a new topic (new_topic): %s", o.Key, conflict)
		}
	}
}

// settings returns what SET is to have in force for an object's statement.
func (p *planner) settings(o *route.Object) map[string]string {
	if !o.Key.Kind.IsSource() && !o.IsInsert() {
		return nil
	}
	settings := maps.Clone(o.New.Settings)
	if value, long := settings[setting.OffsetGuard]; long {
		delete(settings, setting.OffsetGuard)
		settings[setting.OffsetReset] = value
	}
	if gap, _ := hazard.GapOf(p.routes, o); gap == hazard.Guarded && o.Action == deps.Replace {
		guarded := map[string]string{setting.OffsetGuard: setting.Earliest}
		maps.Copy(guarded, settings)
		delete(guarded, setting.OffsetReset)
		return guarded
	}
	return settings
}

func redacted(settings map[string]string) map[string]string {
	shown := maps.Clone(settings)
	for key, value := range shown {
		if secret.InSetting(key, value) {
			shown[key] = secret.Redacted
		}
	}
	return shown
}
