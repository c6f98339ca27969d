package example

import (
	"context"

	"github.com/hashicorp/terraform-plugin-framework/resource"

	"github.com/ksqldiff/ksqldiff/identity"
	"github.com/ksqldiff/ksqldiff/terraform/framework"
	"github.com/ksqldiff/ksqldiff/terraform/lifecycle"
)

// Stream returns the manual's resource, with what the manual leaves out.
func Stream() resource.Resource { return &stream{Identity: framework.Identity{Kind: identity.Stream}} }

func (stream) Metadata(_ context.Context, req resource.MetadataRequest, resp *resource.MetadataResponse) {
	resp.TypeName = req.ProviderTypeName + "_stream"
}

func (s *stream) Configure(_ context.Context, req resource.ConfigureRequest, _ *resource.ConfigureResponse) {
	s.server, _ = req.ProviderData.(*lifecycle.Server)
}
