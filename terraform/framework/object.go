package framework

import (
	"context"
	"encoding/json"
	"errors"
	"strings"

	"github.com/hashicorp/terraform-plugin-framework-timeouts/resource/timeouts"
	"github.com/hashicorp/terraform-plugin-framework/diag"
	"github.com/hashicorp/terraform-plugin-framework/path"
	"github.com/hashicorp/terraform-plugin-framework/resource"
	"github.com/hashicorp/terraform-plugin-framework/tfsdk"

	"github.com/ksqldiff/ksqldiff/identity"
	"github.com/ksqldiff/ksqldiff/terraform/internal/attribute"
	"github.com/ksqldiff/ksqldiff/terraform/internal/session"
)

// objectResource is a stream, a table, a type, an INSERT INTO query or a connector.
type objectResource struct {
	ready
	Identity
	shape attribute.Shape
}

func (r *objectResource) textPath() path.Path {
	_, key := r.shape.Keys()
	return path.Root(key)
}

func (r *objectResource) Create(ctx context.Context, req resource.CreateRequest, resp *resource.CreateResponse) {
	diags := &resp.Diagnostics
	ctx, cancel := limit(ctx, req.Config, diags, timeouts.Value.Create)
	defer cancel()
	if !r.connected(diags) {
		return
	}
	desired := r.arguments(rowOf(req.Config.Raw))
	created, err := r.server.Create(ctx, desired)
	failed(diags, "Cannot create the "+string(r.Kind), err)
	if created.Key.Name != "" {
		resp.State.Raw = fill(req.Plan.Raw, describe(rowOf(req.Plan.Raw), created))
		diags.Append(setIdentity(ctx, resp.Identity, created.Key)...)
		r.remember(ctx, resp.Private, created, desired, diags)
	}
}

func (r *objectResource) remember(
	ctx context.Context, private privateState, o session.Object, c session.Config, diags *diag.Diagnostics,
) {
	if r.Kind == identity.Connector {
		diags.Append(connectorSecrets.Remember(ctx, private, c.Secrets)...)
	} else {
		diags.Append(writePrivate(ctx, private, storedKey(r.textPath()), o.Stored)...)
	}
}

func (r *objectResource) Read(ctx context.Context, req resource.ReadRequest, resp *resource.ReadResponse) {
	key, diags := r.Key(ctx, req.State, resp.Identity)
	defer func() { resp.Diagnostics.Append(diags...) }()
	ctx, cancel := limit(ctx, req.State, &diags, timeouts.Value.Read)
	defer cancel()
	last := readPrivate(ctx, req.Private, storedKey(r.textPath()), &diags)
	if !r.connected(&diags) {
		return
	}
	state := rowOf(req.State.Raw)
	found, kept, err := r.server.Refresh(ctx, key, r.arguments(state), last)
	if errors.Is(err, session.ErrGone) {
		resp.State.RemoveResource(ctx)
	} else if !failed(&diags, "Cannot read "+key.String(), err) {
		r.setArguments(state, kept)
		resp.State.Raw = describe(state, found).raw()
		if r.Kind != identity.Connector {
			r.remember(ctx, resp.Private, found, kept, &diags)
		}
	}
}

// edit reads the way from a state, which may be null, to a config.
func (r *objectResource) edit(
	ctx context.Context, state tfsdk.State, config tfsdk.Config, private privateState, diags *diag.Diagnostics,
) session.Edit {
	e := session.Edit{Prior: r.arguments(rowOf(state.Raw)), Desired: r.arguments(rowOf(config.Raw))}
	if !state.Raw.IsNull() {
		key, more := r.Key(ctx, state, nil)
		diags.Append(more...)
		e.Key, e.Digest = key, readPrivate(ctx, private, secretsKey(connectorSecrets.Attribute), diags)
	}
	return e
}

func (r *objectResource) Update(ctx context.Context, req resource.UpdateRequest, resp *resource.UpdateResponse) {
	diags := &resp.Diagnostics
	ctx, cancel := limit(ctx, req.Config, diags, timeouts.Value.Update)
	defer cancel()
	e := r.edit(ctx, req.State, req.Config, req.Private, diags)
	diags.Append(append(setIdentity(ctx, resp.Identity, e.Key), resp.Private.SetKey(ctx, replacesKey, nil)...)...)
	if !r.connected(diags) {
		return
	}
	updated, err := r.server.Update(ctx, e)
	if !failed(diags, "Cannot update "+e.Key.String(), err) {
		resp.State.Raw = fill(req.Plan.Raw, describe(rowOf(req.Plan.Raw), updated))
		r.remember(ctx, resp.Private, updated, e.Desired, diags)
	}
}

func (r *objectResource) Delete(ctx context.Context, req resource.DeleteRequest, resp *resource.DeleteResponse) {
	key, diags := r.Key(ctx, req.State, nil)
	ctx, cancel := limit(ctx, req.State, &diags, timeouts.Value.Delete)
	defer cancel()
	if r.connected(&diags) {
		awaits := readReplacement(ctx, req.Private, &diags).Awaits
		failed(&diags, "Cannot delete "+key.String(), r.server.Delete(ctx, key, awaits...))
	}
	resp.Diagnostics.Append(diags...)
}

// MoveState takes over a resource of the same shape from any provider, such as one
// on SDKv2. It goes by the shape, not the provider's address, which OpenTofu does
// not pass in full. The next Read fills in the rest.
func (r *objectResource) MoveState(context.Context) []resource.StateMover {
	move := func(ctx context.Context, req resource.MoveStateRequest, resp *resource.MoveStateResponse) {
		var source struct {
			ID, Name, Into, Query string
			Properties            map[string]string
		}
		if !strings.HasSuffix(req.SourceTypeName, "_"+r.name) || req.SourceRawState == nil ||
			json.Unmarshal(req.SourceRawState.JSON, &source) != nil || source.Query == "" {
			return // the framework reports that no mover fits
		}
		moved, id := session.Config{Name: source.Name, Text: source.Query}, source.Name
		if r.Kind == identity.Insert {
			moved.Name, id = source.Into, source.ID
		}
		if len(source.Properties) > 0 {
			moved.Properties = source.Properties
		}
		key, err := attribute.ParseID(r.Kind, id)
		if !failed(&resp.Diagnostics, "Cannot move the resource", err) {
			state := rowOf(resp.TargetState.Raw)
			r.setArguments(state, moved)
			resp.TargetState.Raw = state.raw()
			resp.Diagnostics.Append(r.Set(ctx, &resp.TargetState, resp.TargetIdentity, key)...)
		}
	}
	return []resource.StateMover{{StateMover: move}}
}
