package sdkv2_test

import (
	"context"
	"errors"
	"strings"
	"testing"

	"github.com/hashicorp/go-cty/cty"
	"github.com/hashicorp/terraform-plugin-sdk/v2/helper/schema"
	"github.com/hashicorp/terraform-plugin-sdk/v2/terraform"

	"github.com/ksqldiff/ksqldiff/catalog"
	"github.com/ksqldiff/ksqldiff/identity"
	"github.com/ksqldiff/ksqldiff/terraform/internal/attribute"
	"github.com/ksqldiff/ksqldiff/terraform/sdkv2"
	"github.com/ksqldiff/ksqldiff/terraform/statement"
)

const (
	written = "as select k, v from a where v = 'ok'"
	stored  = "CREATE STREAM B WITH (CLEANUP_POLICY='delete', KAFKA_TOPIC='B', PARTITIONS=1, REPLICAS=1) " +
		"AS SELECT\n  A.K K,\n  A.V V\nFROM A A\nWHERE (A.V = 'ok')\nEMIT CHANGES;"
)

var (
	ctx   = context.Background()
	query = sdkv2.SQL{
		Shape:     statement.Shape{Form: statement.AfterName, Kind: identity.Stream},
		Attribute: "query", Name: "name", Stored: "statement",
	}
	streams = sdkv2.Identity{Kind: identity.Stream}
)

func stream(s sdkv2.SQL) *schema.Resource {
	return &schema.Resource{
		Schema: map[string]*schema.Schema{
			"name":      {Type: schema.TypeString, Required: true, ForceNew: true, DiffSuppressFunc: sdkv2.SuppressName},
			"query":     s.Schema(""),
			"statement": {Type: schema.TypeString, Computed: true},
		},
		CustomizeDiff: s.CustomizeDiff,
		Identity:      streams.Schema(),
	}
}

func state(sql, statement string) *terraform.InstanceState {
	return &terraform.InstanceState{
		ID:         "b",
		Attributes: map[string]string{"id": "b", "name": "b", "query": sql, "statement": statement},
	}
}

// plan says what the SDK plans: nothing, update, replace or error.
func plan(r *schema.Resource, prior *terraform.InstanceState, config map[string]cty.Value) string {
	block := r.CoreConfigSchema()
	var err error
	prior.RawConfig, err = block.CoerceValue(cty.ObjectVal(config))
	if err != nil {
		return err.Error()
	}
	switch d, err := r.SimpleDiff(ctx, prior, terraform.NewResourceConfigShimmed(prior.RawConfig, block), nil); {
	case err != nil:
		return "error"
	case d.Empty():
		return "nothing"
	case d.RequiresNew():
		return "replace"
	}
	return "update"
}

func config(name string, sql cty.Value) map[string]cty.Value {
	return map[string]cty.Value{"name": cty.StringVal(name), "query": sql}
}

func TestPlans(t *testing.T) {
	for _, test := range []struct {
		name string
		sql  cty.Value
		want string
	}{
		{"b", cty.StringVal("AS SELECT K,V\nFROM A WHERE V='ok';\n"), "nothing"},
		{"B", cty.StringVal(written), "nothing"},
		{"b", cty.StringVal("with (partitions=1) " + written), "nothing"},
		{"`b`", cty.StringVal(written), "replace"},
		{"b", cty.StringVal("as select k, v from a where v = 'OK'"), "update"},
		{"b", cty.StringVal("as select k from a"), "replace"},
		{"b", cty.StringVal("as select k, v from z"), "update"},
		{"b", cty.StringVal("as select from"), "update"},
		{"b", cty.UnknownVal(cty.String), "update"},
		{"b", cty.StringVal("with (partitions=2) " + written), "error"},
	} {
		if got := plan(stream(query), state(written, stored), config(test.name, test.sql)); got != test.want {
			t.Errorf("%s %#v: got %s, want %s", test.name, test.sql, got, test.want)
		}
	}
}

func TestSuppressNeverOnCreateOrDoubt(t *testing.T) {
	r := stream(query)
	if query.Suppress("query", "", written, r.Data(nil)) || query.Suppress("query", written, written+";", r.Data(nil)) {
		t.Error("suppressed on create")
	}
	if query.Suppress("query", "as select", "as  select", r.Data(state("as select", ""))) {
		t.Error("suppressed what cannot be parsed")
	}
	offline := query
	offline.Catalog = func(context.Context) (*catalog.Catalog, error) { return nil, errors.New("no route") }
	if got := plan(stream(offline), state(written, stored), config("b", cty.StringVal(written+";"))); got != "error" {
		t.Errorf("a catalog that cannot be read gives %s", got)
	}
}

