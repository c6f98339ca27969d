package hazard

import (
	"github.com/ksqldiff/ksqldiff/internal/ast"
	"github.com/ksqldiff/ksqldiff/script"
)

// Deletions returns the statements that say DELETE TOPIC in updated, less those that old has too.
func Deletions(old, updated *script.Script) (added []ast.Statement) {
	had := map[string]int{}
	for _, drop := range old.History.TopicDeletions {
		had[drop.Text()]++
	}
	for _, drop := range updated.History.TopicDeletions {
		had[drop.Text()]--
		if had[drop.Text()] < 0 {
			added = append(added, drop)
		}
	}
	return added
}

// Deleted returns the hazard of such a statement.
func Deleted(drop ast.Statement) Hazard {
	return Hazard{Code: TopicDeleted, Message: "The DROP at " + drop.Position().String() + " says DELETE TOPIC. " +
		"ksqldiff never sends that, but any other tool that runs the file deletes every record in the topic."}
}
