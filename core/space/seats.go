package space

import (
	"slices"

	"github.com/stoa-ecs/stoa/core/space/pairrt"
)

// seatInOrder gives each row from the first on the seat of its own number.
func (s *side[F]) seatInOrder(first int) {
	n := len(s.points)
	s.seats = slices.Grow(s.seats[:first], n-first)[:n]
	for row := first; row < n; row++ {
		s.seats[row] = int32(row)
	}
}

// seatAll copies the points of the entities to their seats.
func (s *side[F]) seatAll() error {
	return s.query.World().ParallelFor(len(s.entities), 0, s.seating)
}

func (s *side[F]) seatRange(lo, hi int) {
	pairrt.ToSeats(s.seated, s.points[lo:hi], s.seats[lo:hi])
}
