package framework

import (
	"maps"

	"github.com/hashicorp/terraform-plugin-go/tftypes"
)

// row is the top-level values of a config, a plan or a state. The ready resources differ in
// which attributes they have, so reading one that is missing gives nothing, and setting it does nothing.
type row struct {
	kind   tftypes.Object
	values map[string]tftypes.Value
}

// rowOf gives a row of nulls for a value that is null.
func rowOf(raw tftypes.Value) row {
	kind, _ := raw.Type().(tftypes.Object)
	r := row{kind, maps.Clone(as[map[string]tftypes.Value](raw))}
	if raw.IsNull() {
		r.values = map[string]tftypes.Value{}
		for key, kind := range kind.AttributeTypes {
			r.values[key] = tftypes.NewValue(kind, nil)
		}
	}
	return r
}

// as gives the zero T for a value that is missing, null or unknown.
func as[T any](value tftypes.Value) (result T) {
	if value.IsKnown() && !value.IsNull() {
		_ = value.As(&result) // the schema gives the type
	}
	return result
}

// stringMap gives nil for a null map, and leaves out null elements.
func stringMap(value tftypes.Value) (entries map[string]string) {
	if value.IsKnown() && !value.IsNull() {
		entries = map[string]string{}
	}
	for key, element := range as[map[string]tftypes.Value](value) {
		if !element.IsNull() {
			entries[key] = as[string](element)
		}
	}
	return entries
}

func (r row) raw() tftypes.Value { return tftypes.NewValue(r.kind, r.values) }

func (r row) text(key string) string { return as[string](r.values[key]) }

func (r row) table(key string) map[string]string { return stringMap(r.values[key]) }

func (r row) list(key string) (texts []string) {
	for _, element := range as[[]tftypes.Value](r.values[key]) {
		texts = append(texts, as[string](element))
	}
	return texts
}

func (r row) known(keys ...string) bool {
	for _, key := range keys {
		if value, has := r.values[key]; has && !value.IsFullyKnown() {
			return false
		}
	}
	return true
}

// set takes what [tftypes.NewValue] does.
func (r row) set(key string, value any) {
	if kind, has := r.kind.AttributeTypes[key]; has {
		r.values[key] = tftypes.NewValue(kind, value)
	}
}

func (r row) take(from row, keys ...string) {
	for _, key := range keys {
		if value, has := from.values[key]; has {
			r.values[key] = value
		}
	}
}

// fill returns the planned values, with those of actual in place of any that are unknown.
// Terraform taints a resource whose known values turn out otherwise, so they wait for the next refresh.
func fill(planned tftypes.Value, actual row) tftypes.Value {
	whole := actual.raw()
	filled, _ := tftypes.Transform(planned, func(at *tftypes.AttributePath, value tftypes.Value) (tftypes.Value, error) {
		if value.IsKnown() {
			return value, nil
		}
		found, _, _ := tftypes.WalkAttributePath(whole, at)
		if known, ok := found.(tftypes.Value); ok && known.Type().Equal(value.Type()) && known.IsFullyKnown() {
			return known, nil
		}
		return tftypes.NewValue(value.Type(), nil), nil
	})
	return filled
}

func text(s string) tftypes.Value { return tftypes.NewValue(tftypes.String, s) }

// textOrUnknown is for a forecast, in which "" is not known.
func textOrUnknown(s string) tftypes.Value {
	if s == "" {
		return tftypes.NewValue(tftypes.String, tftypes.UnknownValue)
	}
	return text(s)
}

func table(entries map[string]string, element func(string) tftypes.Value) map[string]tftypes.Value {
	values := map[string]tftypes.Value{}
	for key, entry := range entries {
		values[key] = element(entry)
	}
	return values
}

func list[T any](items []T, element func(T) tftypes.Value) []tftypes.Value {
	values := make([]tftypes.Value, len(items))
	for i, item := range items {
		values[i] = element(item)
	}
	return values
}
