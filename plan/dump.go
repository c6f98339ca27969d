package plan

import (
	"fmt"
	"regexp"
	"strings"
	"unicode"

	"github.com/ksqldiff/ksqldiff/cluster"
	"github.com/ksqldiff/ksqldiff/format"
	"github.com/ksqldiff/ksqldiff/identity"
	"github.com/ksqldiff/ksqldiff/internal/ast"
	"github.com/ksqldiff/ksqldiff/internal/ksqldb/engine"
	"github.com/ksqldiff/ksqldiff/internal/ksqldb/setting"
	"github.com/ksqldiff/ksqldiff/internal/ksqldb/types"
	"github.com/ksqldiff/ksqldiff/internal/ksqldb/upgrade"
	"github.com/ksqldiff/ksqldiff/internal/route"
	"github.com/ksqldiff/ksqldiff/internal/secret"
	"github.com/ksqldiff/ksqldiff/script"
	"github.com/ksqldiff/ksqldiff/syntax"
)

// Dump returns a script that rebuilds a server, in dependency order and without
// secrets. The notices say what it cannot restore exactly, and the script starts
// with them as comments. Of the options it takes [WithVersion].
func Dump(state *cluster.State, opts ...Option) (string, []Notice, error) {
	files, notices, err := DumpFiles(state, opts...)
	if err != nil {
		return "", nil, err
	}
	var parts []string
	if header := comments(notices); header != "" {
		parts = append(parts, header)
	}
	for _, file := range files {
		parts = append(parts, file.Text)
	}
	return strings.Join(parts, "\n"), notices, nil
}

// DumpFiles is [Dump] with a file for each object, under a name such as streams/orders.sql.
// Connectors are among them if Kafka Connect has described them, with their secrets as variables.
func DumpFiles(state *cluster.State, opts ...Option) ([]script.File, []Notice, error) {
	current := script.FromState(state.Canonical())
	p, err := (&request{options: optionsOf(opts)}).newPlanner(current)
	if err != nil {
		return nil, nil, err
	}
	d := dumper{planner: p, names: map[string]bool{}}
	dumped, err := d.collect()
	if err != nil {
		return nil, nil, err
	}
	d.reportLosses(dumped)
	files := make([]script.File, len(dumped.Definitions))
	for i, definition := range dumped.Definitions {
		if files[i], err = d.write(definition); err != nil {
			return nil, nil, fmt.Errorf("cannot write %s: %w", definition.Key, err)
		}
	}
	return files, d.sortedNotices(), nil
}

type dumper struct {
	*planner
	// names holds those of the files and variables so far.
	names map[string]bool
}

func (d *dumper) collect() (*script.Script, error) {
	order, err := d.routes.Graph().CreateAll()
	if err != nil {
		return nil, err
	}
	var stored []*engine.Definition
	for _, step := range order.Steps {
		// A user's own stream over the log's topic belongs in the dump.
		if o := d.routes.Standing(step.Key); d.routes.IsProcessingLog(o) && strings.Contains(o.Key.Name, "PROCESSING_LOG") {
			d.notice(omitted, o.Key, "a server creates its processing log itself")
		} else {
			stored = append(stored, o.Old)
		}
	}
	dumped := restore(stored, d.routes.Before)
	for i, old := range stored {
		if old.Rebuilt && old.Key.Kind == identity.Type {
			d.completeType(dumped.Definitions[i])
		}
	}
	return dumped, nil
}

// completeType fills in what a server does not say of a type. Streams and tables hold
// their own copy of a type, so that does not reach them.
func (d *dumper) completeType(definition *script.Definition) {
	definition.Statement.Walk(func(n *ast.Node) bool {
		if n.Kind == ast.CustomType && n.Text() == types.Decimal {
			n.Become(ast.NewNode(ast.DecimalType, "", ast.NewNode(ast.Integer, "38"), ast.NewNode(ast.Integer, "9")))
			d.notice(inexact, definition.Key, "the server does not reveal a DECIMAL's precision and scale; "+
				"correct the DECIMAL(38, 9) that stands in")
		} else if n.Kind == ast.MapType {
			d.notice(inexact, definition.Key, "the server does not reveal a MAP's key type, so STRING stands in")
		}
		return true
	})
}

