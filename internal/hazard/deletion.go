package hazard

import (
	"slices"
	"strings"

	"github.com/ksqldiff/ksqldiff/internal/history"
	"github.com/ksqldiff/ksqldiff/internal/route"
)

// OfDrop is a hazard of a DROP statement that no route shows.
type OfDrop struct {
	history.Removal
	Code, Message string
}

// OfDrops returns those of the statements that the desired scripts have gained, by name.
func OfDrops(r *route.Routes) (all []OfDrop) {
	old, updated := &r.Current.History, &r.Desired.History
	for _, drop := range added(old.ForeignDrops, updated.ForeignDrops) {
		if r.Current.Server == nil && r.Standing(drop.Key) == nil && r.Defined(drop.Key) == nil {
			all = append(all, OfDrop{drop, ObjectDropped, "The DROP at " + drop.By.Position().String() + " removes " +
				drop.Key.String() + " wherever that exists, although the scripts have never defined it."})
		}
	}
	for _, drop := range added(old.TopicDeletions, updated.TopicDeletions) {
		all = append(all, OfDrop{drop, TopicDeleted, "The DROP at " + drop.By.Position().String() + " says DELETE TOPIC. " +
			"ksqldiff never sends that, but any other tool that runs the file deletes every record in the topic."})
	}
	slices.SortStableFunc(all, func(a, b OfDrop) int { return strings.Compare(a.Key.Name, b.Key.Name) })
	return all
}

// added returns the drops of updated, less those that old has too.
func added(old, updated []history.Removal) (drops []history.Removal) {
	had := map[string]int{}
	for _, drop := range old {
		had[drop.Key.Name]++
	}
	for _, drop := range updated {
		had[drop.Key.Name]--
		if had[drop.Key.Name] < 0 {
			drops = append(drops, drop)
		}
	}
	return drops
}
