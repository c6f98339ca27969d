package plan_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/ksqldiff/ksqldiff/cluster"
	"github.com/ksqldiff/ksqldiff/plan"
	"github.com/ksqldiff/ksqldiff/script"
)

// chains returns scripts of that many objects, in chains of three, and a server
// that has them with this type for V.
func chains(objects int, liveType string) (string, *cluster.State) {
	var text strings.Builder
	state := &cluster.State{Info: cluster.Info{Version: "8.0.0"}}
	for i := range objects {
		source := cluster.Source{Name: fmt.Sprint("S", i), Kind: cluster.Stream, Topic: fmt.Sprint("S", i), Partitions: 1, Replicas: 1}
		statement := fmt.Sprintf("CREATE STREAM S%d (ID STRING KEY, V BIGINT) WITH (KAFKA_TOPIC='S%[1]d', VALUE_FORMAT='JSON', PARTITIONS=1);", i)
		if i%3 > 0 {
			statement = fmt.Sprintf("CREATE STREAM S%d AS SELECT ID, V FROM S%d WHERE V > 1;", i, i-1)
			query := cluster.Query{ID: fmt.Sprint("CSAS_", i), Text: statement, Sinks: []string{source.Name}}
			source.WriteQueries, state.Queries = []cluster.Query{query}, append(state.Queries, query)
		}
		source.Statement = strings.Replace(statement, "BIGINT", liveType, 1)
		state.Sources = append(state.Sources, source)
		text.WriteString(statement + "\n")
	}
	return text.String(), state
}

func BenchmarkNew(b *testing.B) {
	for _, change := range []struct {
		name, liveType string
		stepsEach      int
	}{{"unchanged", "BIGINT", 0}, {"rebuilt", "INT", 2}} {
		for _, objects := range []int{600, 6000} {
			b.Run(fmt.Sprintf("%s/%d", change.name, objects), func(b *testing.B) {
				text, state := chains(objects, change.liveType)
				b.ReportAllocs()
				for b.Loop() {
					if p, err := plan.New(script.FromState(state), parse(b, text)); err != nil || len(p.Steps) != change.stepsEach*objects {
						b.Fatal(err)
					}
				}
			})
		}
	}
}
