package registry

import (
	"cmp"
	"slices"
	"strings"

	"github.com/ksqldiff/ksqldiff/catalog"
	"github.com/ksqldiff/ksqldiff/internal/ksqldb/types"
)

// IsLevel reports whether name is a compatibility level, as the registry spells it.
func IsLevel(name string) bool {
	direction := strings.TrimSuffix(name, "_TRANSITIVE")
	return name == "NONE" || direction == "BACKWARD" || direction == "FORWARD" || direction == "FULL"
}

// Refusal says why the registry would refuse next, or returns "" if it would not.
// earlier holds the subject's live versions, oldest first, and a level of "" is
// BACKWARD. Nil schemas are skipped. The reason is not certain if it rests on what is unknown.
func Refusal(level string, earlier []*catalog.Schema, next *catalog.Schema) (reason string, certain bool) {
	earlier = slices.DeleteFunc(slices.Clone(earlier), func(s *catalog.Schema) bool { return s == nil })
	if level == "NONE" || next == nil || len(earlier) == 0 ||
		slices.ContainsFunc(earlier, func(s *catalog.Schema) bool { return equal(s, next) }) {
		return "", false
	}
	direction, transitive := strings.CutSuffix(level, "_TRANSITIVE")
	var v verdict
	for _, old := range slices.Backward(earlier) {
		if direction != "FORWARD" {
			(&reading{verdict: &v, reader: next, writer: old}).check()
		}
		if direction == "FORWARD" || direction == "FULL" {
			(&reading{verdict: &v, reader: old, writer: next, forward: true}).check()
		}
		if !transitive {
			break
		}
	}
	mayReturn := slices.ContainsFunc(earlier, func(s *catalog.Schema) bool { return mayEqual(s, next) })
	return v.reason(), v.refusal != "" && !mayReturn
}

func equal(a, b *catalog.Schema) bool {
	return mayEqual(a, b) && a.Type.Equal(b.Type) && a.Name == b.Name && a.Wrappers == b.Wrappers
}

// mayEqual reports whether only their unknown parts could tell two schemas apart.
func mayEqual(a, b *catalog.Schema) bool {
	return a.Format == b.Format && a.Foreign == b.Foreign && a.Nullable == b.Nullable && !types.Conflict(a.Type, b.Type) &&
		(a.Name == b.Name || a.Name == "" || b.Name == "") &&
		(a.Wrappers == b.Wrappers || !holds(a.Type, isScalar) && !holds(b.Type, isScalar))
}

// verdict holds the first reason that is certain, and the first that is not.
type verdict struct{ refusal, doubt string }

func (v *verdict) reason() string { return cmp.Or(v.refusal, v.doubt) }

func (v *verdict) refuse(certain bool, reason string) {
	if certain {
		v.refusal = cmp.Or(v.refusal, reason)
	} else {
		v.doubt = cmp.Or(v.doubt, reason)
	}
}
