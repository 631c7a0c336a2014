package kerneltest

import (
	"math/rand/v2"
	"reflect"
	"slices"
)

// A recipe says how to make an input of any number of rows: for each slice how long it
// is, and for each number what range it is in. Its zero values give each slice one
// element for each row, and leave the numbers to the trial's mix.
type recipe []int

// The options of each kind of choice.
const (
	lengthOptions  = 8
	scalarOptions  = 12
	elementOptions = 7
	floatOptions   = 7
)

// firstHugeLength is the first option of a slice that grows faster than the rows.
const firstHugeLength = 5

func (s *shape) options() int {
	switch {
	case s.kind == reflect.Slice:
		return lengthOptions
	case s.kind == reflect.Bool:
		return 3
	case isFloat(s.kind):
		return floatOptions
	case s.many:
		return elementOptions
	}
	return scalarOptions
}

func (d *drawer) length(s *shape) int {
	n, most := d.rows, 1<<17
	if s.many || !s.parts[0].flat {
		most = 200
	}
	if option := d.recipe[s.choice]; option > 0 || s.many {
		m := min(n, 500)
		// Room for offsets, a list of starts, strides, a table, grids, and anything.
		n = min(most, [lengthOptions]int{n, n + 16, n + 1, 6*n + 80, n + 300, 4 * (m + 4) * (m + 4), (m + 6) * (m + 6) * (m + 6), most}[option])
	}
	return n
}

func (d *drawer) number(s *shape, i int) float64 {
	option := d.recipe[s.choice]
	switch {
	case d.values != nil:
		return d.values(d.Rand, d.rows)
	case s.kind == reflect.Int && option == 0 && (d.bounds || !s.many):
		return float64(d.IntN(6))
	case option == 0 && (d.unruly || isFloat(s.kind)), s.kind == reflect.Bool && option == 0:
		return d.mix.draw(d.Rand, s.kind, s.size)
	case option == 0:
		return small.draw(d.Rand, s.kind, s.size)
	case s.kind == reflect.Bool:
		return float64(option - 1)
	case isFloat(s.kind):
		x := 0.125 + 0.75*d.Float64()
		return [floatOptions]float64{1: x, 2: 1 + x, 3: 20 * x, 4: x / 32, 5: -x, 6: float64(i) + x}[option]
	case s.many:
		// Indices of rows, positive counts, the identity, and the starts of short and of long lists.
		return float64([elementOptions]int{1: d.IntN(max(d.rows, 1)), 2: 1 + d.IntN(7), 3: i, 4: 3 * i, 5: 19 * i, 6: 0}[option])
	}
	return float64([scalarOptions]int{1: d.rows, 2: 1, 3: 0, 4: 2, 5: 3, 6: 4, 7: d.rows / 2, 8: d.rows - 4, 9: 8, 10: 19, 11: 256}[option])
}

// uniform returns the recipe that makes one choice for all slices, one for all single
// integers and one for all others.
func (h *harness) uniform(length, scalar, element int) recipe {
	r := make(recipe, len(h.choices))
	for i, s := range h.choices {
		switch {
		case s.kind == reflect.Slice && !slices.Contains(h.matched, i):
			r[i] = length
		case s.kind == reflect.Slice, s.kind == reflect.Bool, isFloat(s.kind):
		case s.many:
			r[i] = element
		default:
			r[i] = scalar
		}
	}
	return r
}

// vary returns r with so many choices made anew.
func (h *harness) vary(r recipe, changes int, random *rand.Rand) recipe {
	r = slices.Clone(r)
	for range min(changes, 4*len(r)) {
		i := random.IntN(len(r))
		h.choose(r, i, random.IntN(h.choices[i].options()))
	}
	return r
}

// choose makes one choice of r. Slices that must be equally long stay so.
func (h *harness) choose(r recipe, i, option int) {
	r[i] = option
	if slices.Contains(h.matched, i) {
		for _, other := range h.matched {
			r[other] = option
		}
	}
}
