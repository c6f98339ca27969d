package acceptance_test

import (
	"context"
	"crypto/rand"
	"errors"
	"time"

	"github.com/hashicorp/terraform-plugin-sdk/v2/diag"
	"github.com/hashicorp/terraform-plugin-sdk/v2/helper/schema"

	"github.com/ksqldiff/ksqldiff/client"
	"github.com/ksqldiff/ksqldiff/identity"
	"github.com/ksqldiff/ksqldiff/terraform/lifecycle"
	"github.com/ksqldiff/ksqldiff/terraform/sdkv2"
	"github.com/ksqldiff/ksqldiff/terraform/statement"
)

// newSDKv2Provider plans without a catalog, so the tests cover that too.
func newSDKv2Provider() *schema.Provider {
	return &schema.Provider{
		Schema: map[string]*schema.Schema{
			"url":                {Type: schema.TypeString, Required: true},
			"dependency_timeout": {Type: schema.TypeString, Required: true},
		},
		ConfigureContextFunc: func(_ context.Context, d *schema.ResourceData) (any, diag.Diagnostics) {
			c, err := client.New(d.Get("url").(string))
			patience, timeErr := time.ParseDuration(d.Get("dependency_timeout").(string))
			return lifecycle.New(c, patience), diag.FromErr(errors.Join(err, timeErr))
		},
		ResourcesMap: map[string]*schema.Resource{"ksqlv2_stream": sdkv2Stream(), "ksqlv2_connector": sdkv2Connector()},
	}
}

func operation(run func(context.Context, *schema.ResourceData, *lifecycle.Server) error) func(context.Context, *schema.ResourceData, any) diag.Diagnostics {
	return func(ctx context.Context, d *schema.ResourceData, meta any) diag.Diagnostics {
		return diag.FromErr(run(ctx, d, meta.(*lifecycle.Server)))
	}
}

// sdkv2Resource has a name, an identity, Read and Delete.
func sdkv2Resource(id sdkv2.Identity, refresh func(context.Context, *schema.ResourceData, lifecycle.Object) error) *schema.Resource {
	return &schema.Resource{
		Schema: map[string]*schema.Schema{
			"name": {Type: schema.TypeString, Required: true, ForceNew: true, ValidateDiagFunc: sdkv2.ValidateName, DiffSuppressFunc: sdkv2.SuppressName},
		},
		Identity: id.Schema(),
		Importer: id.Importer(),
		ReadContext: operation(func(ctx context.Context, d *schema.ResourceData, server *lifecycle.Server) error {
			key, err := id.Key(d)
			if err != nil {
				return err
			}
			found, err := server.Read(ctx, key)
			if errors.Is(err, lifecycle.ErrGone) {
				d.SetId("")
				return nil
			} else if err == nil && d.Get("name") == "" {
				err = d.Set("name", found.Name)
			}
			if err != nil {
				return err
			}
			return refresh(ctx, d, found)
		}),
		DeleteContext: operation(func(ctx context.Context, d *schema.ResourceData, server *lifecycle.Server) error {
			key, err := id.Key(d)
			if err != nil {
				return err
			}
			return server.Delete(ctx, key)
		}),
	}
}

func sdkv2Stream() *schema.Resource {
	id := sdkv2.Identity{Kind: identity.Stream}
	sql := sdkv2.SQL{Shape: statement.Shape{Form: statement.AfterName, Kind: identity.Stream}, Attribute: "query", Name: "name", Stored: "statement"}
	definition := func(d *schema.ResourceData) lifecycle.Definition {
		return lifecycle.Definition{Shape: sql.Shape, Name: d.Get("name").(string), Text: d.Get("query").(string)}
	}
	r := sdkv2Resource(id, func(ctx context.Context, d *schema.ResourceData, found lifecycle.Object) error {
		if d.Get("generation") == "" {
			if err := d.Set("generation", rand.Text()); err != nil {
				return err
			}
		}
		return sql.Refresh(ctx, d, found.Stored)
	})
	r.Schema["name"].ForceNew = false // CustomizeDiff decides
	r.Schema["query"] = sql.Schema("The text after the name.")
	r.Schema["statement"] = &schema.Schema{Type: schema.TypeString, Computed: true}
	r.Schema["generation"] = &schema.Schema{Type: schema.TypeString, Computed: true}
	r.CustomizeDiff = sql.CustomizeDiff
	r.CreateContext = operation(func(ctx context.Context, d *schema.ResourceData, server *lifecycle.Server) error {
		created, err := server.Create(ctx, definition(d))
		if created.Key.Name == "" {
			return err
		}
		return errors.Join(err, id.Set(d, created.Key), sql.Remember(d, created.Stored), d.Set("generation", rand.Text()))
	})
	r.UpdateContext = operation(func(ctx context.Context, d *schema.ResourceData, server *lifecycle.Server) error {
		d.Partial(true)
		key, err := id.Key(d)
		if err != nil {
			return err
		}
		prior, _ := d.GetChange("query")
		updated, err := server.Update(ctx, key, prior.(string), definition(d))
		if err != nil {
			return err
		}
		d.Partial(false)
		return sql.Remember(d, updated.Stored)
	})
	return r
}

func sdkv2Connector() *schema.Resource {
	id := sdkv2.Identity{Kind: identity.Connector}
	secrets := sdkv2.Secrets{Settings: map[string]string{"password": "connection.password"}, Digest: "digest"}
	r := sdkv2Resource(id, func(context.Context, *schema.ResourceData, lifecycle.Object) error { return nil })
	r.Schema["class"] = &schema.Schema{Type: schema.TypeString, Required: true, ForceNew: true}
	secrets.AddTo(r.Schema)
	r.CustomizeDiff = secrets.CustomizeDiff
	r.CreateContext = operation(func(ctx context.Context, d *schema.ResourceData, server *lifecycle.Server) error {
		sql, err := statement.Connector(d.Get("name").(string), false, map[string]string{statement.ConnectorClass: d.Get("class").(string), "topics": "orders"})
		if err == nil {
			sql, err = statement.WithSecrets(sql, secrets.Get(d))
		}
		if err != nil {
			return err
		}
		created, err := server.Create(ctx, lifecycle.Definition{Text: sql})
		if created.Key.Name == "" {
			return err
		}
		return errors.Join(err, id.Set(d, created.Key), secrets.Remember(d))
	})
	r.UpdateContext = operation(func(_ context.Context, d *schema.ResourceData, _ *lifecycle.Server) error {
		return secrets.Remember(d)
	})
	return r
}
