package framework

import (
	"context"
	"encoding/json"

	"github.com/hashicorp/terraform-plugin-framework/diag"
	"github.com/hashicorp/terraform-plugin-framework/path"
)

// privateState is the Private field of a request or a response, whose own type cannot be imported.
type privateState interface {
	GetKey(ctx context.Context, key string) ([]byte, diag.Diagnostics)
	SetKey(ctx context.Context, key string, value []byte) diag.Diagnostics
}

// privateValue is a stored format.
type privateValue struct {
	Version int    `json:"version"`
	Value   string `json:"value"`
}

const privateVersion = 1

// The keys in private state are a stored format too.
func storedKey(at path.Path) string  { return "ksqldiff/stored/" + at.String() }
func secretsKey(at path.Path) string { return "ksqldiff/secrets/" + at.String() }

const replacesKey, scriptKey = "ksqldiff/replaces", "ksqldiff/script"

func writePrivate(ctx context.Context, private privateState, key, value string) diag.Diagnostics {
	data, _ := json.Marshal(privateValue{privateVersion, value}) // An int and a string cannot fail.
	return private.SetKey(ctx, key, data)
}

// readPrivate returns "" if the key was never written.
func readPrivate(ctx context.Context, private privateState, key string, diags *diag.Diagnostics) string {
	data, more := private.GetKey(ctx, key)
	diags.Append(more...)
	if len(data) == 0 {
		return ""
	}
	var stored privateValue
	if err := json.Unmarshal(data, &stored); err != nil || stored.Version != privateVersion {
		diags.AddError("Cannot read the resource's private state", key+" is damaged, or a later release wrote it.")
		return ""
	}
	return stored.Value
}
