package provider

import (
	"context"

	"github.com/hashicorp/terraform-plugin-framework/function"

	"github.com/ksqldiff/ksqldiff/normalize"
)

// normalizeFunction uses no server, since Terraform calls functions on a provider
// that it has not configured.
type normalizeFunction struct{}

func (normalizeFunction) Metadata(_ context.Context, _ function.MetadataRequest, resp *function.MetadataResponse) {
	resp.Name = "normalize"
}

func (normalizeFunction) Definition(
	_ context.Context, _ function.DefinitionRequest, resp *function.DefinitionResponse,
) {
	resp.Definition = function.Definition{
		Summary:    "Returns the canonical text of KSQL.",
		Parameters: []function.Parameter{function.StringParameter{Name: "sql", Description: "A statement or a script."}},
		Return:     function.StringReturn{},
	}
}

func (normalizeFunction) Run(ctx context.Context, req function.RunRequest, resp *function.RunResponse) {
	var sql string
	resp.Error = req.Arguments.Get(ctx, &sql)
	if resp.Error != nil {
		return
	}
	text, err := normalize.String(sql)
	if err != nil {
		resp.Error = function.NewArgumentFuncError(0, err.Error())
		return
	}
	resp.Error = resp.Result.Set(ctx, text)
}
