// This file is the Go of the first release's manual, unchanged.

package example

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

var (
	query = sdkv2.SQL{
		Shape:     statement.Shape{Form: statement.AfterName, Kind: identity.Stream}, // or Whole, or Select
		Attribute: "query",
		Name:      "name",
		Stored:    "statement",
	}
	streams = sdkv2.Identity{Kind: identity.Stream}
)

var stream = &schema.Resource{
	Schema: map[string]*schema.Schema{
		"query": query.Schema("The text after the name."),
		"name": {
			Type: schema.TypeString, Required: true,
			ValidateDiagFunc: sdkv2.ValidateName, DiffSuppressFunc: sdkv2.SuppressName,
		},
		"statement": {Type: schema.TypeString, Computed: true},
	},
	CustomizeDiff: query.CustomizeDiff,
	Identity:      streams.Schema(),
	Importer:      streams.Importer(),
	CreateContext: create,
	ReadContext:   read,
	UpdateContext: update,
	DeleteContext: remove,
}

func definition(d *schema.ResourceData) lifecycle.Definition {
	return lifecycle.Definition{Shape: query.Shape, Name: d.Get("name").(string), Text: d.Get("query").(string)}
}

func create(ctx context.Context, d *schema.ResourceData, meta any) diag.Diagnostics {
	created, err := meta.(*lifecycle.Server).Create(ctx, definition(d))
	if created.Key.Name == "" { // nothing was made
		return diag.FromErr(err)
	}
	return diag.FromErr(errors.Join(err, streams.Set(d, created.Key), query.Remember(d, created.Stored)))
}

func read(ctx context.Context, d *schema.ResourceData, meta any) diag.Diagnostics {
	key, err := streams.Key(d)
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
	return diag.FromErr(query.Refresh(ctx, d, found.Stored))
}

func update(ctx context.Context, d *schema.ResourceData, meta any) diag.Diagnostics {
	d.Partial(true) // or a failed update would save the new text
	key, err := streams.Key(d)
	if err != nil {
		return diag.FromErr(err)
	}
	prior, _ := d.GetChange("query")
	updated, err := meta.(*lifecycle.Server).Update(ctx, key, prior.(string), definition(d))
	if err != nil {
		return diag.FromErr(err)
	}
	d.Partial(false)
	return diag.FromErr(query.Remember(d, updated.Stored))
}

func remove(ctx context.Context, d *schema.ResourceData, meta any) diag.Diagnostics {
	key, err := streams.Key(d)
	if err == nil {
		err = meta.(*lifecycle.Server).Delete(ctx, key)
	}
	return diag.FromErr(err)
}

var field = &schema.Resource{Schema: map[string]*schema.Schema{
	"name": {Type: schema.TypeString, Required: true},
	"type": {Type: schema.TypeString, Required: true},
}}

var fields = &schema.Schema{
	Type: schema.TypeSet, Optional: true, Elem: field,
	Set: sdkv2.HashSet(field, map[string]func(string) string{"name": statement.CanonicalName, "type": statement.CanonicalType}),
}

var secrets = sdkv2.Secrets{Settings: map[string]string{"password": "connection.password"}, Digest: "secrets_digest"}

var connector = &schema.Resource{
	Schema: secrets.AddTo(map[string]*schema.Schema{
		// No connector changes in place.
		"sql": {Type: schema.TypeString, Required: true, ForceNew: true, DiffSuppressFunc: sdkv2.SQL{Attribute: "sql"}.Suppress},
	}),
	CustomizeDiff: secrets.CustomizeDiff,
	CreateContext: func(ctx context.Context, d *schema.ResourceData, meta any) diag.Diagnostics {
		sql, err := statement.WithSecrets(d.Get("sql").(string), secrets.Get(d))
		if err != nil {
			return diag.FromErr(err)
		}
		created, err := meta.(*lifecycle.Server).Create(ctx, lifecycle.Definition{Text: sql})
		d.SetId(created.Key.String()) // empty if nothing was made
		return diag.FromErr(errors.Join(err, secrets.Remember(d)))
	},
	// Read, Update and Delete are left out.
}
