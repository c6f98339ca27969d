package sdkv2

import (
	"context"

	"github.com/hashicorp/go-cty/cty"
	"github.com/hashicorp/terraform-plugin-sdk/v2/helper/schema"

	"github.com/ksqldiff/ksqldiff/terraform/internal/attribute"
)

// Secrets describes the write-only attributes that hold a connector's secret
// settings. Terraform keeps them out of plan and state, and so cannot see them
// change; a salted, slow digest in a computed attribute can.
type Secrets struct {
	// Settings gives the connector setting that each top-level string attribute
	// holds, by the attribute's key. SDKv2 has no write-only maps.
	Settings map[string]string
	// Digest is the key of the computed attribute.
	Digest string
}

// AddTo adds the write-only attributes and the digest to a resource's schema.
func (s Secrets) AddTo(attributes map[string]*schema.Schema) map[string]*schema.Schema {
	for key, setting := range s.Settings {
		attributes[key] = &schema.Schema{
			Type: schema.TypeString, Optional: true, WriteOnly: true, Sensitive: true,
			Description: "The connector's " + setting + ". It is never stored.",
		}
	}
	attributes[s.Digest] = &schema.Schema{
		Type: schema.TypeString, Computed: true, Sensitive: true,
		Description: "A salted digest that shows when a secret changes.",
	}
	return attributes
}

// Get returns the secrets by setting in Create or Update, for statement.WithSecrets.
func (s Secrets) Get(d *schema.ResourceData) map[string]string {
	secrets, _ := s.get(d.GetRawConfig())
	return secrets
}

func (s Secrets) get(config cty.Value) (secrets map[string]string, known bool) {
	secrets, known = map[string]string{}, true
	for key, setting := range s.Settings {
		if config.IsNull() || !config.Type().HasAttribute(key) {
			continue
		}
		if value := config.GetAttr(key); !value.IsKnown() {
			known = false
		} else if !value.IsNull() && value.Type() == cty.String {
			secrets[setting] = value.AsString()
		}
	}
	return secrets, known
}

// Remember keeps a digest of the configured secrets. Call it in Create and Update.
func (s Secrets) Remember(d *schema.ResourceData) error {
	digest, err := attribute.DigestSecrets(s.Get(d))
	if err != nil {
		return err
	}
	return d.Set(s.Digest, digest)
}

// CustomizeDiff forces a new resource if a secret has changed. With no digest, as
// after an import, or with an unknown secret, it plans an update.
func (s Secrets) CustomizeDiff(_ context.Context, d *schema.ResourceDiff, _ any) error {
	if d.Id() == "" {
		return nil
	}
	needed := attribute.NotKnownYet(s.Digest)
	if secrets, known := s.get(d.GetRawConfig()); known {
		digest, _ := change(d, s.Digest)
		needed = attribute.CompareSecrets(digest, secrets)
	}
	return enforce(d, needed.Effect, s.Digest)
}
