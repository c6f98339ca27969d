package framework

import (
	"context"
	"encoding/json"

	"github.com/hashicorp/terraform-plugin-framework/diag"
)

// Private is the Private field of a response, whose own type cannot be imported.
type Private interface {
	GetKey(ctx context.Context, key string) ([]byte, diag.Diagnostics)
	SetKey(ctx context.Context, key string, value []byte) diag.Diagnostics
}

// privateValue is a stored format.
type privateValue struct {
	Version int    `json:"version"`
	Value   string `json:"value"`
}

const privateVersion = 1

func writePrivate(ctx context.Context, private Private, key, value string) diag.Diagnostics {
	data, _ := json.Marshal(privateValue{privateVersion, value}) // An int and a string cannot fail.
	return private.SetKey(ctx, key, data)
}

// readPrivate returns "" if the key was never written.
func readPrivate(ctx context.Context, private Private, key string, diags *diag.Diagnostics) string {
	data, more := private.GetKey(ctx, key)
	if diags.Append(more...); len(data) == 0 {
		return ""
	}
	var stored privateValue
	if err := json.Unmarshal(data, &stored); err != nil || stored.Version != privateVersion {
		diags.AddError("Cannot read the resource's private state", "The entry "+key+" is damaged, or a later release of the provider wrote it.")
		return ""
	}
	return stored.Value
}
