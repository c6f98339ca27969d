package attribute

import (
	"strings"

	"github.com/ksqldiff/ksqldiff/internal/lazy"
)

var (
	taintFlag = lazy.Regexp("--taint (`[^`]*`|[^ ,;]+)|--taint")
	offsetSet = lazy.Regexp(`SET '([a-z.]+)'='([a-z]+)' before it`)
	remedies  = strings.NewReplacer(
		"; --prune removes it", "", "; define it in the scripts", "",
		"; a DROP in the scripts, or --drop, removes it", "",
		", and remove the old one with --prune", "", "remove it with --prune", "terminate or drop it",
		"The scripts lack ", "There is also ", "; --prune removes", "; nothing here removes",
		"--connect", "connect_url", "with --var", "in variables",
	)
)

// Reword puts the planner's advice, which is for the command, in Terraform's terms.
func Reword(message string) string {
	message = taintFlag().ReplaceAllString(remedies.Replace(message), "-replace")
	return offsetSet().ReplaceAllString(message, `set "$1" = "$2" for it`)
}
