package main

import (
	"bufio"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"os"
	"os/signal"
	"slices"
	"strings"
	"syscall"

	"github.com/spf13/cobra"

	"github.com/ksqldiff/ksqldiff/apply"
	"github.com/ksqldiff/ksqldiff/client"
	"github.com/ksqldiff/ksqldiff/deps"
	"github.com/ksqldiff/ksqldiff/diff"
	"github.com/ksqldiff/ksqldiff/internal/render"
	"github.com/ksqldiff/ksqldiff/plan"
)

type applyFlags struct {
	*planFlags
	expect string
	yes    bool
}

func (a *app) applyCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "apply --server URL [--allow CODE[:NAME],...] [--yes] [--expect FILE] [--prune] [--taint NAME] [PATH...]",
		Short: "Plan, ask, and run the steps on a server",
		Long: "Plan, ask, have the server judge the steps in a dry run, and run them. What starts\n" +
			"is finished or put back, and the report is read from the server.\n\n" + credentialsHelp,
	}
	f := applyFlags{planFlags: a.planFlagsOf(cmd)}
	allow := addAllowFlag(cmd)
	cmd.Flags().BoolVarP(&f.yes, "yes", "y", false, "do not ask")
	cmd.Flags().StringVar(&f.expect, "expect", "", "stop unless the steps are those that plan --json wrote to `FILE`")
	cmd.RunE = func(_ *cobra.Command, paths []string) error {
		allowed, err := parseAllowed(*allow)
		if err != nil {
			return err
		}
		p, s, err := f.plan(paths)
		if err != nil {
			return err
		}
		result := apply.Result{Done: []plan.Step{}, Unknown: []plan.Step{}, Pending: p.Steps}
		err = f.approve(s, p, allowed)
		if err == nil && len(p.Steps) > 0 {
			result, err = f.run(s, p, allowed)
		}
		if f.asJSON {
			err = errors.Join(err, a.printJSON(struct {
				*plan.Plan
				apply.Result
			}{p, result}))
		}
		return err
	}
	return cmd
}

func hazardNames() (names []string) {
	for _, code := range diff.HazardCodes() {
		names = append(names, string(code))
	}
	return names
}

func addAllowFlag(cmd *cobra.Command) *[]string {
	allow := cmd.Flags().StringSlice("allow", nil,
		"accept the hazards with these `CODE`s, or as CODE:NAME for one object: "+strings.Join(hazardNames(), ", "))
	cobra.CheckErr(cmd.RegisterFlagCompletionFunc("allow", cobra.FixedCompletions(hazardNames(), cobra.ShellCompDirectiveNoFileComp)))
	return allow
}

func parseAllowed(items []string) (allowed []apply.Option, err error) {
	for _, item := range items {
		code, name, named := strings.Cut(strings.TrimSpace(item), ":")
		code = strings.ToLower(code)
		if err := oneOf("allow", code, hazardNames()...); err != nil {
			return nil, err
		}
		if !named {
			allowed = append(allowed, apply.Allow(diff.HazardCode(code)))
			continue
		}
		keys, err := parseNames([]string{name})
		if err != nil {
			return nil, err
		}
		allowed = append(allowed, apply.AllowOn(diff.HazardCode(code), keys[0]))
	}
	return allowed, nil
}

// approve shows the plan, and returns nil if it may run.
func (f *applyFlags) approve(s services, p *plan.Plan, allowed []apply.Option) error {
	if !f.asJSON {
		f.style().Plan(f.stdout, p)
	} else if !f.yes {
		f.style().Plan(f.stderr, p)
	}
	if err := errors.Join(f.stdout.Flush(), f.checkExpected(p)); err != nil || len(p.Steps) == 0 {
		return err
	}
	var hazards []diff.Hazard
	for _, step := range p.Steps {
		hazards = append(hazards, step.Hazards...)
	}
	if err := apply.CheckHazards(hazards, allowed...); err != nil || f.yes {
		return err
	}
	if err := f.verifyIfAsked(s, p); err != nil {
		return err
	}
	if f.stdinRead {
		return errors.New("nothing was applied: standard input held the scripts, so only --yes can confirm")
	}
	fmt.Fprintf(f.stderr, "Apply %s to %s? [y/N] ", render.Count(len(p.Steps), "step"), s.server.URL())
	answer, err := bufio.NewReader(f.stdin).ReadString('\n')
	if slices.Contains([]string{"y", "yes"}, strings.ToLower(strings.TrimSpace(answer))) {
		return nil
	}
	if err != nil {
		fmt.Fprintln(f.stderr)
	}
	return errors.New("nothing was applied: answer yes, or use --yes")
}

func (f *applyFlags) checkExpected(p *plan.Plan) error {
	if !f.cmd.Flags().Changed("expect") {
		return nil
	}
	text, err := readText(f.expect)
	if err != nil {
		return err
	}
	var reviewed plan.Plan
	if err := json.Unmarshal([]byte(text), &reviewed); err != nil || reviewed.Steps == nil {
		return fmt.Errorf("%s is not what plan --json writes", f.expect)
	}
	if at := p.FirstDifference(&reviewed); at >= 0 {
		return fmt.Errorf("nothing was applied: from step %d on, the plan is not the one in %s", at+1, f.expect)
	}
	return nil
}

func (f *applyFlags) run(s services, p *plan.Plan, allowed []apply.Option) (apply.Result, error) {
	ctx, stop := signal.NotifyContext(f.cmd.Context(), os.Interrupt, syscall.SIGTERM)
	defer stop()
	context.AfterFunc(ctx, stop) // so that a second Ctrl-C ends the process at once

	sent, total := 0, render.Count(len(p.Steps), "step")
	progress := apply.WithProgress(func(steps []plan.Step) {
		for _, step := range steps {
			sent++
			f.say("[%d/%d] %s", sent, len(p.Steps), step)
		}
	})
	result, err := apply.Run(ctx, s.server, p, append(allowed, progress, apply.WithConnect(s.connect))...)
	for _, notice := range result.Notices {
		if !slices.Contains(p.Notices, notice) {
			f.say("notice: %s", notice)
		}
	}
	switch {
	case err == nil:
		f.say("Applied %s.", total)
	case sent > 0:
		f.say("Stopped after %d of %s.", len(result.Done), total)
		f.listSteps("Done", result.Done)
		f.listSteps("Done, and then undone", result.Undone)
		f.listSteps("Put back by", result.Restored)
		f.listSteps("May or may not have run", result.Unknown)
		f.listSteps("Not run", result.Pending)
		if canFinish(result, err) {
			f.say("Running apply again finishes the job.")
		}
	case !errors.As(err, new(*apply.HazardError)):
		f.say("Nothing was applied.")
	}
	if errors.Is(err, context.Canceled) {
		err = errors.New("interrupted")
	}
	return result, err
}

// canFinish reports whether nothing was refused, and no rows are left that a later plan would not send.
func canFinish(result apply.Result, err error) bool {
	var failed *client.HTTPError
	denied := errors.As(err, &failed) && failed.StatusCode < http.StatusInternalServerError
	unsentRows := len(result.Pending) > 0 && result.Pending[0].Action == deps.Seed ||
		slices.ContainsFunc(result.Unknown, func(s plan.Step) bool { return s.Action == deps.Seed })
	return !errors.As(err, new(*client.RefusedError)) && !denied && !unsentRows &&
		len(result.Pending)+len(result.Unknown) > 0
}

func (a *app) listSteps(heading string, steps []plan.Step) {
	if len(steps) > 0 {
		a.say("%s:", heading)
	}
	for _, step := range steps {
		a.say("  %s", step.SQL)
	}
}
