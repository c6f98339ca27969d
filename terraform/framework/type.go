package framework

import (
	"context"

	"github.com/hashicorp/terraform-plugin-framework/attr"
	"github.com/hashicorp/terraform-plugin-framework/diag"
	"github.com/hashicorp/terraform-plugin-framework/types/basetypes"
	"github.com/hashicorp/terraform-plugin-go/tftypes"
)

// Type returns the attribute's custom type, whose values are [Value]s.
func (s SQL) Type() basetypes.StringTypable { return sqlType{sql: &s} }

// Value is KSQL text in a resource's model. The zero Value is null.
type Value struct {
	basetypes.StringValue
	sql *SQL // nil means the zero SQL
}

var _ basetypes.StringValuableWithSemanticEquals = Value{}

// Type returns the value's type.
func (v Value) Type(context.Context) attr.Type { return sqlType{sql: v.sql} }

// Equal reports whether other is the very same text.
func (v Value) Equal(other attr.Value) bool {
	o, ok := other.(Value)
	return ok && v.StringValue.Equal(o.StringValue)
}

// StringSemanticEquals reports whether v, which a provider took from the server,
// is what prior asks for; the framework then keeps prior. It is never asked while
// planning. v may be the whole statement even where the attribute holds a part.
func (v Value) StringSemanticEquals(ctx context.Context, prior basetypes.StringValuable) (bool, diag.Diagnostics) {
	written, diags := prior.ToStringValue(ctx)
	if written.Equal(v.StringValue) {
		return true, diags
	}
	shape := sqlType{sql: v.sql}.described().shape(ctx, &diags)
	return !diags.HasError() && shape.Matches("", written.ValueString(), v.ValueString()), diags
}

type sqlType struct {
	basetypes.StringType
	sql *SQL
}

func (t sqlType) described() SQL {
	if t.sql == nil {
		return SQL{}
	}
	return *t.sql
}

func (t sqlType) String() string { return "ksqldiff.SQL" }

// Equal ignores the description, so that a zero Value fits any SQL attribute.
func (t sqlType) Equal(other attr.Type) bool {
	_, ok := other.(sqlType)
	return ok
}

func (t sqlType) ValueType(context.Context) attr.Value { return Value{sql: t.sql} }

func (t sqlType) ValueFromString(
	_ context.Context, in basetypes.StringValue,
) (basetypes.StringValuable, diag.Diagnostics) {
	return Value{in, t.sql}, nil
}

func (t sqlType) ValueFromTerraform(ctx context.Context, in tftypes.Value) (attr.Value, error) {
	value, err := t.StringType.ValueFromTerraform(ctx, in)
	text, _ := value.(basetypes.StringValue)
	return Value{text, t.sql}, err
}
