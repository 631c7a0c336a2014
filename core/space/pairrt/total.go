package pairrt

import (
	"github.com/stoa-ecs/stoa/core"
	"github.com/stoa-ecs/stoa/core/internal/exact"
)

// Total is a number that a kernel returns for each pair.
type Total struct {
	Size int                 // in bytes
	Add  func(*Sum, *Buffer) // adds what each entity of a block has summed
}

// Sum is a total over any number of entities. It does not depend on their order.
type Sum struct {
	Float   exact.Sum
	Integer int64
}

// Merge adds other to s.
func (s *Sum) Merge(other *Sum) {
	s.Float.Merge(&other.Float)
	s.Integer += other.Integer
}

// FloatTotal describes a result of type T. Its total is sum.Float.Float32() or sum.Float.Float64().
func FloatTotal[T ~float32 | ~float64]() Total {
	return Total{SizeOf[T](), func(s *Sum, b *Buffer) { exact.Add(&s.Float, View[T](b)...) }}
}

// IntegerTotal describes a result of type T. Its total is T(sum.Integer).
func IntegerTotal[T core.Integer]() Total {
	return Total{SizeOf[T](), func(s *Sum, b *Buffer) {
		for _, n := range View[T](b) {
			s.Integer += int64(n)
		}
	}}
}
