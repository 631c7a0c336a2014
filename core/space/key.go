package space

import (
	"github.com/stoa-ecs/stoa/core"
)

// Key is an order of entities.
type Key struct {
	def core.Def
	// update stores a span's keys in dst, and reports whether any was different there.
	update func(s core.Span, dst []uint64) bool
	value  func(key uint64) any // for messages
}

// ByID orders entities by a field, in which no two neighbours of a space may be equal. Unlike a handle, an id does not
// depend on what was spawned and despawned before.
func ByID[I core.Integer](id core.Field[I]) Key {
	var bias uint64
	if I(0)-1 < 0 {
		bias = 1 << 63
	}
	update := func(s core.Span, dst []uint64) bool {
		changed := false
		for i, n := range id.Read(s) {
			if key := uint64(n) ^ bias; dst[i] != key {
				dst[i], changed = key, true
			}
		}
		return changed
	}
	return Key{id.Def(), update, func(key uint64) any { return I(key ^ bias) }}
}

// A ranked row has its key beside it.
type ranked struct {
	key uint64
	row int32
}

// sortByKey is a radix sort that passes over the digits in which keys differ. It returns one of the two slices, which
// are equally long.
func sortByKey(rows, spare []ranked) []ranked {
	const width, mask = 11, 1<<11 - 1
	var varying uint64
	inOrder := true
	for i := 1; i < len(rows); i++ {
		varying |= rows[i].key ^ rows[i-1].key
		inOrder = inOrder && rows[i-1].key <= rows[i].key
	}
	for shift := 0; shift < 64 && !inOrder; shift += width {
		if varying>>shift&mask == 0 {
			continue
		}
		var next [mask + 1]int32
		for _, r := range rows {
			next[r.key>>shift&mask]++
		}
		countsToStarts(next[:])
		for _, r := range rows {
			at := &next[r.key>>shift&mask]
			spare[*at] = r
			*at++
		}
		rows, spare = spare, rows
	}
	return rows
}

func countsToStarts(counts []int32) {
	var start int32
	for i, n := range counts {
		counts[i], start = start, start+n
	}
}
