package identity_test

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/ksqldiff/ksqldiff/identity"
)

func itself(n int) int { return n }

func TestAlignRandomLists(t *testing.T) {
	random := rand.New(rand.NewPCG(3, 4))
	list := func() (keys []int, counts [12]int) {
		for range random.IntN(12) {
			key := random.IntN(len(counts))
			keys = append(keys, key)
			counts[key]++
		}
		return keys, counts
	}
	for range 5000 {
		old, inOld := list()
		updated, inNew := list()
		got := identity.Align(old, updated, itself)
		check := func(holds bool, law string) {
			t.Helper()
			if !holds {
				t.Fatalf("%s: %v to %v gave %+v", law, old, updated, got)
			}
		}
		pairs := slices.Concat(got.Kept, got.Moved)
		slices.SortFunc(pairs, func(a, b identity.Pair) int { return a.New - b.New })
		olds, news := slices.Clone(got.Removed), slices.Clone(got.Added)
		for _, pair := range pairs {
			check(old[pair.Old] == updated[pair.New], "a pair has one key")
			olds, news = append(olds, pair.Old), append(news, pair.New)
		}
		check(isPermutation(olds, len(old)) && isPermutation(news, len(updated)), "each element appears once")

		shared, duplicates := 0, []int{}
		for key := range inOld {
			shared += min(inOld[key], inNew[key])
			if max(inOld[key], inNew[key]) > 1 {
				duplicates = append(duplicates, key)
			}
		}
		check(len(pairs) == shared, "all that can pair do")
		check(slices.Equal(slices.Sorted(slices.Values(got.Duplicates)), duplicates), "duplicates are reported once")
		check(slices.IsSortedFunc(got.Kept, func(a, b identity.Pair) int { return a.Old - b.Old }), "kept elements keep their order")
		check(len(got.Kept) == longestRise(pairs), "as few move as can")
	}
}

func isPermutation(indexes []int, length int) bool {
	for want, got := range slices.Sorted(slices.Values(indexes)) {
		if got != want {
			return false
		}
	}
	return len(indexes) == length
}

func longestRise(pairs []identity.Pair) (longest int) {
	ending := make([]int, len(pairs))
	for i := range pairs {
		for j := range i {
			if pairs[j].Old < pairs[i].Old {
				ending[i] = max(ending[i], ending[j])
			}
		}
		ending[i]++
		longest = max(longest, ending[i])
	}
	return longest
}

func BenchmarkAlign(b *testing.B) {
	for _, size := range []int{10_000, 100_000} {
		b.Run(fmt.Sprint(size), func(b *testing.B) {
			old := rand.New(rand.NewPCG(1, 2)).Perm(size)
			rotated := slices.Concat(old[size/10:], old[:size/10])
			b.ReportAllocs()
			for b.Loop() {
				identity.Align(old, rotated, itself)
			}
		})
	}
}
