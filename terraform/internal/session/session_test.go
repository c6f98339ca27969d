package session_test

import (
	"fmt"
	"reflect"
	"strings"
	"testing"
	"time"

	"github.com/ksqldiff/ksqldiff/client"
	"github.com/ksqldiff/ksqldiff/identity"
	"github.com/ksqldiff/ksqldiff/ksqltest"
	"github.com/ksqldiff/ksqldiff/syntax"
	"github.com/ksqldiff/ksqldiff/terraform/internal/attribute"
	"github.com/ksqldiff/ksqldiff/terraform/internal/session"
)

// These tests make the calls that Terraform would, in orders that it leaves to chance.

const (
	head    = "(id int key, v int, w int) with (kafka_topic='a', value_format='json', partitions=2)"
	retyped = "(id int key, v int, w bigint) with (kafka_topic='a', value_format='json', partitions=2)"
	reader  = "as select id, v from a"
)

func stream(name, text string) session.Config {
	return session.Config{Shape: attribute.ShapeOf("stream"), Name: name, Text: text}
}

func key(name string) identity.Key { return identity.Key{Kind: identity.Stream, Name: name} }

func edit(name, prior, desired string) session.Edit {
	return session.Edit{Key: key(name), Prior: stream(name, prior), Desired: stream(name, desired)}
}

// start returns a server with the streams A and B, and a function that begins a plan or an apply.
func start(t testing.TB, patience time.Duration, opts ...ksqltest.Option) (*ksqltest.Server, func() *session.Session) {
	server := ksqltest.NewServer(opts...)
	t.Cleanup(server.Close)
	c, err := client.New(server.URL)
	must(t, err)
	must(t, server.Exec("create stream a "+head))
	must(t, server.Exec("create stream b "+reader))
	return server, func() *session.Session { return session.New(c, patience, session.Outside{}) }
}

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func TestAReaderPlannedBeforeItsSourceFailsThePlan(t *testing.T) {
	_, begin := start(t, 0)
	s := begin()
	_, err := s.Plan(t.Context(), edit("B", reader, reader))
	must(t, err)
	if _, err := s.Plan(
		t.Context(),
		edit("A", head, retyped),
	); err == nil ||
		!strings.Contains(err.Error(), "depends_on") {
		t.Errorf("a replacement gives %v", err)
	}
	if err := s.PlanDestroy(t.Context(), key("A")); err == nil || !strings.Contains(err.Error(), "stream:B") {
		t.Errorf("a destroy gives %v", err)
	}
}

func TestAReaderWithNoReferenceIsNotCreatedBeforeItsSourceIsDropped(t *testing.T) {
	server, begin := start(t, time.Minute)
	s := begin()
	_, err := s.Plan(t.Context(), edit("A", head, retyped))
	must(t, err)
	planned, err := s.Plan(t.Context(), edit("B", reader, reader))
	if err != nil || planned.Effect != attribute.Replace {
		t.Fatalf("got %+v, %v", planned, err)
	}

	s = begin()
	must(t, s.Delete(t.Context(), key("B"), planned.Awaits...))
	created := make(chan error)
	go func() {
		_, err := s.Create(t.Context(), stream("B", reader))
		created <- err
	}()
	select {
	case err := <-created:
		t.Fatalf("the create did not wait: %v", err)
	case <-time.After(100 * time.Millisecond):
	}
	must(t, s.Delete(t.Context(), key("A")))
	_, err = s.Create(t.Context(), stream("A", retyped))
	must(t, err)
	must(t, <-created)
	if len(server.State().Queries) != 1 {
		t.Errorf("the server runs %+v", server.State().Queries)
	}
}