var notInNames = regexp.MustCompile(`[^a-z0-9_]+`)

// unique returns a name that is safe on any file system and as a variable, and is not yet taken.
func (d *dumper) unique(folder, wish string) string {
	const longest = 100
	stem := notInNames.ReplaceAllString(strings.ToLower(wish), "_")
	stem = folder + stem[:min(len(stem), longest)]
	name := stem
	for n := 2; d.names[name]; n++ {
		name = fmt.Sprintf("%s_%d", stem, n)
	}
	d.names[name] = true
	return name
}

func (d *dumper) write(definition *script.Definition) (script.File, error) {
	version, statement, prefix := d.routes.Before.Version, definition.Statement.Node, ""
	if statement.Kind == ast.CreateConnector {
		d.hideSecrets(definition)
	} else if escapeVariables(statement) {
		// While no variable has a value, a server substitutes nothing, and undoes no escape.
		prefix = "DEFINE escapes = 'on';\n"
	}
	text, err := format.String(prefix+setting.Around(statement.SQL(version), definition.Settings), syntax.WithVersion(version))
	return script.File{Name: d.unique(string(definition.Key.Kind)+"s/", definition.Key.Name) + ".sql", Text: text}, err
}

func (d *dumper) hideSecrets(connector *script.Definition) {
	for property := range connector.Statement.Child(ast.Properties).Children() {
		if secret.InConnector(property) {
			name := d.unique("", "secret_"+connector.Key.Name+"_"+property.Text())
			property.Operand().SetText("${" + name + "}")
			d.notice(omitted, connector.Key, "its '%s' may be secret; give it with --var %s=...", property.Text(), name)
		}
	}
}

// escapeVariables keeps text that looks like a ${variable} text, and reports whether there is any.
func escapeVariables(statement *ast.Node) (found bool) {
	statement.Walk(func(n *ast.Node) bool {
		if n.Kind == ast.String && strings.Contains(n.Text(), "${") {
			n.SetText(strings.ReplaceAll(n.Text(), "${", "$${"))
			found = true
		}
		return true
	})
	return found
}

// reportLosses sets the statements against the server that they came from.
func (d *dumper) reportLosses(dumped *script.Script) {
	routes, _ := route.Find(d.routes.Current, dumped, d.Options) // it defines nothing that is unreadable
	for _, o := range routes.Objects {
		ids := o.Node.QueryIDs
		switch {
		case !o.Stands():
			continue
		case o.Old == nil && o.Key.Kind == identity.Connector:
			d.notice(omitted, o.Key, "a server does not reveal a connector's settings; --connect reads them")
		case o.Old == nil:
			d.notice(omitted, o.Key, "its stored text is unreadable")
		case o.Verdict != upgrade.Same:
			d.notice(inexact, o.Key, "its statement does not give what the server has: %s", o.Reason)
		case len(ids) == 0 && o.Old.Plan != nil:
			d.notice(inexact, o.Key, "its query is gone, and the script starts it again")
		case len(ids) > 1:
			d.notice(duplicate, o.Key, "it runs as %s, and the script has it once", strings.Join(ids, " and "))
		case len(o.Inexact) > 0 && o.Key.Kind != identity.Type: // completeType has said more
			d.notice(inexact, o.Key, "check it against its original, since %s", strings.Join(o.Inexact, ", and "))
		}
		if len(ids) > 0 {
			if query := routes.Before.Query(ids[0]); query != nil && len(query.Withheld) > 0 {
				d.notice(omitted, o.Key, "its settings that may be secret: %s", strings.Join(query.Withheld, ", "))
			}
		}
	}
	if d.state.ConnectorsUnknown {
		d.notice(omitted, identity.Key{}, "any connectors, which the server could not list")
	}
	d.reportHealth()
}

// comments writes a line for each notice. No name can end that line.
func comments(notices []Notice) string {
	var text strings.Builder
	for _, notice := range notices {
		text.WriteString("-- " + strings.Map(func(r rune) rune {
			if unicode.IsPrint(r) {
				return r
			}
			return unicode.ReplacementChar
		}, notice.String()) + "\n")
	}
	return text.String()
}
