package acceptance_test

import (
	"context"
	"errors"

	"github.com/hashicorp/terraform-plugin-sdk/v2/diag"
	"github.com/hashicorp/terraform-plugin-sdk/v2/helper/schema"

	"github.com/ksqldiff/ksqldiff/identity"
	"github.com/ksqldiff/ksqldiff/terraform/lifecycle"
	"github.com/ksqldiff/ksqldiff/terraform/sdkv2"
	"github.com/ksqldiff/ksqldiff/terraform/statement"
)

// This is the Go of the first release's manual, with a prefix on its names. It must go on working.

var (
	v2Query = sdkv2.SQL{
		Shape:     statement.Shape{Form: statement.AfterName, Kind: identity.Stream}, // or Whole, or Select
		Attribute: "query",
		Name:      "name",
		Stored:    "statement",
	}
	v2Streams = sdkv2.Identity{Kind: identity.Stream}
)

var v2Stream = &schema.Resource{
	Schema: map[string]*schema.Schema{
		"query": v2Query.Schema("The text after the name."),
		"name": {
			Type: schema.TypeString, Required: true,
			ValidateDiagFunc: sdkv2.ValidateName, DiffSuppressFunc: sdkv2.SuppressName,
		},
		"statement": {Type: schema.TypeString, Computed: true},
	},
	CustomizeDiff: v2Query.CustomizeDiff,
	Identity:      v2Streams.Schema(),
	Importer:      v2Streams.Importer(),
	CreateContext: v2Create,
	ReadContext:   v2Read,
	UpdateContext: v2Update,
	DeleteContext: v2Remove,
}

func v2Definition(d *schema.ResourceData) lifecycle.Definition {
	return lifecycle.Definition{Shape: v2Query.Shape, Name: d.Get("name").(string), Text: d.Get("query").(string)}
}

func v2Create(ctx context.Context, d *schema.ResourceData, meta any) diag.Diagnostics {
	created, err := meta.(*lifecycle.Server).Create(ctx, v2Definition(d))
	if created.Key.Name == "" { // nothing was made
		return diag.FromErr(err)
	}
	return diag.FromErr(errors.Join(err, v2Streams.Set(d, created.Key), v2Query.Remember(d, created.Stored)))
}

func v2Read(ctx context.Context, d *schema.ResourceData, meta any) diag.Diagnostics {
	key, err := v2Streams.Key(d)
	if err != nil {
		return diag.FromErr(err)
	}
	found, err := meta.(*lifecycle.Server).Read(ctx, key) // or your own DESCRIBE
	if errors.Is(err, lifecycle.ErrGone) {
		d.SetId("")
		return nil
	} else if err == nil && d.Get("name") == "" { // an import
		err = d.Set("name", found.Name)
	}
	if err != nil {
		return diag.FromErr(err)
	}
	return diag.FromErr(v2Query.Refresh(ctx, d, found.Stored))
}

func v2Update(ctx context.Context, d *schema.ResourceData, meta any) diag.Diagnostics {
	d.Partial(true) // or a failed update would save the new text
	key, err := v2Streams.Key(d)
	if err != nil {
		return diag.FromErr(err)
	}
	prior, _ := d.GetChange("query")
	updated, err := meta.(*lifecycle.Server).Update(ctx, key, prior.(string), v2Definition(d))
	if err != nil {
		return diag.FromErr(err)
	}
	d.Partial(false)
	return diag.FromErr(v2Query.Remember(d, updated.Stored))
}

func v2Remove(ctx context.Context, d *schema.ResourceData, meta any) diag.Diagnostics {
	key, err := v2Streams.Key(d)
	if err == nil {
		err = meta.(*lifecycle.Server).Delete(ctx, key)
	}
	return diag.FromErr(err)
}

var v2Field = &schema.Resource{Schema: map[string]*schema.Schema{
	"name": {Type: schema.TypeString, Required: true},
	"type": {Type: schema.TypeString, Required: true},
}}

var v2Fields = &schema.Schema{
	Type:     schema.TypeSet,
	Optional: true,
	Elem:     v2Field,
	Set: sdkv2.HashSet(
		v2Field,
		map[string]func(string) string{"name": statement.CanonicalName, "type": statement.CanonicalType},
	),
}

var v2Secrets = sdkv2.Secrets{Settings: map[string]string{"password": "connection.password"}, Digest: "secrets_digest"}

var v2Connector = &schema.Resource{
	Schema: v2Secrets.AddTo(map[string]*schema.Schema{
		// No connector changes in place.
		"sql": {
			Type:             schema.TypeString,
			Required:         true,
			ForceNew:         true,
			DiffSuppressFunc: sdkv2.SQL{Attribute: "sql"}.Suppress,
		},
	}),
	CustomizeDiff: v2Secrets.CustomizeDiff,
	CreateContext: func(ctx context.Context, d *schema.ResourceData, meta any) diag.Diagnostics {
		sql, err := statement.WithSecrets(d.Get("sql").(string), v2Secrets.Get(d))
		if err != nil {
			return diag.FromErr(err)
		}
		created, err := meta.(*lifecycle.Server).Create(ctx, lifecycle.Definition{Text: sql})
		d.SetId(created.Key.String()) // empty if nothing was made
		return diag.FromErr(errors.Join(err, v2Secrets.Remember(d)))
	},
	// Read, Update and Delete are left out.
}

// releasedConnector returns the manual's connector, with what the manual leaves out.
func releasedConnector() *schema.Resource {
	v2Connector.ReadContext = schema.NoopContext
	v2Connector.UpdateContext = func(_ context.Context, d *schema.ResourceData, _ any) diag.Diagnostics {
		return diag.FromErr(v2Secrets.Remember(d))
	}
	v2Connector.DeleteContext = func(ctx context.Context, d *schema.ResourceData, meta any) diag.Diagnostics {
		key, err := identity.ParseKey(d.Id())
		if err == nil {
			err = meta.(*lifecycle.Server).Delete(ctx, key)
		}
		return diag.FromErr(err)
	}
	return v2Connector
}

// This has only to compile.
var _ = v2Fields
