package ksqltest

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"github.com/ksqldiff/ksqldiff/catalog"
	"github.com/ksqldiff/ksqldiff/internal/ast"
	"github.com/ksqldiff/ksqldiff/internal/ksqldb/naming"
	"github.com/ksqldiff/ksqldiff/internal/ksqldb/property"
	"github.com/ksqldiff/ksqldiff/internal/ksqldb/release"
)

// storedText adds to a CREATE what a server adds, and loses what its printer
// loses. The layout is not a server's.
func (w *world) storedText(s statement, r resolved, inferred bool) string {
	reprinted := inferred || r.Plan != nil || release.AlwaysReprints.In(w.Version)
	if r.Plan != nil {
		w.addTopicSettings(s.Node, r)
		rewriteQuery(s.Child(ast.Query), r.Plan)
	} else if formatOf(s.Node, property.Key) == "" {
		for _, side := range property.Sides {
			setText(s.Node, side.Format, r.Source.Property(side.Format))
		}
		reprinted = true
	}
	if release.Retention.In(w.Version) {
		setText(s.Node, property.Cleanup, cleanupPolicy(s.Node))
	}
	if !reprinted {
		return s.typed
	}
	return dropMarkedQuotes.Replace(w.print(s.Node))
}

// A server prints some names without the quotes that they need, which our printer
// never does. So such a name is marked, and loses its quotes with the marks.
const unquotedMark = "\uFDD0" // a noncharacter

var dropMarkedQuotes = strings.NewReplacer("`"+unquotedMark, "", unquotedMark+"`", "")

func unquote(root *ast.Node, chosen func(*ast.Node) bool) {
	root.Walk(func(n *ast.Node) bool {
		if (n.Kind == ast.Name || n.Kind == ast.Column || n.Kind == ast.Field) && !strings.HasPrefix(n.Text(), unquotedMark) && chosen(n) {
			n.SetText(unquotedMark + n.Text() + unquotedMark)
		}
		return true
	})
}

func (w *world) addTopicSettings(create *ast.Node, r resolved) {
	topic := r.Requested
	// The text shows what was asked for, even where a window's RETENTION won.
	if topic.RetentionMS = 0; release.Retention.In(w.Version) && create.Property(property.Retention) == nil {
		topic.RetentionMS = r.Plan.Inputs[0].Source.Topic.RetentionMS
	}
	setTopic(create, topic)
}

func rewriteQuery(query *ast.Node, plan *catalog.Query) {
	if query.Op == 0 {
		query.Op = ast.EmitChanges
	}
	inputs := slices.Clone(plan.Inputs)
	if relation := query.Child(ast.From).First; relation.First != nil {
		inputs[0].Alias = relation.First.Text() // the canonical form drops a lone source's
	}
	query.Child(ast.From).Walk(func(n *ast.Node) bool {
		if n.Kind == ast.Relation && n.First == nil {
			n.First = ast.NewNode(ast.Name, n.Text())
		}
		return true
	})
	named := slices.DeleteFunc(slices.Clone(plan.Items), func(c catalog.Column) bool { return c.Node.Kind != ast.Item })
	query.Walk(func(n *ast.Node) bool {
		switch n.Kind {
		case ast.Item:
			n.SetText(named[0].Name)
			named = named[1:]
		case ast.Column:
			qualify(n, inputs)
		case ast.Lambda:
			for parameter := n.First; parameter.Kind == ast.Name; parameter = parameter.Next {
				name := parameter.Text()
				unquote(n, func(use *ast.Node) bool { return use.First == nil && use.Text() == name })
			}
		case ast.FieldStar:
			unquote(n, func(*ast.Node) bool { return true })
			return false
		default:
			misprint(n)
		}
		return true
	})
}

// qualify leaves bare what no source has, such as a lambda's parameter.
func qualify(column *ast.Node, inputs []catalog.Input) {
	name := column.Text()
	for _, input := range inputs {
		bound := input.Source.Windowed && (name == "WINDOWSTART" || name == "WINDOWEND")
		if column.First == nil && (input.Source.Column(name) != nil || len(inputs) == 1 && (bound || naming.IsPseudocolumn(name))) {
			column.First = ast.NewNode(ast.Name, input.Alias)
		}
	}
}

// misprint changes a node as a trip through the server's printer does.
func misprint(n *ast.Node) {
	switch n.Kind {
	case ast.Window:
		n.SetText("")
	case ast.Within: // it compares the amounts, but not their units
		if before, after := n.First, n.First.Next; after != nil && after.Kind == ast.Duration && before.Text() == after.Text() {
			before.Next = after.Next
		}
	case ast.Unary:
		if number := n.First; n.Op == ast.Subtract && number.Kind.IsNumber() && number.Text()[0] != '-' {
			replace(n, ast.NewNode(number.Kind, "-"+number.Text()))
			misprint(n)
		}
	case ast.Decimal:
		if whole, ok := strings.CutSuffix(n.Text(), "."); ok {
			replace(n, ast.NewNode(ast.Integer, whole))
		} else if sign, rest, _ := strings.Cut(n.Text(), "0.000000"); rest != "" && (sign == "" || sign == "-") {
			// Java's BigDecimal keeps every digit from the first that is not zero.
			digits := cmp.Or(strings.TrimLeft(rest, "0"), "0")
			mantissa := strings.TrimSuffix(digits[:1]+"."+digits[1:], ".")
			replace(n, ast.NewNode(ast.Double, sign+mantissa+"E-"+strconv.Itoa(7+len(rest)-len(digits))))
		}
	}
}
