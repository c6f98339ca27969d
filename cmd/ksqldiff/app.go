package main

import (
	"bufio"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/fatih/color"
	"github.com/spf13/cobra"

	"github.com/ksqldiff/ksqldiff/catalog"
	"github.com/ksqldiff/ksqldiff/internal/render"
	"github.com/ksqldiff/ksqldiff/syntax"
)

// app holds the streams and the flags that every command shares.
type app struct {
	stdin     io.Reader
	stdinRead bool
	// stdout is flushed when the command ends, which is also when a failed write
	// is reported.
	stdout   *bufio.Writer
	stderr   io.Writer
	terminal bool // stdout is the process's own

	variableFlags []string
	versionFlag   string
	colorFlag     string

	variables map[string]string
	version   syntax.Version
}

func (a *app) addFlags(root *cobra.Command) {
	flags := root.PersistentFlags()
	flags.StringArrayVar(&a.variableFlags, "var", nil, "give a ${variable} its value, as `name=value` (repeatable)")
	flags.StringVar(&a.versionFlag, "server-version", "", "behave as ksqlDB `X.Y` (default: the server's own, else the newest)")
	flags.StringVar(&a.colorFlag, "color", "auto", "use colour: auto, always or never")
}

func (a *app) readFlags() (err error) {
	for _, assignment := range a.variableFlags {
		name, value, ok := strings.Cut(assignment, "=")
		if !ok || name == "" {
			return errors.New("--var takes name=value") // the text may be a secret
		}
		if a.variables == nil {
			a.variables = map[string]string{}
		}
		a.variables[strings.ToUpper(name)] = value // the last one wins, whatever its case
	}
	if a.versionFlag != "" {
		if a.version, err = syntax.ParseVersion(a.versionFlag); err != nil {
			return err
		}
	}
	return oneOf("color", a.colorFlag, "auto", "always", "never")
}

func oneOf(flag, value string, choices ...string) error {
	if !slices.Contains(choices, value) {
		return fmt.Errorf("--%s takes one of %s", flag, strings.Join(choices, ", "))
	}
	return nil
}

// addFormatFlag adds --format, whose default is the first choice.
func addFormatFlag(cmd *cobra.Command, choices ...string) *string {
	format := cmd.Flags().String("format", choices[0], "print as "+strings.Join(choices, ", "))
	cobra.CheckErr(cmd.RegisterFlagCompletionFunc("format", cobra.FixedCompletions(choices, cobra.ShellCompDirectiveNoFileComp)))
	cmd.PreRunE = func(*cobra.Command, []string) error { return oneOf("format", *format, choices...) }
	return format
}

func (a *app) syntaxOptions(more ...syntax.Option) []syntax.Option {
	return append(more, syntax.WithVersion(a.version), syntax.WithVariables(a.variables))
}

// catalogOf returns the catalog that the paths define; with none, an empty one.
func (a *app) catalogOf(paths []string, topicPrefix string) (*catalog.Catalog, error) {
	context, err := a.load(paths...)
	if err != nil {
		return nil, err
	}
	return catalog.New(catalog.Settings{Version: a.version, TopicPrefix: topicPrefix}).With(context), nil
}

// style returns how to print for people. Package color looks at the terminal
// and at NO_COLOR.
func (a *app) style() render.Style {
	return render.Style{Color: a.colorFlag == "always" || a.colorFlag == "auto" && a.terminal && !color.NoColor}
}

func (a *app) printJSON(value any) error {
	encoder := json.NewEncoder(a.stdout)
	encoder.SetIndent("", "  ")
	encoder.SetEscapeHTML(false)
	return encoder.Encode(value)
}

// remark prints warnings or notices to standard error.
func (a *app) remark(level string, remarks []*syntax.Error) {
	var lines strings.Builder
	for _, remark := range remarks {
		fmt.Fprintf(&lines, "%s: %s: %s\n", remark.Position, level, render.Visible(remark.Message))
	}
	if lines.Len() > 0 {
		fmt.Fprint(a.stderr, lines.String())
	}
}
