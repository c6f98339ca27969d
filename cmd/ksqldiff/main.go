// Command ksqldiff formats, compares, plans and applies KSQL by meaning.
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
	"os"
	"runtime/debug"

	"github.com/spf13/cobra"

	"github.com/ksqldiff/ksqldiff/syntax"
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

func main() { os.Exit(run(context.Background(), os.Args[1:], os.Stdin, os.Stdout, os.Stderr)) }

func run(ctx context.Context, args []string, stdin io.Reader, stdout, stderr io.Writer) int {
	a := &app{stdin: stdin, stdout: bufio.NewWriterSize(stdout, 64<<10), stderr: stderr, terminal: stdout == io.Writer(os.Stdout)}
	root := a.rootCommand()
	root.SetArgs(args)
	root.SetIn(stdin)
	root.SetOut(a.stdout)
	root.SetErr(stderr)

	err := root.ExecuteContext(ctx)
	if writeErr := a.stdout.Flush(); writeErr != nil {
		err = writeErr
	}
	switch {
	case err == nil:
		return exitSame
	case errors.Is(err, errDifferent):
		return exitDifferent
	}
	printError(stderr, err)
	return exitError
}

func (a *app) rootCommand() *cobra.Command {
	root := &cobra.Command{
		Use:   "ksqldiff",
		Short: "Format, compare, plan and apply KSQL by meaning",
		Long: `Format, compare, plan and apply KSQL by meaning.

A PATH is a file, a folder (its .sql and .ksql files, at any depth) or - for
standard input. The exit code is 0 if all is fine or nothing differs, 1 if
something differs, and 2 on an error.`,
		Version:           releaseVersion(),
		SilenceErrors:     true,
		SilenceUsage:      true,
		PersistentPreRunE: func(*cobra.Command, []string) error { return a.readFlags() },
	}
	a.addFlags(root)
	root.SetFlagErrorFunc(func(cmd *cobra.Command, err error) error {
		return fmt.Errorf("%w; see %s --help", err, cmd.CommandPath())
	})
	root.AddCommand(
		a.normalizeCommand(), a.fmtCommand(), a.diffCommand(), a.idCommand(), a.schemaCommand(), a.graphCommand(),
		a.planCommand(), a.applyCommand(), a.dumpCommand(),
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

// printError writes a line for each error in err. Those with a place start with it.
func printError(w io.Writer, err error) {
	var joined interface{ Unwrap() []error }
	var placed *syntax.Error
	switch {
	case errors.As(err, &joined) && errors.Join(joined.Unwrap()...).Error() == err.Error():
		for _, each := range joined.Unwrap() {
			printError(w, each)
		}
	case errors.As(err, &placed) && placed.Error() == err.Error():
		fmt.Fprintln(w, err)
	default:
		fmt.Fprintln(w, "ksqldiff:", err)
	}
}
