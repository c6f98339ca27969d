package main

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/signal"
	"strings"
	"syscall"

	"github.com/spf13/cobra"

	"github.com/ksqldiff/ksqldiff/apply"
	"github.com/ksqldiff/ksqldiff/client"
	"github.com/ksqldiff/ksqldiff/diff"
	"github.com/ksqldiff/ksqldiff/internal/render"
	"github.com/ksqldiff/ksqldiff/plan"
)

type applyFlags struct {
	planFlags
	allow []string
	yes   bool
}

func (a *app) applyCommand() *cobra.Command {
	var f applyFlags
	cmd := &cobra.Command{
		Use:   "apply --server URL [--allow CODE,...] [--yes] [--prune] [--taint NAME] PATH...",
		Short: "Plan, ask, and run the steps on a server",
		Long: "Plan, ask, and run the steps on a server. After a failure or Ctrl-C it says what\n" +
			"was done, and running it again finishes the job.\n\n" + credentialsHelp,
	}
	f.add(cmd)
	codes := codeNames(diff.HazardCodes())
	cmd.Flags().StringSliceVar(&f.allow, "allow", nil, "accept the hazards with these `CODE`s: "+strings.Join(codes, ", "))
	cmd.Flags().BoolVarP(&f.yes, "yes", "y", false, "do not ask")
	cobra.CheckErr(cmd.MarkFlagRequired("server"))
	cobra.CheckErr(cmd.RegisterFlagCompletionFunc("allow", cobra.FixedCompletions(codes, cobra.ShellCompDirectiveNoFileComp)))
	cmd.RunE = func(cmd *cobra.Command, paths []string) error {
		var allowed []diff.HazardCode
		for _, code := range f.allow {
			code = strings.ToLower(strings.TrimSpace(code))
			if err := oneOf("allow", code, codes...); err != nil {
				return err
			}
			allowed = append(allowed, diff.HazardCode(code))
		}
		p, c, err := a.makePlan(cmd, &f.planFlags, paths)
		if err != nil {
			return err
		}
		result := apply.Result{Done: []plan.Step{}, Unknown: []plan.Step{}, Pending: p.Steps}
		if err = a.approve(cmd, &f, c, p, allowed); err == nil && len(p.Steps) > 0 {
			result, err = a.runPlan(cmd.Context(), c, p, allowed)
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

// approve shows the plan, and returns nil if it may run.
func (a *app) approve(cmd *cobra.Command, f *applyFlags, c *client.Client, p *plan.Plan, allowed []diff.HazardCode) error {
	if !f.asJSON {
		a.printPlan(a.stdout, p)
	} else if !f.yes {
		a.printPlan(a.stderr, p)
	}
	if err := a.stdout.Flush(); err != nil || len(p.Steps) == 0 {
		return err
	}
	if err := apply.CheckHazards(p, allowed...); err != nil {
		return fmt.Errorf("%w; nothing was applied, and --allow accepts them", err)
	}
	if err := a.verify(cmd, &f.planFlags, c, p); err != nil || f.yes {
		return err
	}
	if a.stdinRead {
		return errors.New("nothing was applied: standard input held the scripts, so only --yes can confirm")
	}
	fmt.Fprintf(a.stderr, "Apply %s to %s? [y/N] ", countSteps(len(p.Steps)), c.URL())
	answer, err := bufio.NewReader(a.stdin).ReadString('\n')
	if answer = strings.ToLower(strings.TrimSpace(answer)); answer == "y" || answer == "yes" {
		return nil
	}
	if err != nil {
		fmt.Fprintln(a.stderr)
	}
	return errors.New("nothing was applied: answer yes, or use --yes")
}

func (a *app) runPlan(ctx context.Context, c *client.Client, p *plan.Plan, allowed []diff.HazardCode) (apply.Result, error) {
	ctx, stop := signal.NotifyContext(ctx, os.Interrupt, syscall.SIGTERM)
	defer stop()
	context.AfterFunc(ctx, stop) // so that a second Ctrl-C ends the process at once

	sent := 0
	result, err := apply.Run(ctx, c, p, apply.Allow(allowed...), apply.WithProgress(func(steps []plan.Step) {
		for _, step := range steps {
			sent++
			fmt.Fprintf(a.stderr, "[%d/%d] %s\n", sent, len(p.Steps), render.Visible(step.String()))
		}
	}))
	switch {
	case err == nil:
		fmt.Fprintf(a.stderr, "Applied %s.\n", countSteps(len(p.Steps)))
	case sent > 0:
		fmt.Fprintf(a.stderr, "Stopped after %d of %s. Running apply again finishes the job.\n", len(result.Done), countSteps(len(p.Steps)))
		listSteps(a.stderr, "Done", result.Done)
		listSteps(a.stderr, "May or may not have run", result.Unknown)
		listSteps(a.stderr, "Not run", result.Pending)
	}
	if errors.Is(err, context.Canceled) {
		err = errors.New("interrupted")
	}
	return result, err
}

func listSteps(w io.Writer, heading string, steps []plan.Step) {
	if len(steps) > 0 {
		fmt.Fprintf(w, "%s:\n", heading)
	}
	for _, step := range steps {
		fmt.Fprintf(w, "  %s\n", render.Visible(step.SQL))
	}
}
