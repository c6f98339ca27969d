package deps

import (
	"bufio"
	"fmt"
	"io"
	"slices"
	"strconv"
	"strings"
	"unicode"

	"github.com/ksqldiff/ksqldiff/identity"
)

// maxTreeDepth keeps the indentation of a long chain from growing with it.
const maxTreeDepth = 16

// WriteTree draws the graph as text, with what each node feeds below it. A node
// is expanded once, and a branch that gets too deep goes on as a new tree.
func (g *Graph) WriteTree(w io.Writer) error {
	t := tree{graph: g, out: bufio.NewWriter(w), expanded: make([]bool, len(g.nodes))}
	nodes := g.sortedNodes()
	roots := slices.DeleteFunc(slices.Clone(nodes), func(i int32) bool { return len(g.in.Of(i)) > 0 })
	for _, root := range slices.Concat(roots, nodes) { // no root leads into a loop that nothing feeds
		if t.expanded[root] {
			continue
		}
		t.expanded[root], t.pending = true, []int32{root}
		for next := 0; next < len(t.pending); next++ {
			fmt.Fprint(t.out, g.nodes[t.pending[next]].label()+"\n")
			t.branches(t.pending[next], "", 1)
		}
	}
	return t.out.Flush()
}

type tree struct {
	graph    *Graph
	out      *bufio.Writer
	expanded []bool
	pending  []int32 // the roots of the trees that go on from the current one
}

func (t *tree) branches(parent int32, indent string, depth int) {
	edges := t.graph.sortedOut(parent)
	for at, e := range edges {
		branch, below := "├── ", "│   "
		if at == len(edges)-1 {
			branch, below = "└── ", "    "
		}
		fmt.Fprint(t.out, indent+branch+t.graph.nodes[e.to].label())
		if e.relation == Constraint {
			fmt.Fprint(t.out, " ("+constraintLabel+")")
		}
		seen := t.expanded[e.to]
		t.expanded[e.to] = true
		switch {
		case len(t.graph.out.Of(e.to)) == 0:
			fmt.Fprint(t.out, "\n")
		case seen:
			fmt.Fprint(t.out, " (repeated)\n")
		case depth == maxTreeDepth:
			fmt.Fprint(t.out, " (continued below)\n")
			t.pending = append(t.pending, e.to)
		default:
			fmt.Fprint(t.out, "\n")
			t.branches(e.to, indent+below, depth+1)
		}
	}
}

const constraintLabel = "blocks its drop"

// WriteMermaid draws the graph as a Mermaid flowchart.
func (g *Graph) WriteMermaid(w io.Writer) error {
	return g.draw(w, notation{
		head: "flowchart LR\n", node: "  n%d%s\n", edge: "  n%d %[3]s n%[2]d\n", escape: escapeMermaid,
		source: `["%s"]`,
		shapes: map[identity.Kind]string{
			Topic: `[("%s")]`, identity.Type: `{{"%s"}}`, identity.Connector: `[["%s"]]`, identity.Insert: `(["%s"])`,
		},
		arrows: map[Relation]string{Read: "-->", Write: "-->", Use: "-.->", Constraint: "-.->|" + constraintLabel + "|"},
	})
}

// WriteDOT draws the graph for Graphviz.
func (g *Graph) WriteDOT(w io.Writer) error {
	return g.draw(w, notation{
		head: "digraph ksql {\n  rankdir=LR;\n", tail: "}\n", node: "  n%d [%s];\n", edge: "  n%d -> n%d%s;\n",
		escape: strings.NewReplacer(`\`, `\\`, `"`, `\"`, "&", "&amp;").Replace,
		source: `label="%s", shape=box`,
		shapes: map[identity.Kind]string{
			Topic: `label="%s", shape=cylinder`, identity.Type: `label="%s", shape=hexagon`,
			identity.Connector: `label="%s", shape=component`, identity.Insert: `label="%s", shape=ellipse`,
		},
		arrows: map[Relation]string{Use: " [style=dashed]", Constraint: ` [style=dashed, label="` + constraintLabel + `"]`},
	})
}

// notation holds the formats of a diagram language. Nodes go by number, so that
// a name is only ever inside a label.
type notation struct {
	head, node, edge, tail string
	source                 string
	shapes                 map[identity.Kind]string
	arrows                 map[Relation]string
	escape                 func(string) string
}

func (g *Graph) draw(w io.Writer, as notation) error {
	out := bufio.NewWriter(w)
	fmt.Fprint(out, as.head)
	nodes, numbers := g.sortedNodes(), make([]int, len(g.nodes))
	for number, i := range nodes {
		numbers[i] = number
		shape, ok := as.shapes[g.nodes[i].Key.Kind]
		if !ok {
			shape = as.source
		}
		fmt.Fprintf(out, as.node, number, fmt.Sprintf(shape, as.escape(g.nodes[i].label())))
	}
	for _, i := range nodes {
		for _, e := range g.sortedOut(i) {
			fmt.Fprintf(out, as.edge, numbers[e.from], numbers[e.to], as.arrows[e.relation])
		}
	}
	fmt.Fprint(out, as.tail)
	return out.Flush()
}

// label is one printable line. An odd name is quoted as in Go, so that it can
// pass neither for another name nor for a remark.
func (n *Node) label() string {
	const shortDigest = 8
	name := n.Key.Name
	if name == "" || strings.ContainsFunc(name, func(r rune) bool { return !isAlphanumeric(r) && !strings.ContainsRune("_-.", r) }) {
		name = strconv.Quote(name)
	}
	label := string(n.Key.Kind) + " " + name
	if n.Key.Query != "" {
		label = "insert into " + name + " " + n.Key.Query[:min(len(n.Key.Query), shortDigest)]
	}
	if n.External {
		label += " (external)"
	}
	return label
}

func isAlphanumeric(r rune) bool { return unicode.IsLetter(r) || unicode.IsDigit(r) }

// escapeMermaid writes as an entity all that Mermaid, or the Markdown and HTML
// of its labels, could act on.
func escapeMermaid(label string) string {
	var out strings.Builder
	runes := []rune(label)
	for i, r := range runes {
		inWord := i > 0 && i < len(runes)-1 && isAlphanumeric(runes[i-1]) && isAlphanumeric(runes[i+1])
		// Mermaid finds "direction LR" anywhere on a line, even in a string.
		isPlainSpace := r == ' ' && !strings.HasSuffix(out.String(), "direction")
		if isAlphanumeric(r) || isPlainSpace || r == '_' && inWord || strings.ContainsRune("-.()", r) {
			out.WriteRune(r)
		} else {
			fmt.Fprintf(&out, "#%d;", r)
		}
	}
	return out.String()
}
