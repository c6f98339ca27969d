package sdkv2

import (
	"context"

	"github.com/hashicorp/terraform-plugin-sdk/v2/helper/schema"

	"github.com/ksqldiff/ksqldiff/identity"
	"github.com/ksqldiff/ksqldiff/terraform/internal/attribute"
)

// Identity keeps a resource's identity, { name = "ORDERS" }, and its ID,
// "stream:ORDERS". Both have one spelling, so no respelling changes them.
type Identity struct{ Kind identity.Kind }

const identityName = "name"

// Schema returns the resource's Identity.
func (Identity) Schema() *schema.ResourceIdentity {
	return &schema.ResourceIdentity{SchemaFunc: func() map[string]*schema.Schema {
		return map[string]*schema.Schema{
			identityName: {Type: schema.TypeString, RequiredForImport: true, Description: "The name, written as in KSQL."},
		}
	}}
}

// Importer imports by identity or by ID, which may be a name alone. It leaves the
// attributes to Read.
func (i Identity) Importer() *schema.ResourceImporter {
	importState := func(_ context.Context, d *schema.ResourceData, _ any) ([]*schema.ResourceData, error) {
		if d.Id() == "" {
			given, err := d.Identity()
			if err != nil {
				return nil, err
			}
			name, _ := given.Get(identityName).(string)
			d.SetId(name)
		}
		_, err := i.Key(d)
		return []*schema.ResourceData{d}, err
	}
	return &schema.ResourceImporter{StateContext: importState}
}

// Set writes the ID and the identity. Call it in Create.
func (Identity) Set(d *schema.ResourceData, key identity.Key) error {
	d.SetId(key.String())
	target, err := d.Identity()
	if err != nil {
		return err
	}
	return target.Set(identityName, attribute.NameOf(key))
}

// Key returns the key that the ID stands for, and writes both from it, which
// upgrades a state that has only an ID. Call it first in Read and Update.
func (i Identity) Key(d *schema.ResourceData) (identity.Key, error) {
	key, err := attribute.ParseID(i.Kind, d.Id())
	if err != nil {
		return key, err
	}
	return key, i.Set(d, key)
}
