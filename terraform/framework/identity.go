package framework

import (
	"context"

	"github.com/hashicorp/terraform-plugin-framework/diag"
	"github.com/hashicorp/terraform-plugin-framework/path"
	"github.com/hashicorp/terraform-plugin-framework/resource"
	"github.com/hashicorp/terraform-plugin-framework/resource/identityschema"
	"github.com/hashicorp/terraform-plugin-framework/tfsdk"

	"github.com/ksqldiff/ksqldiff/identity"
	"github.com/ksqldiff/ksqldiff/terraform/internal/attribute"
)

// Identity keeps a resource's identity, { name = "ORDERS" }, and its computed "id"
// attribute, "stream:ORDERS". Both have one spelling, so no respelling changes
// them. Embedded in a resource, it gives it IdentitySchema and ImportState.
type Identity struct{ Kind identity.Kind }

var (
	idPath   = path.Root("id")
	namePath = path.Root("name")
)

// IdentitySchema declares the identity.
func (Identity) IdentitySchema(
	_ context.Context, _ resource.IdentitySchemaRequest, resp *resource.IdentitySchemaResponse,
) {
	resp.IdentitySchema = identityschema.Schema{Attributes: map[string]identityschema.Attribute{
		"name": identityschema.StringAttribute{RequiredForImport: true, Description: "The name, written as in KSQL."},
	}}
}

// ImportState imports by identity or by ID, which may be a name alone. It sets
// just the ID, and leaves the other attributes to Read.
func (i Identity) ImportState(
	ctx context.Context, req resource.ImportStateRequest, resp *resource.ImportStateResponse,
) {
	id := req.ID
	if id == "" && req.Identity != nil {
		id = stringAt(ctx, req.Identity, namePath, &resp.Diagnostics).ValueString()
	}
	key, err := attribute.ParseID(i.Kind, id)
	if !failed(&resp.Diagnostics, "Invalid import ID", err) {
		resp.Diagnostics.Append(i.Set(ctx, &resp.State, resp.Identity, key)...)
	}
}

// Set writes the ID and the identity. Call it in Create.
func (Identity) Set(
	ctx context.Context, state *tfsdk.State, target *tfsdk.ResourceIdentity, key identity.Key,
) diag.Diagnostics {
	diags := state.SetAttribute(ctx, idPath, key.String())
	return append(diags, setIdentity(ctx, target, key)...)
}

// Key returns the key that the ID in state stands for, and writes the identity
// from it, which upgrades a state that has only an ID. Call it first in Read and
// Update: the framework demands an identity even of a resource that Read removes.
// target may be nil, as in Delete.
func (i Identity) Key(
	ctx context.Context, state tfsdk.State, target *tfsdk.ResourceIdentity,
) (identity.Key, diag.Diagnostics) {
	var diags diag.Diagnostics
	key, err := attribute.ParseID(i.Kind, stringAt(ctx, state, idPath, &diags).ValueString())
	if failed(&diags, "Invalid ID in state", err) {
		return key, diags
	}
	return key, append(diags, setIdentity(ctx, target, key)...)
}

func setIdentity(ctx context.Context, target *tfsdk.ResourceIdentity, key identity.Key) diag.Diagnostics {
	if target == nil {
		return nil
	}
	return target.SetAttribute(ctx, namePath, attribute.NameOf(key))
}
