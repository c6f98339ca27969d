package ast

import (
	"strconv"
	"strings"
)

// InMilliseconds converts a Duration, Advance, Retention or Grace. It reports false
// if the result would overflow. n may be nil, which is 0.
func (n *Node) InMilliseconds() (int64, bool) {
	if n == nil {
		return 0, true
	}
	return milliseconds(n.text, n.Op)
}

// Milliseconds returns how many a time unit has.
func (o Op) Milliseconds() int64 {
	return [...]int64{1, 1000, 60_000, 3_600_000, 86_400_000}[o-Milliseconds]
}

func milliseconds(amount string, unit Op) (int64, bool) {
	n, err := strconv.ParseInt(amount, 10, 64)
	product := n * unit.Milliseconds()
	return product, err == nil && product/unit.Milliseconds() == n
}

// WindowSizeInMilliseconds converts the canonical value of WINDOW_SIZE.
func WindowSizeInMilliseconds(size string) (int64, bool) {
	amount, unit, _ := strings.Cut(size, " ")
	for op := Milliseconds; op <= Days; op++ {
		if op.String() == unit {
			return milliseconds(amount, op)
		}
	}
	return 0, false
}
