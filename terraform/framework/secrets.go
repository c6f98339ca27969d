package framework

import (
	"context"

	"github.com/hashicorp/terraform-plugin-framework/diag"
	"github.com/hashicorp/terraform-plugin-framework/path"
	"github.com/hashicorp/terraform-plugin-framework/resource"
	"github.com/hashicorp/terraform-plugin-framework/resource/schema"
	"github.com/hashicorp/terraform-plugin-framework/tfsdk"
	"github.com/hashicorp/terraform-plugin-framework/types"

	"github.com/ksqldiff/ksqldiff/terraform/internal/attribute"
)

// Secrets describes a write-only map of a connector's secret settings. Terraform
// keeps it out of plan and state, and so cannot see it change; a salted, slow
// digest in private state can.
type Secrets struct{ Attribute path.Path }

// Schema returns the optional, write-only attribute.
func (Secrets) Schema(description string) schema.MapAttribute {
	return schema.MapAttribute{
		ElementType: types.StringType, Optional: true, WriteOnly: true, Sensitive: true, Description: description,
	}
}

// Get returns the secrets in Create or Update, for statement.WithSecrets.
func (s Secrets) Get(ctx context.Context, config tfsdk.Config) (map[string]string, diag.Diagnostics) {
	var diags diag.Diagnostics
	secrets, known := s.get(ctx, config, &diags)
	if !known {
		diags.AddAttributeError(s.Attribute, "Unknown secret", "A secret is not known yet.")
	}
	return secrets, diags
}

// get reads by hand, since the framework's conversion errors can quote values.
func (s Secrets) get(ctx context.Context, config tfsdk.Config, diags *diag.Diagnostics) (map[string]string, bool) {
	var written types.Map
	diags.Append(config.GetAttribute(ctx, s.Attribute, &written)...)
	if diags.HasError() {
		return nil, true
	}
	raw, _ := written.ToTerraformValue(ctx) // a map of strings always converts
	return stringMap(raw), raw.IsFullyKnown()
}

// Remember keeps a digest of the secrets that the server now has.
func (s Secrets) Remember(ctx context.Context, private privateState, secrets map[string]string) diag.Diagnostics {
	digest, err := attribute.DigestSecrets(secrets)
	if err != nil {
		return diag.Diagnostics{diag.NewErrorDiagnostic("Cannot digest the secrets", err.Error())}
	}
	return writePrivate(ctx, private, secretsKey(s.Attribute), digest)
}

// ModifyPlan replaces the resource if a secret has changed. With no digest, as
// after an import, it plans an update, which should call [Secrets.Remember]. Call
// it after [RestoreComputed], with at least one computed attribute in changing.
func (s Secrets) ModifyPlan(
	ctx context.Context, req resource.ModifyPlanRequest, resp *resource.ModifyPlanResponse, changing ...path.Path,
) {
	if req.State.Raw.IsNull() || req.Plan.Raw.IsNull() {
		return
	}
	change := attribute.NotKnownYet(s.Attribute.String())
	if secrets, known := s.get(ctx, req.Config, &resp.Diagnostics); known {
		change = attribute.CompareSecrets(readPrivate(ctx, req.Private, secretsKey(s.Attribute), &resp.Diagnostics), secrets)
	}
	report(&resp.Diagnostics, s.Attribute, change.Notes, "", nil)
	enforce(ctx, resp, change.Effect, changing)
}
