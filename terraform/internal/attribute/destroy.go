package attribute

import (
	"errors"
	"os"
	"os/exec"
	"slices"
	"strconv"
	"strings"
)

// Before a destroy, Terraform refreshes by making an ordinary plan, which it throws away, and
// stops if that fails. The protocol does not tell a provider so; only the command line does.

// RefusePlan returns the error with which to fail a plan, or nil if that would only block a destroy.
func RefusePlan(err error) error {
	if err == nil || isDestroy(parentArguments()) {
		return nil
	}
	return errors.New(Reword(err.Error()) + "\n\nNothing is dropped.")
}

func isDestroy(arguments []string) bool {
	verb := slices.IndexFunc(arguments, func(word string) bool { return !strings.HasPrefix(word, "-") })
	return verb >= 0 && (arguments[verb] == "destroy" ||
		slices.Contains([]string{"plan", "apply"}, arguments[verb]) && slices.Contains(arguments, "-destroy"))
}

// parentArguments returns those of the program that started this one, if the system shows them.
func parentArguments() []string {
	parent := strconv.Itoa(os.Getppid())
	line, err := os.ReadFile("/proc/" + parent + "/cmdline")
	words := strings.Split(string(line), "\x00")
	if err != nil {
		line, _ = exec.Command("/bin/ps", "-o", "args=", "-p", parent).Output() // with none, nothing is known
		words = strings.Fields(string(line))
	}
	return words[min(1, len(words)):]
}
