package apply_test

import (
	"context"
	"errors"
	"strings"
	"testing"

	"github.com/ksqldiff/ksqldiff/apply"
	"github.com/ksqldiff/ksqldiff/cluster"
	"github.com/ksqldiff/ksqldiff/syntax"
)

func TestAReaderStandsInForEveryReadingOfTheServer(t *testing.T) {
	const source = "CREATE STREAM a (v INT) WITH (kafka_topic='a', value_format='JSON', partitions=1);"
	f := newFixture(t, syntax.Version{})
	reader := apply.WithReader(func(context.Context) (*cluster.State, error) { return f.State(), nil })
	p := f.plan(source + "CREATE STREAM b AS SELECT * FROM a; INSERT INTO b SELECT * FROM a WHERE v > 0;")
	if _, err := apply.Run(t.Context(), f.client, p, reader); err != nil {
		t.Fatal(err)
	}
	if _, err := apply.Run(t.Context(), f.client, p, reader); !errors.Is(err, apply.ErrStateMoved) {
		t.Errorf("a second run gives %v", err)
	}
	for _, request := range f.Requests() {
		if strings.Contains(request.KSQL, "SHOW QUERIES") {
			t.Errorf("sent %s", request.KSQL)
		}
	}
}
