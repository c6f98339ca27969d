package session

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/ksqldiff/ksqldiff/apply"
	"github.com/ksqldiff/ksqldiff/deps"
	"github.com/ksqldiff/ksqldiff/diff"
	"github.com/ksqldiff/ksqldiff/identity"
	"github.com/ksqldiff/ksqldiff/internal/history"
	"github.com/ksqldiff/ksqldiff/internal/ksqldb/connect"
	"github.com/ksqldiff/ksqldiff/internal/route"
	"github.com/ksqldiff/ksqldiff/internal/secret"
	"github.com/ksqldiff/ksqldiff/plan"
	"github.com/ksqldiff/ksqldiff/script"
	"github.com/ksqldiff/ksqldiff/syntax"
	"github.com/ksqldiff/ksqldiff/terraform/internal/attribute"
)

// Script is the arguments of a resource that manages whole scripts.
type Script struct {
	Files              []script.File
	Variables, Secrets map[string]string
	Allow              []string
}

// Memory is what such a resource keeps between runs. It is a stored format, with no secret.
type Memory struct {
	// Made holds the objects that it has created, which are all that it ever removes.
	Made []identity.Key `json:"made"`
	// Applied holds the statements, for what a server's printer loses. Connectors holds a
	// digest of each connector's settings, by name.
	Applied    string            `json:"applied"`
	Connectors map[string]string `json:"connectors"`
}

// ScriptPlan is what scripts will do.
type ScriptPlan struct {
	Steps []string
	// Settled says that planning again at apply will give the same steps.
	Settled bool
	Notes   []attribute.Note
}

// scriptTrial is scripts set against the whole server.
type scriptTrial struct {
	own *script.Script
	// borrowed holds the changes that other resources have planned, and that the scripts rest on.
	borrowed nodes
	plan     *plan.Plan
}

func (s *Session) tryScript(ctx context.Context, c Script, memory Memory, alone bool) (*scriptTrial, error) {
	own, err := c.parse(s.version())
	if err != nil {
		return nil, err
	}
	t, definitions := &scriptTrial{own: own, borrowed: nodes{}}, slices.Clone(own.Definitions)
	var defined []identity.Key
	for _, d := range own.Definitions {
		s.links.addDefinition(d, s.outside.Settings.TopicPrefix)
		defined = append(defined, d.Key.Slot())
	}
	for _, other := range s.upstreamOf(reach(s.links.up, defined...), defined) {
		switch {
		case alone:
		case other.drops && other.old.Kind.IsSource() || other.doubtful:
			return nil, errors.New("the scripts rest on an object that another resource drops in this plan, or that is " +
				"not known until apply; apply that first with -target, or move it into the scripts")
		case other.wanted != nil && (!other.drops || other.old.Kind == identity.Type):
			definitions, t.borrowed[other.wanted.Key] = append(definitions, other.wanted), true
		}
	}
	desired := script.Of(definitions...)
	desired.History, desired.History.Removals = own.History, nil
	for _, key := range memory.Made { // a removal counts only where nothing defines the object
		history.Put(&desired.History.Removals, key.Slot(), history.Removal{Key: key})
	}
	edited, err := s.editedConnectors(own, memory)
	if err != nil {
		return nil, err
	}
	previous, _ := script.Parse(memory.Applied, syntax.WithVersion(s.version())) // any part of it helps
	t.plan, err = plan.New(script.FromState(s.live.all()), desired, plan.WithCatalog(s.environment()),
		plan.WithPrevious(previous), plan.Taint(edited...), plan.AssumeConnectorsUnchanged())
	if err == nil {
		t.plan, err = apply.CheckOffsets(ctx, s.client, t.plan)
	}
	return t, err
}

