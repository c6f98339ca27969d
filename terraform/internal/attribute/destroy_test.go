package attribute

import (
	"strings"
	"testing"
)

func TestOnlyADestroyPassesOverAWrongEdit(t *testing.T) {
	for line, want := range map[string]bool{
		"destroy -auto-approve": true, "-chdir=prod destroy": true, "plan -destroy -out=x": true, "apply -destroy": true,
		"apply destroy": false, "plan -out destroy": false, "plan -destroy=false": false, "test -destroy": false, "": false,
	} {
		if got := isDestroy(strings.Fields(line)); got != want {
			t.Errorf("%q gives %v", line, got)
		}
	}
}
