package framework

import (
	"context"

	"github.com/hashicorp/terraform-plugin-framework/diag"
	"github.com/hashicorp/terraform-plugin-framework/path"
	"github.com/hashicorp/terraform-plugin-framework/schema/validator"

	"github.com/ksqldiff/ksqldiff/terraform/internal/attribute"
)

const cannotPlan = "Cannot plan this change"

// failed adds err, if any, and reports whether there has been an error so far.
func failed(diags *diag.Diagnostics, summary string, err error) bool {
	if err != nil {
		diags.AddError(summary, err.Error())
	}
	return diags.HasError()
}

// report adds the notes on an attribute, and its error if there is one.
func report(diags *diag.Diagnostics, at path.Path, notes []attribute.Note, summary string, err error) {
	for _, note := range notes {
		diags.AddAttributeWarning(at, note.Summary, note.Detail)
	}
	if err != nil {
		diags.AddAttributeError(at, summary, err.Error())
	}
}

// described gives a validator or a plan modifier its description.
type described string

func (d described) Description(context.Context) string         { return string(d) }
func (d described) MarkdownDescription(context.Context) string { return string(d) }

type stringValidator struct {
	described
	check func(string) ([]attribute.Note, error)
}

func (v stringValidator) ValidateString(
	_ context.Context, req validator.StringRequest, resp *validator.StringResponse,
) {
	if isSet(req.ConfigValue) {
		notes, err := v.check(req.ConfigValue.ValueString())
		report(&resp.Diagnostics, req.Path, notes, "Expected "+string(v.described), err)
	}
}
