package identity

import "sort"

// Pair holds the indexes of one element in the old and the new list.
type Pair struct{ Old, New int }

// Alignment says what became of each element of a list. Every index of both
// lists is in exactly one of Kept, Moved, Added and Removed, in rising order.
type Alignment[K comparable] struct {
	// Kept holds the most elements that are in the same order on both sides, and
	// Moved the others that both sides have. For a set they mean the same.
	Kept, Moved []Pair
	// Added indexes the new list, and Removed the old one.
	Added, Removed []int
	// Duplicates holds each key that occurs more than once on a side. Such
	// elements never merge: they are paired in order of occurrence.
	Duplicates []K
}

// Align matches two lists by key. It takes linear time, plus a binary search
// for each element that is out of order.
func Align[T any, K comparable](old, updated []T, key func(T) K) Alignment[K] {
	const none = -1
	type entry struct {
		unpaired           int // the first old element with this key that is still free
		inNew, isDuplicate bool
	}
	var result Alignment[K]
	if len(old) == 0 && len(updated) == 1 { // what is left of the usual edit, after a common start
		return Alignment[K]{Added: []int{0}}
	}
	entries := make(map[K]entry, len(old))
	noteDuplicate := func(k K, e *entry) {
		if !e.isDuplicate {
			result.Duplicates, e.isDuplicate = append(result.Duplicates, k), true
		}
	}
	nextWithKey := make([]int, len(old))
	for i := len(old) - 1; i >= 0; i-- {
		k := key(old[i])
		e, seen := entries[k]
		nextWithKey[i] = none
		if seen {
			nextWithKey[i] = e.unpaired
			noteDuplicate(k, &e)
		}
		e.unpaired = i
		entries[k] = e
	}

	pairs := make([]Pair, 0, min(len(old), len(updated)))
	paired := make([]bool, len(old))
	for j, element := range updated {
		k := key(element)
		e, seen := entries[k]
		if e.inNew {
			noteDuplicate(k, &e)
		}
		if !seen || e.unpaired == none {
			result.Added, e.unpaired = append(result.Added, j), none
		} else {
			pairs, paired[e.unpaired] = append(pairs, Pair{e.unpaired, j}), true
			e.unpaired = nextWithKey[e.unpaired]
		}
		e.inNew = true
		entries[k] = e
	}
	for i, isPaired := range paired {
		if !isPaired {
			result.Removed = append(result.Removed, i)
		}
	}
	result.Kept, result.Moved = splitByOrder(pairs)
	return result
}

// splitByOrder keeps a longest run of pairs whose old indexes rise, so that one
// element moved far counts as one move.
func splitByOrder(pairs []Pair) (kept, moved []Pair) {
	// ends[n] is the pair that ends the best run of length n+1.
	ends, previous := make([]int, 0, len(pairs)), make([]int, len(pairs))
	for i, pair := range pairs {
		length := len(ends)
		if length > 0 && pairs[ends[length-1]].Old > pair.Old {
			length = sort.Search(length, func(n int) bool { return pairs[ends[n]].Old > pair.Old })
		}
		if length > 0 {
			previous[i] = ends[length-1]
		}
		ends = ends[:max(len(ends), length+1)]
		ends[length] = i
	}
	if len(ends) == len(pairs) {
		return pairs, nil
	}
	for n := len(ends) - 1; n > 0; n-- {
		ends[n-1] = previous[ends[n]]
	}
	for i, pair := range pairs {
		if len(kept) < len(ends) && ends[len(kept)] == i {
			kept = append(kept, pair)
		} else {
			moved = append(moved, pair)
		}
	}
	return kept, moved
}
