package framework

import (
	"context"

	"github.com/hashicorp/terraform-plugin-framework/diag"
	"github.com/hashicorp/terraform-plugin-framework/path"
	"github.com/hashicorp/terraform-plugin-framework/resource"
	"github.com/hashicorp/terraform-plugin-framework/resource/schema"
	"github.com/hashicorp/terraform-plugin-framework/tfsdk"
	"github.com/hashicorp/terraform-plugin-framework/types"

	"github.com/ksqldiff/ksqldiff/terraform/statement"
)

// Secrets describes a write-only map of a connector's secret settings. Terraform
// keeps it out of plan and state, and so cannot see it change; a salted, slow
// digest in private state can.
type Secrets struct{ Attribute path.Path }

// Schema returns the optional, write-only attribute.
func (Secrets) Schema(description string) schema.MapAttribute {
	return schema.MapAttribute{ElementType: types.StringType, Optional: true, WriteOnly: true, Sensitive: true, Description: description}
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
func (s Secrets) get(ctx context.Context, config tfsdk.Config, diags *diag.Diagnostics) (secrets map[string]string, known bool) {
	var written types.Map
	diags.Append(config.GetAttribute(ctx, s.Attribute, &written)...)
	secrets, known = map[string]string{}, !written.IsUnknown()
	for key, value := range written.Elements() {
		if text, ok := value.(types.String); ok && isSet(text) {
			secrets[key] = text.ValueString()
		}
		known = known && !value.IsUnknown()
	}
	return secrets, known
}

// Remember keeps a digest of the secrets that the server now has.
func (s Secrets) Remember(ctx context.Context, private Private, secrets map[string]string) diag.Diagnostics {
	digest, err := statement.DigestSecrets(secrets)
	if err != nil {
		return diag.Diagnostics{diag.NewErrorDiagnostic("Cannot digest the secrets", err.Error())}
	}
	return writePrivate(ctx, private, s.privateKey(), digest)
}

// Compare decides what the secrets in config need, given those last remembered.
func (s Secrets) Compare(ctx context.Context, config tfsdk.Config, private Private) (statement.Decision, diag.Diagnostics) {
	var diags diag.Diagnostics
	secrets, known := s.get(ctx, config, &diags)
	if !known {
		return statement.NotKnownYet(), diags
	}
	digest := readPrivate(ctx, private, s.privateKey(), &diags)
	return statement.CompareSecrets(digest, secrets), diags
}

// ModifyPlan replaces the resource if a secret has changed. With no digest, as
// after an import, it plans an update, which should call [Secrets.Remember]. Call
// it after [RestoreComputed], with at least one computed attribute in changing.
func (s Secrets) ModifyPlan(ctx context.Context, req resource.ModifyPlanRequest, resp *resource.ModifyPlanResponse, changing ...path.Path) {
	if req.State.Raw.IsNull() || req.Plan.Raw.IsNull() {
		return
	}
	decision, diags := s.Compare(ctx, req.Config, req.Private)
	resp.Diagnostics.Append(append(diags, Diagnose(s.Attribute, decision)...)...)
	if decision.Action == statement.Replace {
		resp.RequiresReplace.Append(s.Attribute)
	}
	Enforce(ctx, resp, decision, changing...)
}

func (s Secrets) privateKey() string { return "ksqldiff/secrets/" + s.Attribute.String() }
