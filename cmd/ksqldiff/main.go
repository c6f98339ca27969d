// Command ksqldiff checks, compares, plans and applies KSQL by meaning.
//
// It exits with 0 if all is fine or nothing differs, 1 if something differs,
// and 2 on an error. Run it with --help for the rest.
package main

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"io"
	"maps"
	"os"
	"runtime/debug"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/ksqldiff/ksqldiff/apply"
	"github.com/ksqldiff/ksqldiff/internal/lazy"
	"github.com/ksqldiff/ksqldiff/internal/secret"
)

// version is set when a release is built.
var version string

const (
	exitSame = iota
	exitDifferent
	exitError
)

// errDifferent ends a command that did its work and found differences.
var errDifferent = errors.New("differences found")

func main() {
	debug.SetGCPercent(400) // nearly all that a command allocates lives until it ends
	os.Exit(run(context.Background(), os.Args[1:], os.Stdin, os.Stdout, os.Stderr))
}

func run(ctx context.Context, args []string, stdin io.Reader, stdout, stderr io.Writer) int {
	a := &app{stdin: stdin, stdout: bufio.NewWriterSize(stdout, 64<<10), stderr: stderr, terminal: stdout == io.Writer(os.Stdout)}
	root := a.rootCommand()
	root.SetArgs(args)
	root.SetIn(stdin)
	root.SetOut(a.stdout)
	root.SetErr(stderr)

	err := root.ExecuteContext(ctx)
	for _, name := range slices.Sorted(maps.Keys(a.unused)) {
		a.say("ksqldiff: warning: no script uses --var %s", name)
	}
	if writeErr := a.stdout.Flush(); writeErr != nil {
		err = writeErr
	}
	switch {
	case err == nil:
		return exitSame
	case errors.Is(err, errDifferent):
		return exitDifferent
	}
	if errors.As(err, new(*apply.HazardError)) {
		err = fmt.Errorf("%w; nothing was applied, and --allow accepts them", err)
	}
	for _, line := range errorLines(err) {
		if !placed().MatchString(line) {
			line = "ksqldiff: " + line
		}
		a.say("%s", credentials().ReplaceAllString(line, "://"+secret.Redacted+"@"))
	}
	return exitError
}

func (a *app) rootCommand() *cobra.Command {
	root := &cobra.Command{
		Use:   "ksqldiff",
		Short: "Check, compare, plan and apply KSQL by meaning",
		Long: `Check, compare, plan and apply KSQL by meaning.

A PATH is a file, a folder (its .sql and .ksql files, at any depth) or - for
standard input. ksqldiff.yaml in the working directory gives defaults. The exit
code is 0 if all is fine or nothing differs, 1 if something differs, and 2 on an
error.`,
		Version:            releaseVersion(),
		SilenceErrors:      true,
		SilenceUsage:       true,
		DisableSuggestions: true, // they take several lines, and an error has one
		PersistentPreRunE:  func(*cobra.Command, []string) error { return a.readFlags() },
	}
	a.addFlags(root)
	root.SetFlagErrorFunc(func(cmd *cobra.Command, err error) error {
		message, _, _ := strings.Cut(err.Error(), "=") // what follows may be a secret
		return fmt.Errorf("%s; see %s --help", message, cmd.CommandPath())
	})
	root.AddCommand(
		a.checkCommand(), a.reviewCommand(), a.planCommand(), a.applyCommand(), a.dumpCommand(), a.diffCommand(),
		a.fmtCommand(), a.normalizeCommand(), a.schemaCommand(), a.graphCommand(), a.idCommand(),
	)
	return root
}

func releaseVersion() string {
	if version != "" {
		return version
	}
	if info, ok := debug.ReadBuildInfo(); ok && info.Main.Version != "" {
		return info.Main.Version
	}
	return "(devel)"
}

var (
	placed      = lazy.Regexp(`^[^ ]*( [^ :]+)*:\d+:\d+: `)
	credentials = lazy.Regexp(`://[^/\s]*@`)
)

// errorLines returns a line for each error that err joins.
func errorLines(err error) (lines []string) {
	var joined interface{ Unwrap() []error }
	if !errors.As(err, &joined) || errors.Join(joined.Unwrap()...).Error() != err.Error() {
		return []string{err.Error()}
	}
	for _, each := range joined.Unwrap() {
		lines = append(lines, errorLines(each)...)
	}
	return lines
}
