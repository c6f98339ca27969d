package catalog_test

import (
	"testing"

	"github.com/ksqldiff/ksqldiff/catalog"
)

func TestTypesAreEqualJustWhereTheyAreWrittenAlike(t *testing.T) {
	build := func() []*catalog.Type {
		all := []*catalog.Type{nil, catalog.Integer, catalog.String, catalog.Named("MONEY"), catalog.Decimal(4, 2), catalog.Decimal(4, 1)}
		for range 2 {
			for _, inner := range all {
				a, b := catalog.Field{Name: "A", Type: inner}, catalog.Field{Name: "B", Type: inner}
				all = append(all, catalog.Array(inner), catalog.Map(catalog.String, inner), catalog.Map(inner, catalog.String),
					catalog.Struct(a), catalog.Struct(b), catalog.Struct(a, b), catalog.Struct(b, a))
			}
		}
		return all
	}
	others := build()
	for _, a := range build() {
		for _, b := range others {
			if got, want := a.Equal(b), a.String() == b.String(); got != want {
				t.Errorf("%s equals %s: got %v, want %v", a, b, got, want)
			}
		}
	}
}
