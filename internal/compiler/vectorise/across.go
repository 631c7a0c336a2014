package vectorise

import (
	"slices"

	"github.com/stoa-ecs/stoa/internal/compiler/ir"
	"github.com/stoa-ecs/stoa/internal/compiler/ssa"
)

// This file moves values from one lane to another.

// pick returns a register whose lanes, of so many words each, come from the sources laid end to end.
func (v *vectoriser) pick(sources []*ssa.Value, words int, from func(lane int) int) (picked *ssa.Value) {
	order, source := make([]int32, v.lanes), make([]int, v.lanes)
	for w := range order {
		word := from(w/words)*words + w%words
		order[w], source[w] = int32(word%v.lanes), word/v.lanes
	}
	for i, x := range sources {
		here, moves := make([]int32, v.lanes), false
		for w := range here {
			if source[w] == i {
				here[w], moves = -1, moves || int(order[w]) != w
			}
		}
		if !slices.Contains(here, -1) {
			continue
		}
		if moves && !(x.Uniform && words == 1) {
			x = v.Do(ssa.Permute, x, v.Table(order))
		}
		if picked != nil {
			x = v.Do(ssa.Select, v.Op(ssa.Lt, ir.I32, v.Table(here), v.Bits(0)), x, picked)
		}
		picked = x
	}
	return picked
}

// shuffle returns the value whose lanes come from some values of one type, laid end to end.
func (v *vectoriser) shuffle(from func(lane int) int, values ...*value) *value {
	t := values[0].typ
	if len(values) == 1 && values[0].isShared() {
		return values[0]
	}
	if t == ir.Bool {
		numbers := make([]*value, len(values))
		for i, x := range values {
			numbers[i] = v.toBytes(x)
		}
		return v.fromBytes(v.shuffle(from, numbers...))
	}
	all := values[0].span
	for _, x := range values {
		all = all.union(x.span)
	}
	var sources []*ssa.Value
	for _, x := range values {
		if x.isLong() && all.inside(int32s) {
			sources = append(sources, v.low(x))
		} else {
			sources = append(sources, v.registers(x)...)
		}
	}
	parts := make([]*ssa.Value, len(sources)/len(values))
	for i := range parts {
		parts[i] = v.pick(sources, len(parts), func(lane int) int { return from(i*v.lanes/2 + lane) })
	}
	return vector(t, parts...).within(all.lo, all.hi)
}

// last returns the last lane of x in every lane.
func (v *vectoriser) last(x *value) *value {
	return v.shuffle(func(int) int { return v.lanes - 1 }, x)
}

// shifted returns x as it is so many rows earlier, with before as the group before.
func (v *vectoriser) shifted(x, before *value, rows int) *value {
	return v.shuffle(func(lane int) int { return v.lanes + lane - rows }, before, x)
}

// swapped returns x with each lane exchanged for the one at a distance, which is a power of two.
func (v *vectoriser) swapped(x *value, distance int) *value {
	return v.shuffle(func(lane int) int { return lane ^ distance }, x)
}

// prefix returns the sum of x over the lanes up to each.
func (v *vectoriser) prefix(x *value) *value {
	for rows := 1; rows < v.lanes; rows *= 2 {
		x = v.binary(ir.Add, x, v.shifted(x, v.constant(x.typ, 0), rows), need{})
	}
	return x
}

// held returns x from the latest lane up to each that is set, or otherwise if there is none.
func (v *vectoriser) held(set, x, otherwise *value) *value {
	for rows := 1; rows < v.lanes; rows *= 2 {
		x = v.choose(set, x, v.shifted(x, x, rows), need{})
		set = v.or(set, v.shifted(set, v.constant(ir.Bool, 0), rows))
	}
	return v.choose(set, x, otherwise, need{})
}

// fold returns op of all the lanes of x, in each of them.
func (v *vectoriser) fold(op ir.Op, x *value) *value {
	for distance := v.lanes / 2; distance > 0; distance /= 2 {
		x = v.binary(op, x, v.swapped(x, distance), need{})
	}
	return x
}