// parse also keeps secret variables out of the statements that a plan and a server show.
func (c Script) parse(version syntax.Version) (*script.Script, error) {
	variables := map[string]string{}
	maps.Copy(variables, c.Variables)
	maps.Copy(variables, c.Secrets)
	own, err := script.ParseFiles(c.Files, syntax.WithVersion(version), syntax.WithVariables(variables))
	if err != nil {
		return nil, err
	}
	if len(own.Definitions) == 0 {
		return nil, plan.ErrEmpty
	}
	statements := slices.Concat(slices.Collect(maps.Values(own.History.Rows))...)
	for _, d := range own.Definitions {
		statements = append(statements, d.Statement)
	}
	for _, statement := range statements {
		shown := secret.Statement(statement.Node).String()
		for name, value := range c.Secrets {
			if value != "" && strings.Contains(shown, strings.ReplaceAll(value, "'", "''")) {
				return nil, fmt.Errorf("%s: this statement would show the secret %s", statement.Position(), name)
			}
		}
	}
	return own, nil
}

// editedConnectors stands in for Kafka Connect, by the digests of the settings last applied.
func (s *Session) editedConnectors(own *script.Script, memory Memory) (edited []identity.Key, err error) {
	for _, d := range own.Definitions {
		switch digest := memory.Connectors[d.Key.Name]; {
		case s.outside.Connect != nil || d.Key.Kind != identity.Connector || !s.exists(d.Key):
		case digest == "" && !s.read[d.Key]:
			return nil, fmt.Errorf("%s exists, but a server does not reveal its settings, so an edit would be missed; "+
				"give the provider a connect_url, or drop the connector", d.Key)
		case attribute.CompareSecrets(digest, connect.Config(d.Statement.Node)).Effect != attribute.Keep:
			edited = append(edited, d.Key)
		}
	}
	return edited, nil
}

// RefreshScript returns the objects that a resource has made, and that still exist.
func (s *Session) RefreshScript(ctx context.Context, made []identity.Key) (left []identity.Key, err error) {
	err = s.inTurn(ctx, false, func() error {
		left = s.existing(made)
		for _, key := range left {
			s.read[key] = key.Kind == identity.Connector // so that the resource can be replaced
		}
		return nil
	})
	return left, err
}

func (s *Session) existing(keys []identity.Key) []identity.Key {
	stored := script.FromState(s.live.all())
	return slices.DeleteFunc(slices.Clone(keys), func(key identity.Key) bool {
		return !s.exists(key) && (key.Query == "" || stored.Lookup(key) == nil) && s.checkListed(key.Kind) == nil
	})
}

// PlanScript plans as the command does, checks the hazards, and has the server judge the steps.
func (s *Session) PlanScript(ctx context.Context, c Script, memory Memory) (planned ScriptPlan, err error) {
	err = s.inTurn(ctx, false, func() error {
		t, err := s.tryScript(ctx, c, memory, false)
		if err != nil {
			return err
		}
		var hazards []diff.Hazard
		changes := false
		for _, d := range t.own.Definitions {
			s.staying[d.Key.Slot()] = true
		}
		for _, step := range t.plan.Steps {
			if t.borrowed[step.ID] {
				continue
			}
			planned.Steps, hazards = append(planned.Steps, step.SQL), append(hazards, step.Hazards...)
			explained := attribute.Explain(step.ID, attribute.Update, step.Reason, step.Hazards)
			planned.Notes = append(planned.Notes, explained.Notes...)
			changes = changes || !slices.Contains([]deps.Action{deps.Create, deps.Seed, deps.Assert}, step.Action)
			if d := t.own.Lookup(step.ID); d != nil {
				s.remember(&intent{wanted: d})
				s.staying[d.Key.Slot()] = false
			}
		}
		planned.Notes = append(planned.Notes, s.notesOnScript(t, memory)...)
		// A new resource may take the place of one that is destroyed first, and rows go only to a new topic.
		adopts := memory.Applied == "" && (changes || len(planned.Steps) < len(t.own.Definitions))
		planned.Settled = len(t.borrowed) == 0 && len(t.own.History.Rows) == 0 && !adopts
		err = adviseAllow(apply.CheckHazards(hazards, allowing(c.Allow)))
		if err == nil && changes { // creates alone may rest on a topic that the apply has yet to make
			err = s.verify(ctx, t.plan, identity.Key{})
		}
		return err
	})
	return planned, attribute.RefusePlan(err)
}

