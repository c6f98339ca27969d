package main

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"maps"
	"slices"
	"strings"

	"github.com/fatih/color"
	"github.com/spf13/cobra"

	"github.com/ksqldiff/ksqldiff/apply"
	"github.com/ksqldiff/ksqldiff/client"
	"github.com/ksqldiff/ksqldiff/diff"
	"github.com/ksqldiff/ksqldiff/identity"
	"github.com/ksqldiff/ksqldiff/internal/ksqldb/release"
	"github.com/ksqldiff/ksqldiff/internal/render"
	"github.com/ksqldiff/ksqldiff/plan"
	"github.com/ksqldiff/ksqldiff/script"
	"github.com/ksqldiff/ksqldiff/syntax"
)

// planFlags are those that plan and apply share.
type planFlags struct {
	serverFlags
	from, taint, drop              []string
	prune, cascade, verify, asJSON bool
}

func (f *planFlags) add(cmd *cobra.Command) {
	f.serverFlags.add(cmd)
	flags := cmd.Flags()
	flags.BoolVar(&f.prune, "prune", false, "remove what the scripts do not define, but for connectors and the processing log")
	flags.StringArrayVar(&f.taint, "taint", nil, "recreate `NAME` though it is unchanged (repeatable)")
	flags.StringArrayVar(&f.drop, "drop", nil, "only remove `NAME`; needs no PATH (repeatable)")
	flags.BoolVar(&f.cascade, "cascade", false, "with --drop, also remove all that is defined from NAME")
	flags.BoolVar(&f.verify, "verify", false, "have the server judge the steps in a dry run")
	flags.BoolVar(&f.asJSON, "json", false, "print as JSON")
	cmd.MarkFlagsMutuallyExclusive("drop", "prune")
	cmd.MarkFlagsMutuallyExclusive("drop", "taint")
	cmd.Args = func(cmd *cobra.Command, paths []string) error {
		switch {
		case len(f.drop) == 0 && f.cascade:
			return errors.New("--cascade goes with --drop")
		case len(f.drop) == 0 && len(paths) == 0:
			return errors.New("name the PATH of the scripts, or use --drop")
		case f.verify && !cmd.Flags().Changed("server"):
			return errors.New("--verify needs --server")
		}
		return nil
	}
}

func (a *app) planCommand() *cobra.Command {
	var f planFlags
	cmd := &cobra.Command{
		Use:   "plan (--server URL | --snapshot FILE | --from PATH) [--prune] [--taint NAME] PATH...",
		Short: "Print the steps that bring the current state to the scripts",
		Long: "Print the steps that bring the current state to the scripts. It changes nothing,\n" +
			"and exits with 1 if there are steps.\n\n" + credentialsHelp,
	}
	f.add(cmd)
	f.addSnapshot(cmd)
	cmd.Flags().StringArrayVar(&f.from, "from", nil, "take the older scripts at `PATH` for the current state (repeatable)")
	cmd.MarkFlagsOneRequired("server", "snapshot", "from")
	cmd.MarkFlagsMutuallyExclusive("server", "snapshot", "from")
	cmd.RunE = func(cmd *cobra.Command, paths []string) error {
		p, c, err := a.makePlan(cmd, &f, paths)
		if err != nil {
			return err
		}
		if f.asJSON {
			err = a.printJSON(p)
		} else {
			a.printPlan(a.stdout, p)
		}
		if err != nil || len(p.Steps) == 0 {
			return err
		}
		if err := a.verify(cmd, &f, c, p); err != nil {
			return err
		}
		return errDifferent
	}
	return cmd
}

func (a *app) verify(cmd *cobra.Command, f *planFlags, c *client.Client, p *plan.Plan) error {
	if !f.verify {
		return nil
	}
	if err := errors.Join(a.stdout.Flush(), apply.Verify(cmd.Context(), c, p)); err != nil {
		return err
	}
	fmt.Fprintln(a.stderr, "The server accepts every step in a dry run.")
	return nil
}

