package hazard

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/ksqldiff/ksqldiff/catalog"
	"github.com/ksqldiff/ksqldiff/internal/ksqldb/engine"
	"github.com/ksqldiff/ksqldiff/internal/ksqldb/property"
	"github.com/ksqldiff/ksqldiff/internal/ksqldb/registry"
	"github.com/ksqldiff/ksqldiff/internal/ksqldb/upgrade"
	"github.com/ksqldiff/ksqldiff/internal/route"
)

// isPositional reports whether a source's values have no names in them.
func isPositional(s *engine.Source) bool { return property.FormatNamed(s.Layout.Value.Name).Positional }

// schemas foresees what Schema Registry refuses, which no dry run shows.
func (a *assessor) schemas(o *route.Object, effects *upgrade.Outcome) {
	source := o.New.Source
	for _, side := range property.Sides {
		if !property.UsesRegistry(source.Layout.Side(side).Name) {
			continue
		}
		// A query registers at its CREATE, and a declared source at the first record written to it.
		writes := o.New.Plan != nil || a.After.HasInsert(source.Name)
		if !writes && (!o.Stands() && o.Former == nil || o.New.Statement.Infers(side)) {
			continue
		}
		subject, former := side.Subject(source.Topic.Name), a.formerOn(o)
		level, earlier := a.history(subject)
		asked := level != ""
		if former != nil && (!writes || !asked && (former.Plan != nil || earlier == nil)) {
			unchanged := former == o.Was && o.Stands() && !effects.Reformatted && !effects.Reshaped && !effects.Appended &&
				o.Verdict == upgrade.Same
			if unchanged {
				continue
			}
			earlier, asked = []*catalog.Schema{a.registered(former, o.New, side)}, false
		}
		assumed := ""
		if level == "" {
			level, assumed = cmp.Or(a.After.Compatibility, "BACKWARD"), ", which is assumed"
		}
		if reason, certain := registry.Refusal(level, earlier, a.registered(o.New, former, side)); reason != "" {
			a.add(o, SchemaMayBeRefused, describeRefusal(o.New, subject, level+assumed, reason, certain))
			a.all[len(a.all)-1].Certain = certain && asked && o.New.Plan != nil
		}
	}
}

func describeRefusal(d *engine.Definition, subject, level, reason string, certain bool) string {
	refuses, when := "may refuse", "the CREATE fails"
	if certain {
		refuses = "refuses"
	}
	if d.Plan == nil {
		when = "whatever ksqlDB writes there stalls at its first record"
	}
	return fmt.Sprintf("Schema Registry %s the new schema of %s at the level %s: %s. Then %s. "+
		"Name another KAFKA_TOPIC, change the subject's level, or delete the subject.", refuses, subject, level, reason, when)
}

// history returns no level if there is no registry, or it does not answer.
func (a *assessor) history(subject string) (level string, versions []*catalog.Schema) {
	if a.After.Schemas == nil {
		return "", nil
	}
	level, versions, err := a.After.Schemas.History(subject)
	if err != nil {
		return "", nil
	}
	return level, versions
}

// formerOn returns the definition that gave the topic of a source its schemas, or nil.
func (a *assessor) formerOn(o *route.Object) *engine.Definition {
	topic := o.New.Source.Topic.Name
	if o.Was != nil && o.Was.Source.Topic.Name == topic {
		return o.Was
	}
	if a.onTopic == nil {
		a.onTopic = map[string]*route.Object{}
		for _, other := range a.Objects {
			if other.Old != nil && other.Topic != "" && (a.onTopic[other.Topic] == nil || other.Old.Plan != nil) {
				a.onTopic[other.Topic] = other
			}
		}
	}
	if other := a.onTopic[topic]; other != nil {
		return other.Old
	}
	return nil
}

// registered returns the schema of one side of a source. A column of unknown type that
// the other definition computes alike has the same type in both, whichever that is.
func (a *assessor) registered(d, other *engine.Definition, side *property.Side) *catalog.Schema {
	s := d.Source
	format := s.Layout.Side(side)
	if format.SchemaID != "" && d.Statement.Property(side.SchemaID) != nil && d.Plan != nil && a.After.Schemas != nil {
		schema, _ := a.After.Schemas.Find("", int(property.Number(format.SchemaID)), format.SchemaName)
		return schema // what cannot be read is no evidence
	}
	fields := s.Fields(side)
	for i, field := range fields {
		if field.Type.Known() || other == nil {
			continue
		}
		own, twin := s.Column(field.Name), other.Source.Column(field.Name)
		if twin != nil && own.Value != nil && own.Value.Equal(twin.Value) {
			fields[i].Type = catalog.String
			if twin.Type.Known() {
				fields[i].Type = twin.Type
			}
		}
	}
	if s.Partial && side.IsKey && !slices.ContainsFunc(fields, func(f catalog.Field) bool { return f.Type.Known() }) {
		return nil
	}
	return registry.Registered(s.Name, side, registry.Record{
		Format: format.Name, SchemaName: format.SchemaName, Nullable: format.Nullable,
		Unwrapped: s.Layout.Wrap == "FALSE", Columns: fields,
	})
}
