package main

import (
	"math"
	"unsafe"
)

// The rules of the kernel language, for the references.

func saturate[T integer, F float](x F) T {
	var least T
	size := int(8 * unsafe.Sizeof(least))
	if ^least < 0 {
		size--
		least = T(1) << size
	}
	switch f := math.Trunc(float64(x)); {
	case math.IsNaN(f):
		return 0
	case f >= math.Ldexp(1, size):
		return ^least
	case f <= float64(least):
		return least
	default:
		return T(f)
	}
}

func copysign(x, y float64) float64 {
	if y < 0 || y == 0 && 1/y < 0 {
		return -math.Abs(x)
	}
	return math.Abs(x)
}

func bits32(x float32) uint32 {
	if x != x {
		return 0x7FC00000
	}
	return math.Float32bits(x)
}

func bits64(x float64) uint64 {
	if x != x {
		return 0x7FF8 << 48
	}
	return math.Float64bits(x)
}

func fold[F float](p [16]F, combine func(a, b F) F) F {
	for half := 8; half > 0; half /= 2 {
		for i := range half {
			p[i] = combine(p[i], p[i+half])
		}
	}
	return p[0]
}

// A sum has 16 partial results for each run of rows.
type sum[F float] struct {
	runs []*[16]F
	wide *sum[float64]
	size *sum[float32]
}

// guard notes a term of a sum to which a row may add more than once, and returns it.
func (s *sum[F]) guard(row int, sign float64, term F) F {
	if s.wide == nil {
		s.wide, s.size = new(sum[float64]), new(sum[float32])
	}
	*s.wide.at(row) += float64(sign * float64(term))
	*s.size.at(row) += float32(math.Abs(float64(term)))
	return term
}

func (s *sum[F]) at(row int) *F {
	for len(s.runs) <= row/2560 {
		s.runs = append(s.runs, new([16]F))
	}
	return &s.runs[row/2560][row%16]
}

func (s *sum[F]) total() F {
	var total float64
	for _, run := range s.runs {
		total += float64(fold(*run, func(a, b F) F { return a + b }))
	}
	if s.wide != nil && unsafe.Sizeof(F(0)) == 4 && math.Abs(float64(F(total))-s.wide.total()) > 4e-6*float64(s.size.total()) {
		return F(s.wide.total())
	}
	return F(total)
}

type product[F float] struct{ parts *[16]F }

func (p *product[F]) at(row int) *F {
	if p.parts == nil {
		p.parts = new([16]F)
		for i := range p.parts {
			p.parts[i] = 1
		}
	}
	return &p.parts[row%16]
}

func (p *product[F]) total() F {
	p.at(0)
	return fold(*p.parts, func(a, b F) F { return a * b })
}
