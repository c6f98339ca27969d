package session

import (
	"context"
	"errors"
	"fmt"

	"github.com/ksqldiff/ksqldiff/apply"
	"github.com/ksqldiff/ksqldiff/client"
	"github.com/ksqldiff/ksqldiff/deps"
	"github.com/ksqldiff/ksqldiff/identity"
	"github.com/ksqldiff/ksqldiff/internal/ksqldb/setting"
	"github.com/ksqldiff/ksqldiff/plan"
)

// settle plans a trial, and again as a rebuild if Terraform may not take the planner's lighter route.
func (s *Session) settle(ctx context.Context, e Edit, t *trial, alone, dryRun bool) (*trial, *plan.Plan, error) {
	p, err := t.plan(s)
	if err != nil {
		return t, nil, err
	}
	why := whyRebuild(e, t, p)
	if why == "" && t.standing != nil && t.changes() {
		p, err = apply.CheckOffsets(ctx, s.client, p)
		if err == nil && dryRun {
			err = s.verify(ctx, p, t.object.Key)
		}
		if errors.As(err, new(*client.RefusedError)) && t.object.Undecided && !t.drops() {
			why = "the server cannot change it in place: " + t.object.Reason
		}
	}
	if why == "" {
		return t, p, err
	}
	t.own.tainted = why
	rebuilt, err := s.try(t.own, alone)
	if err != nil {
		return t, nil, err
	}
	return s.settle(ctx, e, rebuilt, alone, dryRun)
}

func (s *Session) verify(ctx context.Context, p *plan.Plan, subject identity.Key) error {
	err := apply.Verify(ctx, s.client, p, apply.WithConnect(s.outside.Connect))
	if errors.Is(err, client.ErrSendApart) {
		p.Notices = append(p.Notices, plan.Notice{
			Code: "unchecked", ID: subject, Message: "a server with shared runtimes cannot judge this in a dry run",
		})
		return nil
	}
	return err
}

func whyRebuild(e Edit, t *trial, p *plan.Plan) string {
	o := t.object
	if o != t.standing || o.Removed || len(o.Node.QueryIDs) == 0 {
		return ""
	}
	// An update is not guarded by prevent_destroy, so it may lose state only where that is allowed.
	var refused *apply.HazardError
	if o.Action == deps.Restart && errors.As(apply.CheckHazards(hazardsOf(t, p), allowing(e.Desired.Allow)), &refused) {
		return fmt.Sprintf("%s. With %v in allow, only its query would be restarted", o.Reason, refused.Codes)
	}
	for _, name := range ChangedProperties(e.Prior.Properties, e.Desired.Properties) {
		if o.Action == "" && setting.Tunes(name) && setting.Get(o.Old.Settings, name) != setting.Get(o.New.Settings, name) {
			return "'" + name + "' changes, which this query takes only when it starts"
		}
	}
	return ""
}
