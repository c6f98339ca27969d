package deps_test

import (
	"errors"
	"fmt"
	"io"
	"regexp"
	"strings"
	"testing"

	"github.com/ksqldiff/ksqldiff/deps"
)

func render(write func(io.Writer) error) string {
	var out strings.Builder
	return must(&out, write(&out)).String()
}

func TestNamesStayText(t *testing.T) {
	g := deps.New(parse(`CREATE STREAM a (k INT) WITH (kafka_topic='x"] --> <b>&lt;\N` + "\n\x1b`direction TB%%');"))
	expect(t, render(g.WriteTree), `topic "x\"] --> <b>&lt;\\N\n\x1b`+"`direction TB%%\"\n└── stream A\n")
	shape := regexp.MustCompile(`^flowchart LR\n  n0\["stream A"]\n  n1\[\("([\w -]|#\d+;)+"\)]\n  n1 --> n0\n$`)
	if text := render(g.WriteMermaid); !shape.MatchString(text) ||
		strings.Contains(text, "direction TB") {
		t.Error(text)
	}
	expect(t, strings.Split(render(g.WriteDOT), "\n")[3],
		`  n1 [label="topic \"x\\\"] --> <b>&amp;lt;\\\\N\\n\\x1b`+"`"+`direction TB%%\"", shape=cylinder];`)
}

func TestTreeShowsLoopsThatNothingFeeds(t *testing.T) {
	expect(t, render(deps.New(parse(derived("a", "b")+derived("b", "a"))).WriteTree),
		"stream A\n├── stream B\n│   ├── stream A (repeated)\n│   └── topic B\n└── topic A\n")
}

func TestDrawingsAreLinear(t *testing.T) {
	var ladder strings.Builder // each rung multiplies the paths to the last
	for i := 2; i < 500; i++ {
		fmt.Fprintf(&ladder, "CREATE STREAM s%d AS SELECT * FROM s%d l JOIN s%d r ON l.k = r.k;", i, i-1, i-2)
	}
	for _, text := range []string{ladder.String(), shaped("chain", 100_000)} {
		s := parse(text)
		g := deps.New(s)
		for _, write := range []func(io.Writer) error{g.WriteTree, g.WriteMermaid, g.WriteDOT} {
			if drawn := render(write); len(drawn) > 400*len(s.Definitions) ||
				strings.Count(drawn, "stream S") < len(s.Definitions) {
				t.Errorf("%d bytes for %d objects", len(drawn), len(s.Definitions))
			}
		}
		if waves := must(g.CreateAll()).Waves(); len(waves) != len(s.Definitions) {
			t.Errorf("%d waves for %d objects", len(waves), len(s.Definitions))
		}
	}
}

func TestWriteErrorIsReturned(t *testing.T) {
	g := deps.New(parse(declared("a")))
	reader, writer := io.Pipe()
	reader.Close()
	for _, write := range []func(io.Writer) error{g.WriteTree, g.WriteMermaid, g.WriteDOT} {
		if err := write(writer); !errors.Is(err, io.ErrClosedPipe) {
			t.Errorf("got %v", err)
		}
	}
}
