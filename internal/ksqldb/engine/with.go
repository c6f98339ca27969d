package engine

import (
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/ksqldiff/ksqldiff/identity"
	"github.com/ksqldiff/ksqldiff/internal/ast"
	"github.com/ksqldiff/ksqldiff/internal/finding"
	"github.com/ksqldiff/ksqldiff/internal/ksqldb/naming"
	"github.com/ksqldiff/ksqldiff/internal/ksqldb/property"
	"github.com/ksqldiff/ksqldiff/internal/ksqldb/release"
	"github.com/ksqldiff/ksqldiff/internal/ksqldb/setting"
	"github.com/ksqldiff/ksqldiff/internal/ksqldb/types"
	"github.com/ksqldiff/ksqldiff/internal/lazy"
	"github.com/ksqldiff/ksqldiff/script"
)

// olderServers is the fix for what only ksqlDB 5 takes.
const olderServers = "if the script is for ksqlDB 5, say so with --server-version"

// readProperties checks the WITH clause and takes it over, less what has no effect.
func (r resolver) readProperties() {
	written := r.Statement.Child(ast.Properties)
	if written == nil {
		return
	}
	s := r.Source
	fields, next := s.Layout.Fields(), 0
	for p := range written.Children() {
		key, value := p.Text(), p.Operand().Text()
		if !r.arena.unchecked {
			r.checkProperty(p)
		}
		for next < len(LayoutKeys) && LayoutKeys[next] < key { // both lists are sorted
			next++
		}
		switch {
		case next < len(LayoutKeys) && LayoutKeys[next] == key:
			*fields[next] = value
		case key == property.Partitions:
			r.Requested.Partitions = int(property.Number(value))
		case key == property.Replicas:
			r.Requested.Replicas = int(property.Number(strings.TrimSuffix(value, ".0")))
		case key == property.Retention:
			r.Requested.RetentionMS = property.Number(value)
		case key == property.SourceConnector || key == property.SourcedByConnector:
		case key != property.Cleanup || !r.checkCleanup(p):
			s.Other = append(s.Other, p)
		}
	}
	if s.Layout.Timestamp == "" {
		s.Layout.TimestampFormat = ""
	}
	r.readWindow()
}

func (r resolver) place() property.Place {
	switch {
	case r.Key.Kind == identity.Insert:
		return property.Insert
	case r.Statement.Query() != nil:
		return property.Derived
	}
	return property.Declared
}

func (r resolver) checkProperty(p *ast.Node) {
	key, value := p.Text(), p.Operand()
	spec, place := property.Lookup(key), r.place()
	switch {
	case spec.Type == 0:
		suggest(r.refuse(finding.UnknownProperty, p, "there is no property %s", quote(key)), key, place.Keys)
	case spec.Place&place == 0:
		r.refuse(finding.UnknownProperty, p, "this sort of statement does not take %s", key)
	case spec.Until != (release.Rule{}) && spec.Until.In(r.world.Version):
		if !r.world.stored {
			r.refuse(finding.UnknownProperty, p, "ksqlDB %s removed %s", spec.Until, key).Fix = olderServers
		}
	case spec.Type == property.Whole:
		r.checkWhole(p)
	case spec.Type == property.Boolean:
		if value.Kind != ast.Boolean {
			r.refuse(finding.BadProperty, value, "%s is true or false", key)
		}
	case value.Kind == ast.Null && spec.Type != property.FormatName:
	case value.Kind != ast.String:
		r.refuse(finding.BadProperty, value, "%s takes a string", key)
	default:
		r.checkText(p)
	}
}

func (r resolver) checkWhole(p *ast.Node) {
	key, value := p.Text(), p.Operand()
	number := property.Number(value.Text())
	switch {
	case key == property.Replicas && value.Kind.IsNumber(), value.Kind == ast.Null: // any number will do
	case value.Kind != ast.Integer || key != property.Retention && number > math.MaxInt32:
		r.refuse(finding.BadProperty, value, "%s takes a whole number", key)
	case key == property.Partitions && number < 1 && number != -1:
		r.refuse(finding.BadProperty, value, "PARTITIONS is at least 1")
	case key == property.Retention && number < -1:
		r.refuse(finding.BadProperty, value, "RETENTION_MS is -1, for no limit, or more")
	}
}

