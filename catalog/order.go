package catalog

import (
	"slices"

	"github.com/ksqldiff/ksqldiff/identity"
	"github.com/ksqldiff/ksqldiff/script"
)

// dependenciesFirst orders a script's definitions so that each follows those it
// uses. A cycle is cut anywhere, which leaves a source unknown.
func dependenciesFirst(s *script.Script) []*script.Definition {
	if len(s.Definitions) == 1 {
		return s.Definitions
	}
	type frame struct {
		definition *script.Definition
		expanded   bool
	}
	order := make([]*script.Definition, 0, len(s.Definitions))
	visited := make(map[*script.Definition]bool, len(s.Definitions))
	// Finding the types that a definition uses takes a walk of its whole tree.
	hasTypes := slices.ContainsFunc(s.Definitions, func(d *script.Definition) bool { return d.Key.Kind == identity.Type })
	var stack []frame
	push := func(kind identity.Kind, names ...string) {
		for _, name := range names {
			if d := s.Lookup(identity.Key{Kind: kind, Name: name}); d != nil && !visited[d] {
				stack = append(stack, frame{definition: d})
			}
		}
	}
	for _, root := range s.Definitions {
		for stack = append(stack, frame{definition: root}); len(stack) > 0; {
			top := stack[len(stack)-1]
			switch d := top.definition; {
			case !top.expanded && !visited[d]:
				stack[len(stack)-1].expanded, visited[d] = true, true
				if hasTypes {
					push(identity.Type, d.Types()...)
				}
				push(identity.Source, d.Reads()...)
				push(identity.Source, d.Sink())
				continue
			case top.expanded:
				order = append(order, d)
			}
			stack = stack[:len(stack)-1]
		}
	}
	return order
}
