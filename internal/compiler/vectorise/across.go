package vectorise

import (
	"slices"

	"github.com/stoa-ecs/stoa/internal/compiler/ir"
	"github.com/stoa-ecs/stoa/internal/compiler/ssa"
)

// This file moves values from one lane to another.

// someLanes returns a mask, for lanes that hold a t.
func (v *vectoriser) someLanes(t ir.Type, set func(lane int) bool) *ssa.Value {
	words := make([]int32, v.lanes)
	for w := range words {
		if set(w * 4 / t.Size()) {
			words[w] = -1
		}
	}
	return v.Op(ssa.Lt, t.Signed(), v.Table(words), v.Bits(0))
}

// A wiring says where each word of a register comes from, or has -1 where that does not matter.
type wiring []int

func (v *vectoriser) unwired() wiring { return slices.Repeat(wiring{-1}, v.lanes) }

// set wires a word, and reports false if it has another source already.
func (w wiring) set(word, from int) bool {
	old := w[word]
	w[word] = from
	return old < 0 || old == from
}

// permute returns the words of x in another order.
func (v *vectoriser) permute(x *ssa.Value, order wiring) *ssa.Value {
	words, moves := make([]int32, v.lanes), false
	for w, from := range order {
		if words[w] = int32(w); from >= 0 {
			words[w], moves = int32(from), moves || from != w
		}
	}
	if !moves {
		return x
	}
	return v.Do(ssa.Permute, x, v.Table(words))
}

// blend returns a register with each word from the same word of one of the sources, or nil if none is wired.
func (v *vectoriser) blend(sources wiring, source func(i int) *ssa.Value) (blended *ssa.Value) {
	for i := range slices.Max(sources) + 1 {
		switch {
		case !slices.Contains(sources, i):
		case blended == nil:
			blended = source(i)
		default:
			blended = v.Do(ssa.Select, v.someLanes(ir.I32, func(w int) bool { return sources[w] == i }), source(i), blended)
		}
	}
	return blended
}

// pick returns some registers whose lanes, of so many words each, come from the sources. The
// lanes on both sides are numbered end to end, and from gives -1 for one that does not matter.
// Where no two words get in each other's way, a register is permuted only once.
func (v *vectoriser) pick(sources []*ssa.Value, words, registers int, from func(lane int) int) (picked []*ssa.Value) {
	each := func(register int, visit func(w, source, word int)) {
		for w := range v.lanes {
			if lane := from((register*v.lanes + w) / words); lane >= 0 {
				word := lane*words + w%words
				visit(w, word/v.lanes, word%v.lanes)
			}
		}
	}
	shared, fits := make([]wiring, len(sources)), true
	for i := range shared {
		shared[i] = v.unwired()
	}
	for r := range registers {
		each(r, func(w, source, word int) { fits = shared[source].set(w, word) && fits })
	}
	for r := range registers {
		order, before, after, apart := v.unwired(), v.unwired(), v.unwired(), true
		each(r, func(w, source, word int) {
			order[w], after[w], apart = word, source, before.set(word, source) && apart
		})
		if apart && registers == 1 {
			picked = append(picked, v.permute(v.blend(before, func(i int) *ssa.Value { return sources[i] }), order))
			continue
		}
		picked = append(picked, v.blend(after, func(i int) *ssa.Value {
			if fits {
				return v.permute(sources[i], shared[i])
			}
			return v.permute(sources[i], order)
		}))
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
		parts[i] = v.pick(sources, len(parts), 1, func(lane int) int { return from(i*v.lanes/2 + lane) })[0]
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