var queryIDText = lazy.Regexp(`^\w+$`)

func (r resolver) checkText(p *ast.Node) {
	key, value := p.Text(), p.Operand()
	text, bad := value.Text(), func(format string, args ...any) *finding.Finding {
		return r.refuse(finding.BadProperty, value, format, args...)
	}
	switch key {
	case property.Topic:
		if !property.IsTopicName(text) {
			bad(`a topic's name is made of letters, digits, ".", "_" and "-"`)
		}
	case property.KeyFormat, property.ValueFormat:
		if name := strings.ToUpper(text); property.FormatNamed(name).Name == "" {
			suggest(bad("there is no format %s", quote(name)), name, formatNames)
		}
	case property.BothFormats: // the canonical form keeps it only beside one of its halves
		r.refuse(finding.BadProperty, p, "FORMAT sets both formats, so it cannot stand beside KEY_FORMAT or VALUE_FORMAT")
	case property.AvroSchemaName: // likewise
		r.refuse(finding.BadProperty, p, "this is another name of VALUE_SCHEMA_FULL_NAME, which is given too")
	case property.KeyDelimiter, property.ValueDelimiter:
		if len([]rune(ast.Trim(text))) != 1 && text != "TAB" && text != "SPACE" || text == `"` {
			bad(`a delimiter is one character other than ", or TAB or SPACE`)
		}
	case property.KeyNullable, property.ValueNullable:
		if word := ast.Trim(text); word != "OPTIONAL" && word != "WRAPPER" {
			bad("%s is OPTIONAL or WRAPPER, in upper case", key)
		}
	case property.Timestamp, property.KeySchemaName, property.ValueSchemaName:
		if ast.Trim(text) == "" {
			bad("%s cannot be empty", key)
		}
	case property.TimestampFormat:
		if !types.IsTimePattern(text) {
			bad("this is no pattern of Java's DateTimeFormatter").Fix = "put letters that stand for themselves in quotes: ''T''"
		}
	case property.QueryID:
		if !queryIDText().MatchString(text) || naming.IsServersID(text) {
			bad(`a QUERY_ID is made of letters, digits and "_", and does not start as the server's own do`)
		}
	}
}

func formatNames(yield func(string) bool) {
	for i := 0; i < len(property.Formats) && yield(property.Formats[i].Name); {
		i++
	}
}

// checkCleanup reports whether CLEANUP_POLICY is what the server would write itself.
func (r resolver) checkCleanup(p *ast.Node) bool {
	value, isTable := p.Operand().Text(), r.Key.Kind == identity.Table
	own := strings.HasPrefix(value, "compact") == isTable && property.IsCleanupPolicy(value)
	switch {
	case r.world.stored:
	case own:
		r.warn(finding.StoredText, p, "a server writes CLEANUP_POLICY itself, and refuses to read it").
			Fix = "remove it; a plan sends the statement without it"
	default:
		r.refuse(finding.BadProperty, p, "CLEANUP_POLICY cannot be chosen: a server takes it from the kind of source")
	}
	return own
}

// readWindow takes that of a declared source, and gives its size one spelling.
func (r resolver) readWindow() {
	s := r.Source
	if s.Layout.WindowType == "" && s.Layout.WindowSize == "" || r.place() != property.Declared {
		return
	}
	for _, op := range [...]ast.Op{ast.Tumbling, ast.Hopping, ast.Session} {
		if op.String() == s.Layout.WindowType {
			s.Window.Type = op
		}
	}
	size, sized := r.Statement.Property(property.WindowSize), s.Window.Type == ast.Tumbling || s.Window.Type == ast.Hopping
	if ms, ok := ast.WindowSizeInMilliseconds(s.Layout.WindowSize); ok {
		s.Window.SizeMS, s.Layout.WindowSize = ms, strconv.FormatInt(ms, 10)+" "+ast.Milliseconds.String()
	}
	unit := strings.ToUpper(s.Layout.WindowSize[strings.IndexByte(s.Layout.WindowSize, ' ')+1:])
	tiny := slices.Contains([]string{"NANOSECOND", "MICROSECOND"}, strings.TrimSuffix(unit, "S"))
	switch at := r.Statement.Property(property.WindowType); {
	case at != nil && s.Window.Type == 0:
		r.refuse(finding.BadProperty, at.Operand(), "WINDOW_TYPE is TUMBLING, HOPPING or SESSION")
		s.doubtful = true
	case sized && size == nil:
		r.refuse(finding.MissingProperty, at, "a %s window needs WINDOW_SIZE", s.Window.Type)
	case size == nil:
	case !sized:
		r.refuse(finding.BadProperty, size, "WINDOW_SIZE goes only with a WINDOW_TYPE of TUMBLING or HOPPING")
	case s.Window.SizeMS <= 0 && !tiny:
		r.refuse(finding.BadProperty, size.Operand(), "WINDOW_SIZE is a number above 0 and a unit, as in '10 SECONDS'")
	}
}

