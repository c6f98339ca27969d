package framework

import (
	"context"
	"crypto/rand"
	"errors"

	"github.com/hashicorp/terraform-plugin-framework-timeouts/resource/timeouts"
	"github.com/hashicorp/terraform-plugin-framework/attr"
	"github.com/hashicorp/terraform-plugin-framework/path"
	"github.com/hashicorp/terraform-plugin-framework/resource"
	"github.com/hashicorp/terraform-plugin-framework/resource/schema"
	"github.com/hashicorp/terraform-plugin-framework/schema/validator"
	"github.com/hashicorp/terraform-plugin-framework/types"
	"github.com/hashicorp/terraform-plugin-go/tftypes"

	"github.com/ksqldiff/ksqldiff/identity"
	"github.com/ksqldiff/ksqldiff/terraform/internal/attribute"
	"github.com/ksqldiff/ksqldiff/terraform/internal/session"
)

// This file gives the ready resource for one object its attributes, and reads and writes them.

var (
	computed   = []string{"id", "status", "query_id", "topic", "generation", "with", "columns", "class"}
	columnType = types.ObjectType{AttrTypes: map[string]attr.Type{
		"name": types.StringType, "type": types.StringType, "key": types.BoolType,
	}}
	connectorSecrets = Secrets{path.Root("secrets")}
	connectorTypes   = map[bool]string{true: "source", false: "sink"}
)

func (r *objectResource) Schema(ctx context.Context, _ resource.SchemaRequest, resp *resource.SchemaResponse) {
	about := attribute.Descriptions
	output := func(key string) schema.Attribute {
		return schema.StringAttribute{Computed: true, Description: about[key]}
	}
	input := func(description string, checks ...validator.String) schema.Attribute {
		return schema.StringAttribute{Required: true, Description: description, Validators: checks}
	}
	name, text := r.shape.Keys()
	all := map[string]schema.Attribute{"id": output("id"), "status": output("status")}
	all[name] = input(about[name], NameValidator())
	resp.Schema = schema.Schema{
		Description: about["a "+r.name], Attributes: all, Blocks: map[string]schema.Block{"timeouts": timeouts.BlockAll(ctx)},
	}
	if r.Kind == identity.Connector {
		all["type"], all["class"] = input(`"source" or "sink".`), output("class")
		all["config"] = schema.MapAttribute{ElementType: types.StringType, Required: true, Description: about["config"]}
		all["secrets"] = connectorSecrets.Schema(about["secrets"])
		return
	}
	all[text] = input(about[text], stringValidator{"valid KSQL", r.shape.Validate})
	if r.Kind == identity.Type {
		return
	}
	texts := types.StringType
	all["properties"] = schema.MapAttribute{ElementType: texts, Optional: true, Description: about["properties"]}
	all["query_id"] = output("query_id")
	if r.Kind.IsSource() {
		all["allow"], all["topic"], all["generation"] = allowAttribute(about["allow"]), output("topic"), output("generation")
		all["with"] = schema.MapAttribute{ElementType: texts, Computed: true, Description: about["with"]}
		all["columns"] = schema.ListAttribute{ElementType: columnType, Computed: true, Description: about["columns"]}
	}
}

func (r *objectResource) ValidateConfig(
	_ context.Context, req resource.ValidateConfigRequest, resp *resource.ValidateConfigResponse,
) {
	config := rowOf(req.Config.Raw)
	validateAllow(config, &resp.Diagnostics)
	if c := r.arguments(config); r.Kind == identity.Connector && !c.Unknown {
		_, err := c.Parse()
		if config.text("type") != connectorTypes[c.Shape.Source] {
			err = errors.New(`expected the type "source" or "sink"`)
		}
		failed(&resp.Diagnostics, "Invalid connector", err)
	}
}

// arguments reads a config or a state. A plan will not do: it holds the old text wherever
// the new one means the same.
func (r *objectResource) arguments(from row) session.Config {
	name, text := r.shape.Keys()
	c := session.Config{
		Shape: r.shape, Name: from.text(name), Text: from.text(text), Properties: from.table("properties"),
		Settings: from.table("config"), Secrets: from.table("secrets"), Allow: from.list("allow"),
		Unknown: !from.known(name, text, "properties", "type", "config", "secrets"),
	}
	if r.Kind == identity.Connector {
		c.Shape.Source = from.text("type") == connectorTypes[true]
	}
	return c
}

// setArguments changes only those that differ, so that a null stays one.
func (r *objectResource) setArguments(into row, c session.Config) {
	name, key := r.shape.Keys()
	into.set(name, c.Name)
	into.set(key, c.Text)
	if into.table("properties") == nil && c.Properties != nil {
		into.set("properties", table(c.Properties, text))
	}
	if into.table("config") == nil && c.Settings != nil {
		into.set("config", table(c.Settings, text))
		into.set("type", connectorTypes[c.Shape.Source])
	}
}

// describe sets the computed attributes.
func describe(into row, o session.Object) row {
	into.set("id", o.Key.String())
	into.set("status", o.Status)
	into.set("query_id", o.QueryID)
	into.set("class", o.Class)
	into.set("topic", o.Topic)
	into.set("with", table(o.With, text))
	into.set("columns", list(o.Columns, column))
	if into.text("generation") == "" {
		into.set("generation", rand.Text()) // a server has no mark of when it made a source
	}
	return into
}

func column(c session.Column) tftypes.Value {
	return tftypes.NewValue(columnType.TerraformType(context.Background()), map[string]tftypes.Value{
		"name": text(c.Name), "type": textOrUnknown(c.Type), "key": tftypes.NewValue(tftypes.Bool, c.Key),
	})
}

// ListObjects is for a provider's list resource, which needs a later framework than this
// package does. It returns the state that an import would give each object, given a null one.
func (r *objectResource) ListObjects(ctx context.Context, null tftypes.Value) (map[identity.Key]tftypes.Value, error) {
	if r.server == nil {
		return nil, session.ErrNoServer
	}
	objects, err := r.server.List(ctx, r.Kind)
	states := map[identity.Key]tftypes.Value{}
	for _, o := range objects {
		if !r.Kind.IsSource() || o.Source == r.shape.Source {
			state := rowOf(null)
			r.setArguments(state, o.Arguments(r.arguments(state), ""))
			states[o.Key] = describe(state, o).raw()
		}
	}
	return states, err
}