func TestRefresh(t *testing.T) {
	noStored := query
	noStored.Stored = ""
	for _, s := range []sdkv2.SQL{query, noStored} {
		for _, test := range []struct{ what, prior, stored, desired, want string }{
			{"echo", written, stored, written, "nothing"},
			{"drift", written, strings.Replace(stored, "'ok'", "'drift'", 1), written, "update"},
			{"import", "", stored, written, "nothing"},
			{"edit after import", "", stored, "as select k, v from a", "update"},
		} {
			r := stream(s)
			d := r.Data(state(test.prior, ""))
			if err := s.Refresh(ctx, d, test.stored); err != nil {
				t.Fatal(err)
			}
			if kept := d.Get("query") == written; kept != (test.what == "echo") {
				t.Errorf("%s: state holds %q", test.what, d.Get("query"))
			}
			if got := plan(r, d.State(), config("b", cty.StringVal(test.desired))); got != test.want {
				t.Errorf("%s, Stored %q: got %s, want %s", test.what, s.Stored, got, test.want)
			}
		}
	}
}

func TestValidators(t *testing.T) {
	if query.Validate(written, nil).HasError() || !query.Validate(written+"; drop stream a", nil).HasError() {
		t.Error("Validate is wrong")
	}
	if sdkv2.ValidateName("`a-b`", nil).HasError() || !sdkv2.ValidateName("a-b", nil).HasError() {
		t.Error("ValidateName is wrong")
	}
}

func TestHashSet(t *testing.T) {
	hash := sdkv2.HashSet(&schema.Resource{Schema: map[string]*schema.Schema{
		"name": {Type: schema.TypeString, Required: true},
		"type": {Type: schema.TypeString, Required: true},
		"key":  {Type: schema.TypeBool, Optional: true},
		"id":   {Type: schema.TypeString, Computed: true},
	}}, map[string]func(string) string{"name": statement.CanonicalName, "type": statement.CanonicalType})
	column := func(name, kind string, key bool, id string) int {
		return hash(map[string]any{"name": name, "type": kind, "key": key, "id": id})
	}
	first := column("a", "int", false, "")
	if column("`A`", "INTEGER", false, "7") != first {
		t.Error("a respelling or a computed field changes the hash")
	}
	if column("`a`", "int", false, "") == first || column("a", "bigint", false, "") == first ||
		column("a", "int", true, "") == first {
		t.Error("an edit keeps the hash")
	}
}

func TestIdentityFromAnIDOnlyState(t *testing.T) {
	d := stream(query).Data(state(written, stored))
	key, err := streams.Key(d)
	got, _ := d.Identity()
	if err != nil || key.Name != "B" || d.Id() != "stream:B" || got.Get("name") != "B" {
		t.Errorf("got %v, %q, %v", key, d.Id(), err)
	}
}

func TestSecrets(t *testing.T) {
	secrets := sdkv2.Secrets{Settings: map[string]string{"password": "connection.password"}, Digest: "digest"}
	digest, err := attribute.DigestSecrets(map[string]string{"connection.password": "hunter2"})
	if err != nil {
		t.Fatal(err)
	}
	for _, test := range []struct {
		digest   string
		password cty.Value
		want     string
	}{
		{digest, cty.StringVal("hunter3"), "replace"},
		{digest, cty.NullVal(cty.String), "replace"},
		{digest, cty.UnknownVal(cty.String), "update"},
		{"", cty.StringVal("hunter2"), "update"},
	} {
		r := &schema.Resource{Schema: secrets.AddTo(map[string]*schema.Schema{}), CustomizeDiff: secrets.CustomizeDiff}
		prior := &terraform.InstanceState{ID: "c", Attributes: map[string]string{"id": "c", "digest": test.digest}}
		if got := plan(r, prior, map[string]cty.Value{"password": test.password}); got != test.want {
			t.Errorf("%#v: got %s, want %s", test.password, got, test.want)
		}
	}
}

// BenchmarkCompare suppresses a reformat, with the server's text at hand.
func BenchmarkCompare(b *testing.B) {
	d, desired := stream(query).Data(state(written, stored)), strings.Replace(written, " from", "\nFROM", 1)
	b.ReportAllocs()
	for b.Loop() {
		if !query.Suppress("query", written, desired, d) {
			b.Fatal("not suppressed")
		}
	}
}
