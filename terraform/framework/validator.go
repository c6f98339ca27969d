package framework

import (
	"context"

	"github.com/hashicorp/terraform-plugin-framework/schema/validator"

	"github.com/ksqldiff/ksqldiff/terraform/statement"
)

// Validator refuses text that is not one statement of the attribute's shape. Its
// message gives the place and quotes nothing.
func (s SQL) Validator() validator.String {
	return stringValidator{"must be valid KSQL", "Invalid KSQL", s.Shape.Validate}
}

// NameValidator refuses text that is not one KSQL name, bare or quoted.
func NameValidator() validator.String {
	return stringValidator{"must be a KSQL name", "Invalid KSQL name", statement.ValidateName}
}

// described gives a validator or a plan modifier its description.
type described string

func (d described) Description(context.Context) string         { return string(d) }
func (d described) MarkdownDescription(context.Context) string { return string(d) }

type stringValidator struct {
	described
	summary string
	check   func(string) error
}

func (v stringValidator) ValidateString(_ context.Context, req validator.StringRequest, resp *validator.StringResponse) {
	if !isSet(req.ConfigValue) {
		return
	}
	if err := v.check(req.ConfigValue.ValueString()); err != nil {
		resp.Diagnostics.AddAttributeError(req.Path, v.summary, err.Error())
	}
}
