package example

import (
	"context"

	"github.com/hashicorp/terraform-plugin-sdk/v2/diag"
	"github.com/hashicorp/terraform-plugin-sdk/v2/helper/schema"

	"github.com/ksqldiff/ksqldiff/identity"
	"github.com/ksqldiff/ksqldiff/terraform/lifecycle"
)

// Stream returns the manual's resource.
func Stream() *schema.Resource { return stream }

// Connector returns the manual's connector, with what the manual leaves out.
func Connector() *schema.Resource {
	connector.ReadContext = schema.NoopContext
	connector.UpdateContext = func(_ context.Context, d *schema.ResourceData, _ any) diag.Diagnostics {
		return diag.FromErr(secrets.Remember(d))
	}
	connector.DeleteContext = func(ctx context.Context, d *schema.ResourceData, meta any) diag.Diagnostics {
		key, err := identity.ParseKey(d.Id())
		if err == nil {
			err = meta.(*lifecycle.Server).Delete(ctx, key)
		}
		return diag.FromErr(err)
	}
	return connector
}
