// Package radix sorts row numbers by a column of numbers, stably and in linear time.
package radix

import (
	"math/bits"
	"slices"
)

// digitBits is the widest digit: its counters and write streams still fit the first two cache levels.
const digitBits = 11

// Sorter holds the memory of a sort, for reuse. The zero value is ready.
type Sorter struct {
	keys, spareKeys   []uint64
	order, spareOrder []uint32
	counts            []uint32
}

// Bytes returns the memory that the sorter holds.
func (s *Sorter) Bytes() int64 {
	return 8*int64(cap(s.keys)+cap(s.spareKeys)) + 4*int64(cap(s.order)+cap(s.spareOrder)+cap(s.counts))
}

// Identity returns the indices from 0 up to n, for the caller to sort. They are good until the next call.
func (s *Sorter) Identity(n int) []uint32 {
	s.order = sized(s.order, n)
	for i := range s.order {
		s.order[i] = uint32(i)
	}
	return s.order
}

// sort returns the indices of s.keys in stable ascending order, or nil if they are in order already.
func (s *Sorter) sort() []uint32 {
	if slices.IsSorted(s.keys) {
		return nil
	}
	n := len(s.keys)
	s.spareKeys, s.order, s.spareOrder = sized(s.spareKeys, n), s.Identity(n), sized(s.spareOrder, n)
	var varying uint64
	for _, k := range s.keys {
		varying |= k ^ s.keys[0]
	}
	// Only the bits that differ between keys are sorted on, in digits no larger than the input repays.
	lo, hi := bits.TrailingZeros64(varying), bits.Len64(varying)
	widest := min(bits.Len(uint(n))+1, digitBits)
	passes := (hi - lo + widest - 1) / widest
	width := (hi - lo + passes - 1) / passes
	for shift := lo; shift < hi; shift += width {
		s.pass(uint(shift), uint64(1)<<width-1, shift+width >= hi)
	}
	return s.order
}

func (s *Sorter) pass(shift uint, mask uint64, last bool) {
	s.counts = sized(s.counts, int(mask)+1)
	counts, keys, order := s.counts, s.keys, s.order[:len(s.keys)]
	clear(counts)
	shift &= 63
	for _, k := range keys {
		counts[k>>shift&mask]++
	}
	startsOf(counts)
	toKeys, toOrder := s.spareKeys, s.spareOrder
	for i, k := range keys {
		at := &counts[k>>shift&mask]
		if !last {
			toKeys[*at] = k
		}
		toOrder[*at] = order[i]
		*at++
	}
	s.keys, s.spareKeys, s.order, s.spareOrder = toKeys, keys, toOrder, order
}

// startsOf turns the count of each digit into the place of its first key.
func startsOf(counts []uint32) {
	var sum uint32
	for digit, count := range counts {
		counts[digit], sum = sum, sum+count
	}
}

func sized[T any](s []T, n int) []T { return slices.Grow(s[:0], n)[:n] }
