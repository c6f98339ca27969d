package framework

import (
	"context"
	"time"

	"github.com/hashicorp/terraform-plugin-framework-timeouts/resource/timeouts"
	"github.com/hashicorp/terraform-plugin-framework/diag"
	"github.com/hashicorp/terraform-plugin-framework/path"
	"github.com/hashicorp/terraform-plugin-framework/resource"
	"github.com/hashicorp/terraform-plugin-framework/resource/schema"
	"github.com/hashicorp/terraform-plugin-framework/types"

	"github.com/ksqldiff/ksqldiff/terraform/internal/attribute"
	"github.com/ksqldiff/ksqldiff/terraform/internal/session"
	"github.com/ksqldiff/ksqldiff/terraform/lifecycle"
)

// Connect returns the server at a URL, with credentials from the environment as package
// client reads them, and sends nothing. lifecycle.New has more choices.
func Connect(url string) (*lifecycle.Server, error) {
	s, err := session.Connect(url)
	return (*lifecycle.Server)(s), err
}

// Resource returns a whole resource, for a provider's list of them. Its type name ends in
// kind, which must be stream, table, source_stream, source_table, insert, type, connector or
// script. The provider's ResourceData must be the server, or have a method KSQL that returns it.
func Resource(kind string) func() resource.Resource {
	if kind == "script" {
		return func() resource.Resource { return &scriptResource{ready{name: kind}} }
	}
	shape := attribute.ShapeOf(kind)
	return func() resource.Resource { return &objectResource{ready{name: kind}, Identity{shape.Kind}, shape} }
}

// ready is what the ready resources share.
type ready struct {
	name string
	// server is nil until the provider's configuration is known.
	server *session.Session
}

func (r *ready) Metadata(_ context.Context, req resource.MetadataRequest, resp *resource.MetadataResponse) {
	resp.TypeName = req.ProviderTypeName + "_" + r.name
}

func (r *ready) Configure(_ context.Context, req resource.ConfigureRequest, _ *resource.ConfigureResponse) {
	r.configure(req.ProviderData)
}

func (r *ready) configure(providerData any) {
	server, _ := providerData.(*lifecycle.Server)
	if holder, ok := providerData.(interface{ KSQL() *lifecycle.Server }); ok {
		server = holder.KSQL()
	}
	r.server = (*session.Session)(server)
}

// connected adds an error if there is no server, and reports whether there has been none so far.
func (r *ready) connected(diags *diag.Diagnostics) bool {
	if r.server == nil {
		return !failed(diags, "The provider is not configured", session.ErrNoServer)
	}
	return !diags.HasError()
}

// limit returns ctx under one of the resource's timeouts.
func limit(ctx context.Context, from attributes, diags *diag.Diagnostics,
	which func(timeouts.Value, context.Context, time.Duration) (time.Duration, diag.Diagnostics),
) (context.Context, context.CancelFunc) {
	var configured timeouts.Value
	diags.Append(from.GetAttribute(ctx, path.Root("timeouts"), &configured)...)
	duration, more := which(configured, ctx, session.DefaultTimeout)
	diags.Append(more...)
	return context.WithTimeout(ctx, duration)
}

func allowAttribute(description string) schema.SetAttribute {
	return schema.SetAttribute{ElementType: types.StringType, Optional: true, Description: description}
}

func validateAllow(config row, diags *diag.Diagnostics) {
	if config.known("allow") {
		report(diags, path.Root("allow"), nil, "Unknown hazard", session.ValidateHazards(config.list("allow")))
	}
}