// completeLayout writes out the defaults.
func (r resolver) completeLayout() {
	s := r.Source
	for _, side := range property.Sides {
		if format := s.Layout.Side(side); r.Plan != nil {
			r.inheritFormat(side, format)
		} else if format.Name == "" {
			format.Name = r.world.DefaultFormat(side)
		}
	}
	key := &s.Layout.Key
	if key.Name == property.Avro && key.SchemaName != "" && key.SchemaName == naming.AvroKey(s.Name) {
		key.SchemaName = ""
	}
	switch {
	case s.Layout.Topic != "":
	case r.Plan != nil:
		s.Layout.Topic = r.world.TopicPrefix + s.Name
	case r.Statement.Property(property.Topic) == nil && !r.hasMisspeltProperty():
		r.refuse(finding.MissingProperty, r.Statement.Node, "a CREATE without a query needs KAFKA_TOPIC")
	}
	if s.Layout.Value.Name == "" && r.Plan == nil && !r.hasMisspeltProperty() &&
		r.Statement.Property(property.BothFormats) == nil {
		f := r.refuse(finding.MissingProperty, r.Statement.Node, "a CREATE without a query needs VALUE_FORMAT")
		if !r.world.Complete {
			f.Warning, f.Message = true, f.Message+", unless the server has a default"
		}
	}
}

// hasMisspeltProperty keeps what is then missing from being reported as well.
func (r resolver) hasMisspeltProperty() bool {
	return slices.ContainsFunc(r.Findings, func(f finding.Finding) bool {
		return f.Code == finding.UnknownProperty && !f.Warning
	})
}

func (r resolver) inheritFormat(side *property.Side, format *Format) {
	var inherited Format
	if parent := r.Plan.Inputs[0].Source; parent != nil {
		inherited = *parent.Layout.Side(side)
	}
	keys := r.Plan.Tree.Child(ast.PartitionBy)
	switch {
	case format.Name != "":
	case side.IsKey && keys != nil && keys.Operand().Kind == ast.Null:
		format.Name = property.None
	case inherited.Name != property.None || keys == nil && !r.Plan.Grouped && len(r.Plan.Inputs) == 1:
		format.Name = inherited.Name
	case side.IsKey && release.RefusesUnfitKey.In(r.world.Version): // older servers differ in which they choose
		format.Name = property.Kafka
	}
	// A query inherits a delimiter only if it has DELIMITED in upper case. The canonical form
	// writes any other spelling in lower case.
	if format.Name == property.Delimited && format.Delimiter == "" {
		format.Delimiter = inherited.Delimiter
	} else if format.Name == "delimited" && inherited.Name != "" {
		format.Name = property.Delimited
	}
}

func wrapping(d *script.Definition) string { return setting.Wrapping(d.Statement.Node, d.Settings) }

// applyWrapping gives a source with a single value what SET says about wrapping it.
func (r resolver) applyWrapping() {
	wrap, s := wrapping(r.Definition.Definition), r.Source
	if wrap == "" {
		return
	}
	format := property.FormatNamed(s.Layout.Value.Name)
	supported := format.Name == "" || wrap == "TRUE" && format.Wraps || wrap == "FALSE" && format.Unwraps
	if supported && (s.Partial || s.Count(ValueColumn) == 1) {
		s.Layout.Wrap = wrap
	}
}
