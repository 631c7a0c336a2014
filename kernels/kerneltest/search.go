package kerneltest

import (
	"math/bits"
	"math/rand/v2"
	"reflect"
	"slices"

	"github.com/stoa-ecs/stoa/kernels/kerneltest/internal/worlds"
)

// Work is counted in passes of loops, and not in time, so that every run tries the same inputs.
const (
	searchTries = 4000
	searchWork  = 1 << 26
	searchSteps = 1 << 18 // for one call
	slowSteps   = 1 << 26 // for one call, if no input is quicker
	worldWork   = 6000    // to make the world of one call of a kernel with lookups
)

// A find is a recipe that has worked.
type find struct {
	recipe
	rows int
	effort
}

// search looks for recipes whose inputs end soon, do not panic, and between them reach all
// of a generated kernel's vector code. It starts with the usual ones, and then climbs toward
// those that get further. Every input on the way is compared too.
func (h *harness) search() (finds []find, err error) {
	usual := h.usualRecipes()
	random := rand.New(rand.NewPCG(1, 0x5704))
	var (
		covered     uint64
		best        = usual[0]
		top, work   int
		slow        []recipe
		second      []find // they reach vector code, and then panic
		tries, most = searchTries, searchWork
	)
	for try := 0; try < tries && work < most; try++ {
		r, rows := best, []int{24, 40, 24, 25, 24, 64, 24, 20}[try%8]
		switch {
		case try < len(usual):
			r, rows = usual[try], 40
		case try%200 == 0:
			top = 0
			fallthrough
		case try%4 == 0:
			r = h.vary(usual[random.IntN(len(usual))], len(r), random)
		default:
			r = h.vary(best, 1+random.IntN(3), random)
		}
		if try%50 == 49 {
			rows = 320
		}
		e, err := h.try(r, trial{rows: rows, offset: atEnd}, try, searchSteps, true)
		if err != nil {
			return nil, err
		}
		work += e.work
		if score := e.score(); score >= top {
			best, top = r, score
		}
		switch {
		case e.exhausted:
			slow = append(slow, r)
		case e.panicked && e.loops != 0 && second == nil:
			second = []find{{r, rows, e}}
		case e.panicked:
		case !h.vector:
			return []find{{r, rows, e}}, nil
		case e.loops&^covered != 0 || e.loops != 0 && len(finds) < 3:
			finds, covered = append(finds, find{r, rows, e}), covered|e.loops
			if bits.OnesCount64(covered) >= min(h.Generated.Loops, 64) {
				tries, most = min(tries, try+12), min(most, work+searchWork/128) // a few more, for variety
			} else {
				tries, most = min(tries, try+500), min(most, work+searchWork/8)
			}
		}
		if !h.vector && try >= len(usual) {
			break
		}
	}
	if finds == nil && second == nil && h.vector {
		return h.persevere(slow)
	}
	return append(finds, second...), nil
}

// shrink shortens the slices of a find that are far longer than its rows, where it gets as far without that. Otherwise
// the budget would go on making and copying elements that the kernel never reads.
func (h *harness) shrink(f find) (find, error) {
	for i, s := range h.choices {
		for _, length := range []int{0, firstHugeLength - 1} {
			if s.kind != reflect.Slice || f.recipe[i] < firstHugeLength || f.panicked || f.steps > searchSteps {
				break
			}
			r := slices.Clone(f.recipe)
			h.choose(r, i, length)
			e, err := h.try(r, trial{rows: f.rows, offset: atEnd}, i, searchSteps, true)
			if err != nil {
				return f, err
			}
			if !e.panicked && !e.exhausted && (e.loops != 0 || e.steps > 0 || f.steps == 0) && f.loops&^e.loops == 0 {
				f = find{r, f.rows, e}
			}
		}
	}
	return f, nil
}

// persevere gives more time to a few recipes, for a kernel that is slow on any input.
func (h *harness) persevere(slow []recipe) ([]find, error) {
	for try, r := range slow[:min(len(slow), 3)] {
		e, err := h.try(r, trial{rows: 24, offset: atEnd}, try, slowSteps, true)
		if err != nil || e.loops != 0 {
			return []find{{r, 24, e}}, err
		}
	}
	return nil, nil
}

func (h *harness) usualRecipes() (all []recipe) {
	for _, length := range []int{0, 4, 3, 5, 6, 7} {
		for _, scalar := range []int{1, 2, 7} {
			all = append(all, h.uniform(length, scalar, 1), h.uniform(length, scalar, 4))
		}
	}
	return all
}

// score says how close a call came to being of use.
func (e effort) score() int {
	switch {
	case e.exhausted:
		return 0
	case e.loops != 0:
		return 20
	case e.panicked:
		return min(bits.Len(uint(e.steps)), 5)
	}
	return min(bits.Len(uint(e.steps)), 5) + 1
}

// explore compares a generated kernel on the trials, as far as a budget of work goes.
func (h *harness) explore(all []trial, budget int) error {
	finds, err := h.search()
	switch {
	case err != nil:
		return err
	case finds == nil && h.vector:
		return h.unreached()
	case finds == nil:
		finds = []find{{recipe: h.uniform(0, 0, 0), rows: 24}}
	}
	for i, f := range finds {
		if finds[i], err = h.shrink(f); err != nil {
			return err
		}
	}
	if !h.vector {
		budget /= 8
	}
	for i := range all {
		// The long trials come last in the list and first here. The rest are spread, in case the budget ends.
		n := len(all) - 1 - i
		if all[n].rows <= shortRows {
			n = i * 7919 % len(all)
		}
		tr, f := all[n], finds[i%len(finds)]
		if tr.unruly = i%3 == 2; i%6 == 5 {
			f.recipe = h.uniform(0, 0, 0)
		}
		steps := min(32*(f.steps+64)*(1+tr.rows/f.rows), max(4*searchSteps, 2*f.steps))
		made := worlds.Made.Load()
		e, err := h.try(f.recipe, tr, n, steps, false)
		if tr.rows <= shortRows || f.steps > searchSteps {
			budget -= e.work + worldWork*int(worlds.Made.Load()-made)
		}
		if err != nil || budget < 0 {
			return err
		}
	}
	return nil
}
