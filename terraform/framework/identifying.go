package framework

import (
	"context"
	"strconv"
	"strings"

	"github.com/hashicorp/terraform-plugin-framework/attr"
	"github.com/hashicorp/terraform-plugin-framework/diag"
	"github.com/hashicorp/terraform-plugin-framework/resource/schema/planmodifier"
	"github.com/hashicorp/terraform-plugin-framework/types"
	"github.com/hashicorp/terraform-plugin-framework/types/basetypes"

	"github.com/ksqldiff/ksqldiff/identity"
)

// Identifying is a plan modifier for a list or set of nested objects, as
// attributes or blocks. It pairs planned and prior elements by key, where the
// framework pairs them by position, so computed values follow their element
// through a reorder, an insert or a delete. It takes linear time.
//
// If every element has an equivalent prior one, the prior collection is planned.
// Otherwise the configuration's order and spelling are, each known element has its
// prior computed values, and a new one has unknown values. So does an element whose
// key is unknown or is shared with another.
//
// It suits computed values that an update leaves alone, such as IDs. Do not put
// UseStateForUnknown inside the elements: it runs later, and goes by position.
type Identifying struct {
	// Keys names the attributes that together identify an element.
	Keys []string
	// Canonical gives, by name, the one spelling of a string attribute, such as
	// statement.CanonicalName. Other attributes are compared exactly.
	Canonical map[string]func(string) string
	// Unordered says that a list's order has no meaning, so that a reorder alone
	// plans nothing. The order of a stream's columns does have meaning.
	Unordered bool
}

var (
	_ planmodifier.List = Identifying{}
	_ planmodifier.Set  = Identifying{}
)

// Description describes the modifier.
func (m Identifying) Description(context.Context) string {
	return "Elements are identified by " + strings.Join(m.Keys, ", ") + "."
}

// MarkdownDescription describes the modifier.
func (m Identifying) MarkdownDescription(ctx context.Context) string { return m.Description(ctx) }

// PlanModifyList aligns a list.
func (m Identifying) PlanModifyList(
	ctx context.Context, req planmodifier.ListRequest, resp *planmodifier.ListResponse,
) {
	if !isSet(req.ConfigValue) || !isSet(req.PlanValue) || !isSet(req.StateValue) {
		return
	}
	a := aligner{m, req.PlanValue.ElementType(ctx), &resp.Diagnostics}
	planned, same := a.align(ctx, req.ConfigValue.Elements(), req.PlanValue.Elements(), req.StateValue.Elements())
	if same {
		resp.PlanValue = req.StateValue
	} else {
		list, diags := types.ListValue(a.elementType, planned)
		resp.PlanValue, resp.Diagnostics = list, append(resp.Diagnostics, diags...)
	}
}

// PlanModifySet aligns a set.
func (m Identifying) PlanModifySet(ctx context.Context, req planmodifier.SetRequest, resp *planmodifier.SetResponse) {
	if !isSet(req.ConfigValue) || !isSet(req.PlanValue) || !isSet(req.StateValue) {
		return
	}
	m.Unordered = true
	a := aligner{m, req.PlanValue.ElementType(ctx), &resp.Diagnostics}
	planned, same := a.align(ctx, req.ConfigValue.Elements(), req.PlanValue.Elements(), req.StateValue.Elements())
	if same {
		resp.PlanValue = req.StateValue
	} else {
		set, diags := types.SetValue(a.elementType, planned)
		resp.PlanValue, resp.Diagnostics = set, append(resp.Diagnostics, diags...)
	}
}

type aligner struct {
	Identifying
	elementType attr.Type
	diags       *diag.Diagnostics
}

// objectType is the type of a nested object, which may be a custom one.
type objectType interface {
	basetypes.ObjectTypable
	AttributeTypes() map[string]attr.Type
}

// attributeMap holds an object's attributes. It is nil for a null or unknown one.
type attributeMap = map[string]attr.Value

// element is a nested object. Its key is "" if it has no usable one.
type element struct {
	key        string
	attributes attributeMap
}

