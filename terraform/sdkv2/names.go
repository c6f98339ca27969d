package sdkv2

import (
	"maps"
	"strconv"

	"github.com/hashicorp/go-cty/cty"
	"github.com/hashicorp/terraform-plugin-sdk/v2/diag"
	"github.com/hashicorp/terraform-plugin-sdk/v2/helper/schema"

	"github.com/ksqldiff/ksqldiff/terraform/internal/attribute"
)

// SuppressName is a DiffSuppressFunc that hides another spelling of the same name,
// as orders for ORDERS. It never does on create or for an unknown value, since
// neither "" nor the UUID that stands for one is a name.
func SuppressName(_, prior, desired string, _ *schema.ResourceData) bool {
	return attribute.SameName(prior, desired)
}

// ValidateName is a ValidateDiagFunc that refuses text which is not one KSQL name.
func ValidateName(value any, at cty.Path) diag.Diagnostics {
	return validate(value, at, "Expected a KSQL name", attribute.ValidateName)
}

// HashSet returns the Set function for a set of element. It hashes every field
// that can be configured, since an edit to any other would be lost. canonical
// gives, by key, the one spelling of a string field, such as
// statement.CanonicalName, so that respelling it plans nothing.
func HashSet(element *schema.Resource, canonical map[string]func(string) string) schema.SchemaSetFunc {
	hash := schema.HashResource(element)
	return func(value any) int {
		fields, _ := value.(map[string]any)
		fields = maps.Clone(fields)
		for key, field := range fields {
			if text, ok := field.(string); ok {
				if spell := canonical[key]; spell != nil {
					text = spell(text)
				}
				if text != "" { // the SDK joins fields with no escaping
					fields[key] = strconv.Quote(text)
				}
			}
		}
		return hash(fields)
	}
}