func (s *Session) notesOnScript(t *scriptTrial, memory Memory) (notes []attribute.Note) {
	for _, notice := range t.plan.Notices {
		if t.own.Lookup(notice.ID) != nil && notice.Code != "unverified" && notice.Code != "inexact" {
			notes = append(notes, noteOf(notice.ID.String(), notice))
		}
	}
	for _, removal := range t.own.History.Removals {
		if s.exists(removal.Key) && !slices.Contains(memory.Made, removal.Key) {
			notes = append(notes, attribute.Note{
				Summary: removal.Key.String() + " stays",
				Detail:  "It is removed at " + removal.By.Position().String() + ", but this resource did not make it.",
			})
		}
	}
	return notes
}

// ApplyScript brings the server to the scripts. The memory is valid beside an error too.
func (s *Session) ApplyScript(ctx context.Context, c Script, memory Memory) (Memory, error) {
	err := s.inTurn(ctx, true, func() error {
		s.applying = true
		t, err := s.tryScript(ctx, c, memory, true)
		if err != nil {
			return err
		}
		result, err := apply.Run(ctx, s.client, t.plan, apply.WithConnect(s.outside.Connect), allowing(c.Allow))
		var applied strings.Builder
		for _, d := range t.own.Definitions {
			s.forget(d.Key.Slot())
			if d.Key.Kind != identity.Connector {
				applied.WriteString(d.Statement.SQL(s.version()) + "\n")
			}
		}
		if err == nil {
			memory.Applied = applied.String()
		}
		return errors.Join(adviseAllow(err), s.noteMade(ctx, t, slices.Concat(result.Done, result.Unknown), &memory))
	})
	return memory, rewordIf(err)
}

// noteMade adds to the memory what some steps have created.
func (s *Session) noteMade(ctx context.Context, t *scriptTrial, steps []plan.Step, memory *Memory) error {
	before, err := route.Find(script.FromState(t.plan.State), t.own, s.routing())
	if err != nil {
		return err
	}
	var created []identity.Key
	for _, step := range steps {
		o := before.Defined(step.ID)
		if o != nil && step.Action == deps.Create && (!o.Stands() || slices.Contains(memory.Made, o.Node.Key)) {
			created = append(created, o.Key)
		}
		if o != nil && o.Key.Kind == identity.Connector && step.Action != deps.Drop {
			digest, digestErr := attribute.DigestSecrets(connect.Config(o.New.Statement.Node))
			history.Put(&memory.Connectors, o.Key.Name, digest)
			err = errors.Join(err, digestErr)
		}
	}
	memory.Made, s.live = slices.Concat(memory.Made, created), nil
	if err := cmp.Or(err, s.readAll(ctx)); err != nil {
		return err
	}
	// The key of an INSERT INTO follows its text, which may have been sent in another spelling.
	after, err := route.Find(script.FromState(s.live.all()), t.own, s.routing())
	if err != nil {
		return err
	}
	for _, key := range created {
		memory.Made = append(memory.Made, after.Defined(key).Node.Key)
	}
	memory.Made = slices.Compact(sorted(s.existing(memory.Made)))
	return nil
}

// DeleteScript removes the objects that a resource has made, unless anything else uses them.
func (s *Session) DeleteScript(ctx context.Context, made []identity.Key) error {
	return s.change(ctx, func(bool) error {
		left := s.existing(made)
		p, err := plan.Remove(script.FromState(s.live.all()), left, plan.WithCatalog(s.environment()), plan.Cascade())
		if err != nil {
			return err
		}
		for _, step := range p.Steps {
			if !slices.Contains(left, step.ID) {
				return notYet{fmt.Errorf("%s, which the scripts did not make, uses their objects, so nothing was dropped", step.ID)}
			}
		}
		_, err = apply.Run(ctx, s.client, p, apply.WithConnect(s.outside.Connect), apply.Allow(p.Hazards()...))
		s.live = nil
		return err
	})
}