// align returns plan with prior computed values, and whether it is equivalent to state.
func (a aligner) align(ctx context.Context, config, plan, state []attr.Value) (aligned []attr.Value, same bool) {
	kind, ok := a.elementType.(objectType)
	if !ok {
		a.diags.AddError("Not a collection of objects", "The provider identifies by key elements that are no objects.")
		return plan, false
	}
	// The elements of a set's config and plan may be in different orders too.
	configured := make(map[string]attributeMap, len(config))
	for _, e := range a.elements(ctx, config) {
		configured[e.key] = e.attributes
	}
	planned, prior := a.elements(ctx, plan), a.elements(ctx, state)
	pairs := identity.Align(prior, planned, func(e element) string { return e.key })
	for _, key := range append(pairs.Duplicates, "") {
		delete(configured, key)
	}
	same = len(pairs.Added)+len(pairs.Removed) == 0 && (a.Unordered || len(pairs.Moved) == 0)
	for _, pair := range append(pairs.Kept, pairs.Moved...) {
		written, equivalent := configured[planned[pair.New].key]
		if equivalent {
			now, before := planned[pair.New].attributes, prior[pair.Old].attributes
			plan[pair.New], equivalent = a.fill(ctx, kind, written, now, before, a.Canonical)
		}
		same = same && equivalent
	}
	return plan, same
}

// fill returns the planned object with the prior values of what is computed in it,
// at any depth of objects, and whether it is then equivalent to the prior one.
func (a aligner) fill(
	ctx context.Context, kind objectType, written, planned, prior attributeMap, canonical map[string]func(string) string,
) (attr.Value, bool) {
	kinds, same := kind.AttributeTypes(), true
	for name, value := range planned {
		before, equivalent := prior[name], true
		inner, nested := kinds[name].(objectType)
		switch spell := canonical[name]; {
		case value.IsUnknown() && written[name].IsNull():
			planned[name] = before
		case nested && isSet(written[name]) && isSet(value) && isSet(before):
			planned[name], equivalent = a.fill(ctx, inner,
				a.attributes(ctx, written[name]), a.attributes(ctx, value), a.attributes(ctx, before), nil)
		case spell != nil && isSet(value) && isSet(before):
			equivalent = a.text(ctx, value, spell) == a.text(ctx, before, spell)
		default:
			equivalent = value.Equal(before)
		}
		same = same && equivalent
	}
	plain, diags := types.ObjectValue(kinds, planned)
	filled, more := kind.ValueFromObject(ctx, plain)
	a.diags.Append(append(diags, more...)...)
	return filled, same
}

func (a aligner) elements(ctx context.Context, values []attr.Value) []element {
	elements := make([]element, len(values))
	for i, value := range values {
		if attributes := a.attributes(ctx, value); attributes != nil {
			elements[i] = element{a.key(ctx, attributes), attributes}
		}
	}
	return elements
}

// attributes returns a copy of an object's attributes, or nil if value is no known object.
func (a aligner) attributes(ctx context.Context, value attr.Value) attributeMap {
	valuable, ok := value.(basetypes.ObjectValuable)
	if !ok || !isSet(value) {
		return nil
	}
	object, diags := valuable.ToObjectValue(ctx)
	a.diags.Append(diags...)
	return object.Attributes()
}

func (a aligner) key(ctx context.Context, attributes attributeMap) string {
	var key []byte
	for _, name := range a.Keys {
		value, ok := attributes[name]
		if !ok {
			a.diags.AddError("No such identifying attribute", "The provider identifies elements by "+name+".")
		}
		if !ok || value.IsUnknown() {
			return ""
		}
		key = strconv.AppendQuote(strconv.AppendBool(key, value.IsNull()), a.text(ctx, value, a.Canonical[name]))
	}
	return string(key)
}

func (a aligner) text(ctx context.Context, value attr.Value, spell func(string) string) string {
	valuable, ok := value.(basetypes.StringValuable)
	if !ok || spell == nil {
		return value.String()
	}
	text, diags := valuable.ToStringValue(ctx)
	a.diags.Append(diags...)
	return spell(text.ValueString())
}
