package sdkv2

import (
	"context"
	"crypto/rand"
	"errors"
	"sync"
	"sync/atomic"

	"github.com/hashicorp/go-cty/cty"
	"github.com/hashicorp/terraform-plugin-sdk/v2/diag"
	"github.com/hashicorp/terraform-plugin-sdk/v2/helper/schema"

	"github.com/ksqldiff/ksqldiff/identity"
	"github.com/ksqldiff/ksqldiff/terraform/internal/attribute"
	"github.com/ksqldiff/ksqldiff/terraform/internal/session"
	"github.com/ksqldiff/ksqldiff/terraform/lifecycle"
	"github.com/ksqldiff/ksqldiff/terraform/statement"
)

// Connect returns the server at a URL, with credentials from the environment as package
// client reads them, and sends nothing. lifecycle.New has more choices.
func Connect(url string) (*lifecycle.Server, error) {
	s, err := session.Connect(url)
	return (*lifecycle.Server)(s), err
}

// Resource returns a whole resource of a kind, which must be stream, table, source_stream,
// source_table or insert. The provider's meta must be the server, or have a method KSQL
// that returns it.
func Resource(kind string) *schema.Resource {
	shape, about := attribute.ShapeOf(kind), attribute.Descriptions
	if !shape.Kind.IsSource() && shape.Kind != identity.Insert {
		panic("ksqldiff has no ready SDKv2 resource of the kind " + kind)
	}
	name, text := shape.Keys()
	r := &ready{Identity: Identity{shape.Kind}}
	r.sql = SQL{Shape: statement.Shape(shape), Attribute: text, Name: name, Stored: "statement"}
	texts := &schema.Schema{Type: schema.TypeString}
	all := map[string]*schema.Schema{
		name: {
			Type: schema.TypeString, Required: true, ValidateDiagFunc: ValidateName, DiffSuppressFunc: SuppressName,
		},
		text:         r.sql.Schema(""),
		"properties": {Type: schema.TypeMap, Optional: true, Elem: texts},
		"allow":      {Type: schema.TypeSet, Optional: true, Elem: texts},
	}
	for _, key := range []string{"statement", "status", "query_id", "topic", "generation"} {
		all[key] = &schema.Schema{Type: schema.TypeString, Computed: true}
	}
	for key := range all {
		all[key].Description = about[key]
	}
	return &schema.Resource{
		Description: about["a "+kind], Schema: all, Identity: r.Schema(), Importer: r.Importer(),
		Timeouts:                       &schema.ResourceTimeout{Default: schema.DefaultTimeout(session.DefaultTimeout)},
		ValidateRawResourceConfigFuncs: []schema.ValidateRawResourceConfigFunc{r.validate},
		CustomizeDiff:                  r.plan,
		CreateContext:                  r.operation(r.create), ReadContext: r.operation(r.read),
		UpdateContext: r.operation(r.update), DeleteContext: r.operation(r.delete),
	}
}

type ready struct {
	Identity
	sql SQL
	// last is the server of the latest operation, as a validator is given none.
	last atomic.Pointer[session.Session]
	// planned holds the key of each object that has been planned. Terraform plans a
	// replacement once more as a create, and this SDK shows nothing that tells it from one.
	planned sync.Map
}

type plannedAs struct {
	server     *session.Session
	name, text string
}

func serverOf(meta any) *session.Session {
	server, _ := meta.(*lifecycle.Server)
	if holder, ok := meta.(interface{ KSQL() *lifecycle.Server }); ok {
		server = holder.KSQL()
	}
	return (*session.Session)(server)
}

func (r *ready) operation(
	run func(context.Context, *schema.ResourceData, *session.Session) error,
) func(context.Context, *schema.ResourceData, any) diag.Diagnostics {
	return func(ctx context.Context, d *schema.ResourceData, meta any) diag.Diagnostics {
		server := serverOf(meta)
		if server == nil {
			return diag.FromErr(session.ErrNoServer)
		}
		r.last.Store(server)
		return diag.FromErr(run(ctx, d, server))
	}
}

