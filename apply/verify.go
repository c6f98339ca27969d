package apply

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"slices"

	"github.com/ksqldiff/ksqldiff/client"
	"github.com/ksqldiff/ksqldiff/plan"
)

// Verify has the server judge the steps in a dry run, which changes nothing; [Run] does
// that too. A refusal is a [*StepError]. It leaves out the steps that rest on a topic or
// a schema which the plan has yet to make, and a notice of the plan names those. An error
// that matches [client.ErrSendApart] means that this server cannot judge such a plan.
func Verify(ctx context.Context, c *client.Client, p *plan.Plan, opts ...Option) error {
	if len(p.Steps) == 0 {
		return nil
	}
	r := newRunner(c, opts)
	if err := r.checkRunnable(p); err != nil {
		return err
	}
	return r.verify(ctx, p.Steps)
}

func (r *runner) verify(ctx context.Context, steps []plan.Step) error {
	for _, step := range steps {
		if settings := step.ConnectorSettings(); settings != nil {
			if err := r.connect.Validate(ctx, step.ID.Name, settings); err != nil {
				return &StepError{[]plan.Step{step}, err}
			}
		}
	}
	judged := slices.DeleteFunc(slices.Clone(steps), func(s plan.Step) bool { return s.DryRunText() == "" })
	if len(judged) == 0 {
		return nil
	}
	err := repeat(ctx, isFinal, func() error { return r.server.DryRun(ctx, textsOf(judged, plan.Step.DryRunText), nil) })
	if err == nil {
		return nil
	}
	return blame(judged, fmt.Errorf("in a dry run, %w", err))
}

// isDenial reports whether a request was turned away for a reason that waiting does not
// cure, such as its credentials.
func isDenial(err error) bool {
	var failed *client.HTTPError
	return errors.As(err, &failed) && failed.StatusCode < http.StatusInternalServerError && !errors.Is(err, client.ErrBusy)
}

func isFinal(err error) bool { return isRefusal(err) || isDenial(err) }

func textsOf(steps []plan.Step, text func(plan.Step) string) []string {
	texts := make([]string, len(steps))
	for i, step := range steps {
		texts[i] = text(step)
	}
	return texts
}
