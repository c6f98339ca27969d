package main

import (
	"cmp"
	"errors"
	"fmt"
	"slices"

	"github.com/spf13/cobra"

	"github.com/ksqldiff/ksqldiff/apply"
	"github.com/ksqldiff/ksqldiff/client"
	"github.com/ksqldiff/ksqldiff/identity"
	"github.com/ksqldiff/ksqldiff/internal/ksqldb/release"
	"github.com/ksqldiff/ksqldiff/plan"
	"github.com/ksqldiff/ksqldiff/script"
)

// planFlags are those that plan and apply share.
type planFlags struct {
	*outside
	from, taint, drop                       []string
	prune, cascade, verify, asJSON, trusted bool
}

func (a *app) planFlagsOf(cmd *cobra.Command) *planFlags {
	f := &planFlags{outside: a.outsideOf(cmd).withCatalog().withServer()}
	flags := cmd.Flags()
	flags.StringArrayVar(&f.from, "from", nil, "the `PATH` of the scripts last applied (repeatable)")
	flags.BoolVar(&f.prune, "prune", false,
		"remove what the scripts do not define, but for connectors and the server's logs")
	flags.StringArrayVar(&f.taint, "taint", nil, "drop and create `NAME` though it is unchanged (repeatable)")
	flags.StringArrayVar(&f.drop, "drop", nil, "only remove `NAME`; needs no PATH (repeatable)")
	flags.BoolVar(&f.cascade, "cascade", false, "with --drop, also remove all that is defined from NAME")
	flags.BoolVar(&f.trusted, "assume-connectors-unchanged", false, "go on where a connector's settings are not known")
	flags.BoolVar(&f.verify, "verify", false, "have the server judge the steps in a dry run, as apply always does")
	flags.BoolVar(&f.asJSON, "json", false, "print as JSON")
	cmd.MarkFlagsMutuallyExclusive("drop", "prune")
	cmd.MarkFlagsMutuallyExclusive("drop", "taint")
	return f
}

func (a *app) planCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "plan (--server URL | --snapshot FILE | --from PATH) [--prune] [--taint NAME] [PATH...]",
		Short: "Print the steps that bring the current state to the scripts",
		Long: "Print the steps that bring the current state to the scripts. It changes nothing,\n" +
			"and exits with 1 if there are steps.\n\n" + credentialsHelp,
	}
	f := a.planFlagsOf(cmd)
	f.withSnapshot()
	cmd.RunE = func(_ *cobra.Command, paths []string) error {
		p, s, err := f.plan(paths)
		if err != nil {
			return err
		}
		if f.asJSON {
			err = a.printJSON(p)
		} else {
			a.style().Plan(a.stdout, p)
		}
		if err != nil || len(p.Steps) == 0 {
			return err
		}
		return cmp.Or(f.verifyIfAsked(s, p), errDifferent)
	}
	return cmd
}

func (f *planFlags) verifyIfAsked(s services, p *plan.Plan) error {
	if !f.verify {
		return nil
	}
	err := errors.Join(f.stdout.Flush(), apply.Verify(f.cmd.Context(), s.server, p, apply.WithConnect(s.connect)))
	switch {
	case errors.Is(err, client.ErrSendApart):
		f.say("A server with shared runtimes cannot judge this plan in a dry run.")
		return nil
	case err == nil && slices.ContainsFunc(p.Steps, func(s plan.Step) bool { return s.DryRunText() == "" }):
		f.say("The server accepts every step that a dry run can judge.")
	case err == nil:
		f.say("The server accepts every step in a dry run.")
	}
	return err
}

func (f *planFlags) checkCombination() error {
	live := f.serverURL() != ""
	switch {
	case len(f.drop) == 0 && f.cascade:
		return errors.New("--cascade goes with --drop")
	case !live && f.cmd.Name() == "apply":
		return errors.New("name the server with --server, or with --env")
	case !live && f.verify:
		return errors.New("--verify needs --server")
	case !live && f.snapshot == "" && len(f.from) == 0:
		return errors.New("name the current state with --server, --snapshot, --from or --env")
	}
	return nil
}

func (f *planFlags) plan(paths []string) (*plan.Plan, services, error) {
	names, err := parseNames(slices.Concat(f.taint, f.drop)) // never both
	if err == nil && len(f.drop) == 0 {
		paths, err = f.orProjects(paths)
	}
	if err := cmp.Or(err, f.checkCombination()); err != nil {
		return nil, services{}, err
	}
	s, err := f.reach()
	if err != nil {
		return nil, s, err
	}
	current, opts, err := f.readCurrent(s)
	if err != nil {
		return nil, s, err
	}
	if len(f.drop) > 0 {
		if len(paths) > 0 {
			f.say("notice: with --drop the scripts are not read")
		}
		p, err := plan.Remove(current, names, opts...)
		return p, s, err
	}
	desired, err := f.load(paths...)
	if err != nil {
		return nil, s, err
	}
	p, err := plan.New(current, desired, append(opts, plan.Taint(names...))...)
	if err == nil && s.server != nil {
		p, err = apply.CheckOffsets(f.cmd.Context(), s.server, p)
	}
	return p, s, err
}

// readCurrent returns what stands, and the options that the flags and the project give.
func (f *planFlags) readCurrent(s services) (current *script.Script, opts []plan.Option, err error) {
	known, err := f.catalog()
	if err == nil && len(f.from) > 0 {
		current, err = f.load(f.from...)
	}
	if err != nil {
		return nil, nil, err
	}
	if current != nil && len(current.History.UsedVariables) > 0 {
		f.say("notice: --from is read with the variables of this run, so it shows no change of their values")
	}
	opts = f.planOptions(plan.WithCatalog(known))
	if s.state != nil {
		current, opts = script.FromState(s.state), append(opts, plan.WithPrevious(current))
	}
	if f.cascade {
		opts = append(opts, plan.Cascade())
	}
	if f.prune {
		opts = append(opts, plan.Prune())
	}
	if f.trusted {
		opts = append(opts, plan.AssumeConnectorsUnchanged())
	}
	return current, opts, nil
}

// planOptions adds those of the project.
func (a *app) planOptions(opts ...plan.Option) []plan.Option {
	if a.project.Owns != nil {
		opts = append(opts, plan.Owns(a.project.Owns...))
	}
	return append(opts, plan.WithVersion(cmp.Or(a.version, release.Newest)))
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
