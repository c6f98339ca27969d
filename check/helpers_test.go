package check_test

import (
	"slices"
	"strings"
	"testing"

	"github.com/ksqldiff/ksqldiff/catalog"
	"github.com/ksqldiff/ksqldiff/check"
	"github.com/ksqldiff/ksqldiff/script"
	"github.com/ksqldiff/ksqldiff/syntax"
)

func isError(p check.Problem) bool { return p.Severity == check.Error }

func errorsIn(problems []check.Problem) []check.Problem {
	return slices.DeleteFunc(slices.Clone(problems), func(p check.Problem) bool { return !isError(p) })
}

// codesOf marks each warning with a "?".
func codesOf(problems []check.Problem) (codes []string) {
	for _, p := range problems {
		if isError(p) {
			codes = append(codes, p.Code)
		} else {
			codes = append(codes, p.Code+"?")
		}
	}
	return codes
}

// emptyServer is the catalog of one of a version, or of the newest for "".
func emptyServer(version string) *catalog.Catalog {
	parsed, _ := syntax.ParseVersion(version)
	return catalog.New(catalog.Settings{Version: parsed})
}

func on(version string) check.Option { return check.WithCatalog(emptyServer(version)) }

const sources = `
CREATE STREAM s (k STRING KEY, n INT, l BIGINT, f DOUBLE, d DECIMAL(6, 2), t STRING, b BOOLEAN, ts TIMESTAMP, dt DATE,
  raw BYTES, nums ARRAY<INT>, m MAP<STRING, INT>, box STRUCT<w INT, label STRING>)
  WITH (KAFKA_TOPIC='s', VALUE_FORMAT='JSON', PARTITIONS=2);
CREATE STREAM pay (id STRING KEY, amt DOUBLE) WITH (KAFKA_TOPIC='pay', VALUE_FORMAT='JSON', PARTITIONS=2);
CREATE STREAM wide (wid STRING KEY, w INT) WITH (KAFKA_TOPIC='wide', VALUE_FORMAT='JSON', PARTITIONS=8);
CREATE STREAM csv (ck INT KEY, c INT) WITH (KAFKA_TOPIC='csv', VALUE_FORMAT='DELIMITED', PARTITIONS=2);
CREATE STREAM bare (bk STRING KEY, v INT) WITH (KAFKA_TOPIC='bare', VALUE_FORMAT='KAFKA', PARTITIONS=2);
CREATE STREAM avro WITH (KAFKA_TOPIC='avro', FORMAT='AVRO');
CREATE TABLE users (uid STRING PRIMARY KEY, name STRING, city INT)
  WITH (KAFKA_TOPIC='users', VALUE_FORMAT='JSON', PARTITIONS=2);
CREATE TABLE cities (cid INT PRIMARY KEY, zips ARRAY<STRING>)
  WITH (KAFKA_TOPIC='cities', VALUE_FORMAT='JSON', PARTITIONS=1);
CREATE TABLE vips (vid STRING PRIMARY KEY, level INT) WITH (KAFKA_TOPIC='vips', VALUE_FORMAT='DELIMITED', PARTITIONS=2);
CREATE STREAM hourly (hk STRING KEY, h INT)
  WITH (KAFKA_TOPIC='hourly', VALUE_FORMAT='JSON', WINDOW_TYPE='TUMBLING', WINDOW_SIZE='1 HOUR');
`

// known is the catalog of the sources above, under some settings.
func known(tb testing.TB, settings catalog.Settings) *catalog.Catalog {
	tb.Helper()
	s, err := script.Parse(sources)
	if err != nil {
		tb.Fatal(err)
	}
	return catalog.New(settings).With(s)
}

// expect compares the codes that a text gets with a list such as "bad_key unknown_function?".
func expect(t *testing.T, c *catalog.Catalog, sql, want string) {
	t.Helper()
	problems := check.String(sql, check.WithCatalog(c))
	if got := strings.Join(codesOf(problems), " "); got != want {
		t.Errorf("%s\n got %q %v\nwant %q", sql, got, problems, want)
	}
}

func mustParse(tb testing.TB, sql string) *catalog.Catalog {
	tb.Helper()
	c, err := catalog.Parse(sql)
	if err != nil {
		tb.Fatal(err)
	}
	return c
}
