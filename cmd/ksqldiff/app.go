package main

import (
	"bufio"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/fatih/color"
	"github.com/spf13/cobra"

	"github.com/ksqldiff/ksqldiff/internal/project"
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

	variableFlags                   []string
	versionFlag, colorFlag, envFlag string

	project *project.Project
	version syntax.Version
	// given holds the variables from --var and the process's environment, by upper-case name.
	given map[string]string
	// unused holds those of --var that no script has used so far. It is nil until one is read.
	unused map[string]bool
}

// variablePrefix starts the names of the environment variables that give a ${variable} its value.
const variablePrefix = "KSQLDIFF_VAR_"

func (a *app) addFlags(root *cobra.Command) {
	flags := root.PersistentFlags()
	flags.StringArrayVar(&a.variableFlags, "var", nil, "give a ${variable} its value, as `name=value` (repeatable)")
	flags.StringVar(&a.versionFlag, "server-version", "", "behave as ksqlDB `X.Y` (default: the server's own, else the newest)")
	flags.StringVar(&a.colorFlag, "color", "auto", "use colour: auto, always or never")
	flags.StringVar(&a.envFlag, "env", "", "use the environment `NAME` of "+project.FileName)
}

func (a *app) readFlags() (err error) {
	if a.project, err = readProject(".", a.envFlag); err != nil {
		return err
	}
	var assignments []string
	for _, entry := range os.Environ() {
		if assignment, ours := strings.CutPrefix(entry, variablePrefix); ours {
			assignments = append(assignments, assignment)
		}
	}
	a.given = map[string]string{}
	for _, assignment := range append(assignments, a.variableFlags...) {
		name, value, ok := strings.Cut(assignment, "=")
		if !ok || name == "" {
			return errors.New("--var takes name=value") // the text may be a secret
		}
		a.given[strings.ToUpper(name)] = value // the last one wins, whatever its case
	}
	if a.versionFlag != "" {
		if a.version, err = syntax.ParseVersion(a.versionFlag); err != nil {
			return err
		}
	}
	a.version = cmp.Or(a.version, a.project.Version)
	return oneOf("color", a.colorFlag, "auto", "always", "never")
}

// readProject returns an empty project if the folder has no project file, and none is needed.
func readProject(folder, environment string) (*project.Project, error) {
	text, err := readText(filepath.Join(folder, project.FileName))
	switch {
	case errors.Is(err, fs.ErrNotExist) && environment == "":
		return &project.Project{}, nil
	case errors.Is(err, fs.ErrNotExist):
		return nil, errors.New("--env names an environment of " + project.FileName + ", and this folder has no such file")
	case err != nil:
		return nil, err
	}
	return project.Parse(text, environment)
}

func oneOf(flag, value string, choices ...string) error {
	if !slices.Contains(choices, value) {
		return fmt.Errorf("--%s takes one of %s", flag, strings.Join(choices, ", "))
	}
	return nil
}

// addFormatFlag adds --format, whose default is the first choice, and --json if that is one.
func addFormatFlag(cmd *cobra.Command, choices ...string) *string {
	format := cmd.Flags().String("format", choices[0], "print as "+strings.Join(choices, ", "))
	cobra.CheckErr(cmd.RegisterFlagCompletionFunc("format", cobra.FixedCompletions(choices, cobra.ShellCompDirectiveNoFileComp)))
	asJSON := false
	if slices.Contains(choices, "json") {
		cmd.Flags().BoolVar(&asJSON, "json", false, "the same as --format json")
		cmd.MarkFlagsMutuallyExclusive("json", "format")
	}
	cmd.PreRunE = func(*cobra.Command, []string) error {
		if asJSON {
			*format = "json"
		}
		return oneOf("format", *format, choices...)
	}
	return format
}

// syntaxOptions says how to read the scripts of a project.
func (a *app) syntaxOptions(p *project.Project) []syntax.Option {
	var variables map[string]string
	if len(p.Vars)+len(a.given) > 0 {
		variables = map[string]string{}
		maps.Copy(variables, p.Vars)
		maps.Copy(variables, a.given)
	}
	return []syntax.Option{syntax.WithVersion(a.version), syntax.WithVariables(variables)}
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

// say prints a line to standard error.
func (a *app) say(format string, args ...any) {
	fmt.Fprintln(a.stderr, render.Visible(fmt.Sprintf(format, args...)))
}

// remark prints warnings or notices to standard error.
func (a *app) remark(level string, remarks []*syntax.Error) {
	for _, remark := range remarks {
		a.say("%s: %s: %s", remark.Position, level, remark.Message)
	}
}