func TestAForecastIsWhatTheServerThenSays(t *testing.T) {
	for _, version := range []syntax.Version{{Major: 6, Minor: 1}, {Major: 7, Minor: 3}, {Major: 8}} {
		_, begin := start(t, 0, ksqltest.WithVersion(version), ksqltest.WithTopicPrefix("prod_"))
		s := begin()
		for i, text := range []string{
			"(k string key, m map<string, decimal(4, 2)>) with (kafka_topic='t', format='json', partitions=3)",
			"(a int) with (kafka_topic='a', value_format='delimited', timestamp_format='yyyy')",
			"as select *, v * 1.5 from a",
			"with (value_format='avro', replicas=1) as select a.id, b.v from a join b within 1 hour on a.id = b.id",
		} {
			desired := stream(fmt.Sprint("N", i), text)
			planned, err := s.Plan(t.Context(), session.Edit{Desired: desired})
			must(t, err)
			made, err := s.Create(t.Context(), desired)
			must(t, err)
			for _, left := range []string{"REPLICAS", "RETENTION_MS"} {
				if value, has := planned.With[left]; has && value == "" {
					planned.With[left] = made.With[left]
				}
			}
			want := session.Forecast{Topic: made.Topic, Columns: made.Columns, With: made.With}
			if !reflect.DeepEqual(planned.Forecast, want) {
				t.Errorf("%s on %s:\n got %+v\nwant %+v", text, version, planned.Forecast, want)
			}
		}
	}
}

func TestANewObjectMayRestOnWhatTheApplyHasYetToMake(t *testing.T) {
	_, begin := start(t, 0)
	for text, wantsError := range map[string]bool{
		"(a int) with (kafka_topic='later', value_format='json')": false,
		"as select * from later":                                  false,
		"with (value_format='jsno') as select * from later":       true,
		"as select later from a":                                  true,
	} {
		if _, err := begin().Plan(t.Context(), session.Edit{Desired: stream("N", text)}); (err != nil) != wantsError {
			t.Errorf("%s gives %v", text, err)
		}
	}
}

func TestAReplacementMayNotRestOnSuchAnObject(t *testing.T) {
	_, begin := start(t, 0)
	s := begin()
	_, err := s.Plan(t.Context(), session.Edit{Desired: stream("N", "as select * from later")})
	must(t, err)
	e := edit("B", reader, "as select * from n")
	e.Replace = true
	if _, err := s.Plan(t.Context(), e); err == nil || !strings.Contains(err.Error(), "-target") {
		t.Errorf("got %v", err)
	}
}

func TestAReplacementMayNotRestOnANewObjectThatTheServerRefuses(t *testing.T) {
	_, begin := start(t, 0)
	s := begin()
	_, err := s.Plan(
		t.Context(),
		session.Edit{Desired: stream("N", "(id int key, x int) with (kafka_topic='no', format='json')")},
	)
	must(t, err)
	if _, err := s.Plan(t.Context(), edit("B", reader, "as select id, x from n")); err == nil {
		t.Error("B would be dropped")
	}
}

// BenchmarkResources is the provider's own share of 'terraform apply' and of a plan with no change.
func BenchmarkResources(b *testing.B) {
	for _, count := range []int{50, 100, 200, 400} {
		configs := make([]session.Config, count)
		for i := range configs {
			source := fmt.Sprint("S", i-1)
			if i%5 == 0 {
				source = "A"
			}
			configs[i] = stream(fmt.Sprint("S", i), "as select id, v from "+source)
		}
		create := func(s *session.Session) {
			for _, c := range configs {
				_, err := s.Plan(b.Context(), session.Edit{Desired: c})
				must(b, err)
				_, err = s.Create(b.Context(), c)
				must(b, err)
			}
		}
		b.Run(fmt.Sprint("create/", count), func(b *testing.B) {
			for b.Loop() {
				_, begin := start(b, 0)
				create(begin())
			}
		})
		b.Run(fmt.Sprint("plan/", count), func(b *testing.B) {
			_, begin := start(b, 0)
			create(begin())
			for b.Loop() {
				s := begin()
				for _, c := range configs {
					_, kept, err := s.Refresh(b.Context(), key(c.Name), c, "")
					must(b, err)
					_, err = s.Plan(b.Context(), session.Edit{Key: key(c.Name), Prior: kept, Desired: c})
					must(b, err)
				}
			}
		})
	}
}