// makePlan also returns the client, if the current state is a live server's.
func (a *app) makePlan(cmd *cobra.Command, f *planFlags, paths []string) (*plan.Plan, *client.Client, error) {
	names, err := parseNames(slices.Concat(f.taint, f.drop)) // never both
	if err != nil {
		return nil, nil, err
	}
	current, c, err := a.readCurrent(cmd, f)
	if err != nil {
		return nil, nil, err
	}
	opts := []plan.Option{plan.WithVersion(cmp.Or(a.version, release.Newest))}
	if f.cascade {
		opts = append(opts, plan.Cascade())
	}
	if f.prune {
		opts = append(opts, plan.Prune())
	}
	if len(f.drop) > 0 {
		if len(paths) > 0 {
			fmt.Fprintln(a.stderr, "notice: with --drop the scripts are not read")
		}
		p, err := plan.Remove(current, names, opts...)
		return p, c, err
	}
	desired, err := a.load(paths...)
	if err != nil {
		return nil, nil, err
	}
	p, err := plan.New(current, desired, append(opts, plan.Taint(names...))...)
	return p, c, err
}

// readCurrent also makes a server's version the default for reading scripts.
func (a *app) readCurrent(cmd *cobra.Command, f *planFlags) (*script.Script, *client.Client, error) {
	if len(f.from) > 0 {
		current, err := a.load(f.from...)
		return current, nil, err
	}
	state, c, err := a.readState(cmd, &f.serverFlags)
	if err != nil {
		return nil, nil, err
	}
	if a.version == (syntax.Version{}) {
		if a.version, err = syntax.ParseVersion(state.Info.Version); err != nil {
			return nil, nil, fmt.Errorf("%w; choose one with --server-version", err)
		}
	}
	return script.FromState(state), c, nil
}

func parseNames(names []string) (keys []identity.Key, err error) {
	keys = make([]identity.Key, len(names))
	for i, name := range names {
		if keys[i], err = identity.ParseKey(name); err != nil {
			return nil, fmt.Errorf("%q is no NAME; write it bare or in backticks: %w", name, err)
		}
	}
	return keys, nil
}

var actionColors = map[plan.Action]color.Attribute{
	plan.Create: color.FgGreen, plan.Replace: color.FgYellow, plan.Restart: color.FgYellow,
	plan.Terminate: color.FgRed, plan.Drop: color.FgRed,
}

func (a *app) printPlan(w io.Writer, p *plan.Plan) {
	style := a.style()
	for i, step := range p.Steps {
		fmt.Fprintf(w, "%d. %s: %s\n", i+1, style.Paint(actionColors[step.Action], render.Visible(step.String())), render.Visible(step.Reason))
		line := func(attribute color.Attribute, format string, args ...any) {
			fmt.Fprintf(w, "   %s\n", style.Paint(attribute, render.Visible(fmt.Sprintf(format, args...))))
		}
		for _, change := range step.Changes {
			sides := slices.DeleteFunc([]string{change.Old, change.New}, func(text string) bool { return text == "" })
			line(color.FgCyan, "@ %s %s: %s", change.Path, change.Action, strings.Join(sides, " => "))
		}
		for _, key := range slices.Sorted(maps.Keys(step.Settings)) {
			line(color.Faint, "with %s = %s", key, step.Settings[key])
		}
		line(color.Bold, "%s", step.SQL)
		for _, hazard := range step.Hazards {
			line(color.FgYellow, "! %s: %s", hazard.Code, hazard.Message)
		}
		fmt.Fprintln(w)
	}
	for _, notice := range p.Notices {
		fmt.Fprintf(w, "%s %s\n", style.Paint(color.Faint, "notice:"), render.Visible(notice.String()))
	}
	switch hazards := p.Hazards(); {
	case len(p.Steps) == 0:
		fmt.Fprintln(w, "No changes.")
	case len(hazards) == 0:
		fmt.Fprintf(w, "%s, no hazards.\n", countSteps(len(p.Steps)))
	default:
		fmt.Fprintf(w, "%s. Applying needs --allow %s\n", countSteps(len(p.Steps)), strings.Join(codeNames(hazards), ","))
	}
}

func countSteps(n int) string {
	if n == 1 {
		return "1 step"
	}
	return fmt.Sprintf("%d steps", n)
}

func codeNames(codes []diff.HazardCode) []string {
	names := make([]string, len(codes))
	for i, code := range codes {
		names[i] = string(code)
	}
	return names
}
