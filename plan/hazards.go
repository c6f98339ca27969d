package plan

import "github.com/ksqldiff/ksqldiff/diff"

// Package diff knows the hazards of one object. These depend on the fate of others.

// discard removes an object for good.
func (o *object) discard(reason string) {
	o.removed, o.Reason = true, reason
	o.Hazards = []diff.Hazard{{Code: diff.ObjectDropped, Message: "Nothing replaces " + o.describe() + "."}}
}

// noteOrphans adds the hazard of the topics that discarded sources leave behind.
func (p *planner) noteOrphans() {
	inUse := make(map[string]bool, len(p.objects))
	for _, o := range p.objects {
		if o.New != nil && o.ID.Kind.IsSource() {
			inUse[o.New.Source.Topic.Name] = true
		} else if !o.removed {
			inUse[o.topic] = true
		}
	}
	for _, o := range p.objects {
		if o.removed && o.New == nil && o.topic != "" && !inUse[o.topic] {
			o.Hazards = append(o.Hazards, diff.Hazard{
				Code:    diff.TopicOrphaned,
				Message: "The topic " + o.topic + " keeps its records, but no stream or table is on it any more.",
			})
		}
	}
}

// noteSuccessors adds the hazards of a new object that takes over the topic of a
// discarded source, or the sink of a discarded INSERT INTO. That is how a rename
// or an edit looks, and it risks what a rebuild does.
func (p *planner) noteSuccessors() {
	onTopic, onSink := map[string]*object{}, map[string]*object{}
	for _, o := range p.objects {
		if o.removed && o.lacked != nil && o.isInsert() {
			onSink[o.sink] = o
		} else if o.removed && o.lacked != nil && o.topic != "" {
			onTopic[o.topic] = o
		}
	}
	for _, o := range p.objects {
		var former *object
		switch {
		case o.stands():
		case o.New.Plan == nil && o.New.Source != nil && o.New.Source.Partial: // it writes nothing, and takes the topic's own schema
		case o.isInsert():
			former = onSink[o.New.Sink()]
		case o.ID.Kind.IsSource():
			former = onTopic[o.New.Source.Topic.Name]
		}
		if former != nil {
			pair := o.Object
			pair.Old = former.lacked
			o.Hazards = pair.Recreated(o.Reason).Hazards
			o.Reason = "it takes the place of " + former.describe()
		}
	}
}
