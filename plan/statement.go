package plan

import (
	"maps"
	"slices"
	"strings"

	"github.com/ksqldiff/ksqldiff/internal/ast"
	"github.com/ksqldiff/ksqldiff/internal/ksqldb/echo"
	"github.com/ksqldiff/ksqldiff/internal/ksqldb/property"
	"github.com/ksqldiff/ksqldiff/internal/secret"
	"github.com/ksqldiff/ksqldiff/normalize"
	"github.com/ksqldiff/ksqldiff/syntax"
)

// statement returns a copy of an object's definition, as it is to be sent.
func (p *planner) statement(o *object) *ast.Node {
	statement := o.New.Statement.Clone()
	if o.ID.Kind.IsSource() && statement.Property(property.Cleanup) != nil { // it was copied from a server
		restored, err := restore(sqlOf(statement, p.version), p.version)
		if err != nil {
			p.stopAt(o.New.Definition, ErrInvalid, "%s cannot be sent without its CLEANUP_POLICY: %v", o.ID, err)
			return statement
		}
		statement = restored
	}
	if o.keepsTopic && o.ID.Kind.IsSource() && o.New.Plan != nil {
		p.pin(o, statement)
	}
	if o.action != Create {
		statement.Flags |= ast.OrReplace
	}
	return statement
}

// restore returns the tree of a server's text, less what no server accepts.
func restore(stored string, version syntax.Version) (*ast.Node, error) {
	text, err := normalize.Restore(stored, echo.Options(version)...)
	if err != nil {
		return nil, err
	}
	tree, err := ast.Parse(text, echo.Options(version)...)
	if err != nil {
		return nil, err
	}
	return echo.Read(tree)
}

// pin writes the settings of the topic that a query keeps. Where they are omitted
// the server demands those of the topic that the query reads.
func (p *planner) pin(o *object, statement *ast.Node) {
	has, demanded := o.Old.Source.Topic, o.New.Requested
	var pinned []string
	set := func(key string, value int64, differs bool) {
		if differs && value > 0 && statement.Property(key) == nil {
			statement.SetNumber(key, value)
			pinned = append(pinned, statement.Property(key).String())
		}
	}
	set(property.Partitions, int64(has.Partitions), has.Partitions != demanded.Partitions)
	set(property.Replicas, int64(has.Replicas), has.Replicas < demanded.Replicas)
	if o.Old.Source.Property(property.Retention) != "" { // else the server does not look at it
		set(property.Retention, has.RetentionMS, has.RetentionMS != demanded.RetentionMS && (demanded.RetentionMS != 0 || has.RetentionMS != property.DefaultRetentionMS))
	}
	if pinned != nil {
		p.notice(Pinned, o.ID, "it is sent with %s to suit its topic %s; write that in the script too, as it is forgotten while the source does not exist",
			strings.Join(pinned, ", "), has.Name)
	}
}

func sqlOf(statement *ast.Node, version syntax.Version) string {
	return string(append(ast.Printer{Version: version}.Append(nil, statement), ';'))
}

// underSettings puts a statement between the SET and the UNSET of its settings,
// so that they reach no other statement of the request or file.
func underSettings(sql string, settings map[string]string) string {
	var before, after strings.Builder
	for _, key := range slices.Sorted(maps.Keys(settings)) {
		before.WriteString("SET " + ast.QuoteString(key) + "=" + ast.QuoteString(settings[key]) + ";\n")
		after.WriteString("\nUNSET " + ast.QuoteString(key) + ";")
	}
	return before.String() + sql + after.String()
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