// arguments reads a config or a state as Terraform sent it, with nothing suppressed.
func (r *ready) arguments(raw cty.Value) session.Config {
	c := session.Config{Shape: attribute.Shape(r.sql.Shape)}
	if raw.IsNull() {
		return c
	}
	text := func(value cty.Value) string {
		if value.IsNull() || !value.IsKnown() {
			return ""
		}
		return value.AsString()
	}
	name, query, properties := raw.GetAttr(r.sql.Name), raw.GetAttr(r.sql.Attribute), raw.GetAttr("properties")
	c.Name, c.Text, c.Unknown = text(name), text(query), !name.IsKnown() || !query.IsKnown() || !properties.IsWhollyKnown()
	if !properties.IsNull() && properties.IsKnown() {
		c.Properties = map[string]string{}
		for key, value := range properties.AsValueMap() {
			c.Properties[key] = text(value)
		}
	}
	if allow := raw.GetAttr("allow"); !allow.IsNull() && allow.IsWhollyKnown() {
		for _, code := range allow.AsValueSlice() {
			c.Allow = append(c.Allow, text(code))
		}
	}
	return c
}

// validate runs between a resource's refresh and its plan, and is the one place where this SDK can warn.
func (r *ready) validate(
	ctx context.Context, req schema.ValidateResourceConfigFuncRequest, resp *schema.ValidateResourceConfigFuncResponse,
) {
	desired := r.arguments(req.RawConfig)
	resp.Diagnostics = diag.FromErr(session.ValidateHazards(desired.Allow))
	if server := r.last.Load(); server != nil {
		resp.Diagnostics = append(resp.Diagnostics, warnings(cty.GetAttrPath(r.sql.Name), server.Preview(ctx, desired))...)
	}
}

func (r *ready) plan(ctx context.Context, d *schema.ResourceDiff, meta any) (err error) {
	server, creating := serverOf(meta), d.Id() == ""
	if server == nil && creating { // it can be planned before its server is known
		return nil
	} else if server == nil {
		return session.ErrNoServer
	}
	e := session.Edit{Prior: r.arguments(d.GetRawState()), Desired: r.arguments(d.GetRawConfig())}
	as := plannedAs{server, e.Desired.Name, e.Desired.Text}
	if creating {
		earlier, _ := r.planned.LoadAndDelete(as)
		e.Key, e.Replace = earlier.(identity.Key)
	} else {
		e.Key, err = attribute.ParseID(r.Kind, d.Id())
		r.planned.Store(as, e.Key)
	}
	if err != nil {
		return err
	}
	planned, err := server.Plan(ctx, e)
	switch {
	case err != nil || creating && planned.Topic == "":
		return err
	case creating:
		return d.SetNew("topic", planned.Topic)
	case planned.Effect == attribute.Replace:
		return enforce(d, planned.Effect, "generation")
	case !planned.SameQuery:
		err = enforce(d, planned.Effect, "query_id")
	}
	return errors.Join(err, enforce(d, planned.Effect, "status"), enforce(d, planned.Effect, r.sql.Stored))
}

func (r *ready) describe(d *schema.ResourceData, o session.Object) error {
	err := errors.Join(r.Set(d, o.Key), r.sql.Remember(d, o.Stored),
		d.Set("status", o.Status), d.Set("query_id", o.QueryID), d.Set("topic", o.Topic))
	if get(d, "generation") == "" {
		return errors.Join(err, d.Set("generation", rand.Text()))
	}
	return err
}

func (r *ready) create(ctx context.Context, d *schema.ResourceData, server *session.Session) error {
	created, err := server.Create(ctx, r.arguments(d.GetRawConfig()))
	if created.Key.Name == "" {
		return err
	}
	return errors.Join(err, d.Set("generation", ""), r.describe(d, created))
}

func (r *ready) read(ctx context.Context, d *schema.ResourceData, server *session.Session) error {
	key, err := r.Key(d)
	if err != nil {
		return err
	}
	found, kept, err := server.Refresh(ctx, key, r.arguments(d.GetRawState()), get(d, r.sql.Stored))
	if errors.Is(err, session.ErrGone) {
		d.SetId("")
		return nil
	} else if err != nil {
		return err
	}
	return errors.Join(d.Set(r.sql.Name, kept.Name), d.Set(r.sql.Attribute, kept.Text),
		d.Set("properties", kept.Properties), r.describe(d, found))
}

func (r *ready) update(ctx context.Context, d *schema.ResourceData, server *session.Session) error {
	d.Partial(true) // or a failed update would save the new text
	key, err := r.Key(d)
	if err != nil {
		return err
	}
	e := session.Edit{Key: key, Prior: r.arguments(d.GetRawState()), Desired: r.arguments(d.GetRawConfig())}
	updated, err := server.Update(ctx, e)
	if err != nil {
		return err
	}
	d.Partial(false)
	return r.describe(d, updated)
}

func (r *ready) delete(ctx context.Context, d *schema.ResourceData, server *session.Session) error {
	key, err := r.Key(d)
	if err != nil {
		return err
	}
	return server.Delete(ctx, key)
}
