package regalloc

import (
	"cmp"
	"math"
	"slices"

	"github.com/stoa-ecs/stoa/internal/compiler/ssa"
)

// never is a position after all others.
const never = math.MaxInt32

// A variable is a value that needs a place. Positions count the steps of the function.
type variable struct {
	class      ssa.Class
	scope      *scope // that defines it
	start, end int    // what enters a loop from outside lives until the loop ends
	uses       []use
	becomes    *phi // the Phi that has it as its next value

	reg    *Loc   // where it is now, or nil
	memory *slot  // where it is otherwise
	saved  *scope // while this is open, memory holds it
	held   int    // how many open scopes want it in a register when they end
	pinned int    // the last position at which it had to keep its register
}

type use struct {
	at       int
	scope    *scope
	inMemory bool // it needs no register
}

// A slot is a place in the frame, or the Origin of a variable that needs none.
type slot struct {
	Loc
	written bool
}

func (v *variable) isSaved() bool { return v.memory.Origin != nil || v.saved != nil && v.saved.open }

// nextUse returns the first use at or after a position.
func (v *variable) nextUse(at int) use {
	i, _ := slices.BinarySearchFunc(v.uses, at, func(u use, at int) int { return cmp.Compare(u.at, at) })
	if i == len(v.uses) {
		return use{at: never}
	}
	return v.uses[i]
}

// liveUntil keeps v alive for a use, and for the later passes of the loops around that.
func (v *variable) liveUntil(u use) {
	v.end = max(v.end, u.at)
	for s := u.scope; s != v.scope; s = s.parent {
		if s.loop {
			v.end = max(v.end, s.end)
		}
	}
}

// A step is an instruction whose operands have no places yet, or else a region.
type step struct {
	*Instr
	Needs
	at     int
	dst    *variable
	src    []*variable // for Src, and then for that of the folded load; nil where there is none
	folded *Instr
	region *scope
}

// A scope is a region, or the whole function.
type scope struct {
	parent     *scope
	start, end int
	label      int64 // of its end
	steps      []*step
	cond       *step
	phis       []*phi
	variables  []*variable // that it defines itself
	lastBail   use         // of a row loop

	loop, rows, yields bool
	short              bool // it is a loop that makes few passes

	open     bool
	bindings []binding // the registers at its start, to which it returns
	before   []*Instr  // stores that a loop needs done before it starts
}

// A phi is a variable of a region. In a When, inside is first.
type phi struct {
	scope                      *scope
	first, inside, next, after *variable
	old                        *variable // inside, while it waits to be another's next value
	reg                        int       // or -1 if it is in memory
}

// A binding says that a register belongs to a variable, or to a phi, when a scope starts and ends.
type binding struct {
	loc *Loc
	v   *variable
	phi *phi
}

// assignSlots places the variables that were stored, vectors first, and returns the bytes that they take.
func assignSlots(all []*variable, vector int64) (bytes int64) {
	type life struct {
		*slot
		start, end int
	}
	var lives []*life
	of := map[*slot]*life{}
	for _, v := range all {
		if l := of[v.memory]; l != nil {
			l.start, l.end = min(l.start, v.start), max(l.end, v.end)
		} else if v.memory.written {
			of[v.memory] = &life{v.memory, v.start, v.end}
			lives = append(lives, of[v.memory])
		}
	}
	slices.SortStableFunc(lives, func(a, b *life) int { return cmp.Compare(a.start, b.start) })
	for _, class := range []ssa.Class{ssa.Vector, ssa.Scalar, ssa.Mask} {
		size := int64(8)
		if class == ssa.Vector {
			size = vector
		}
		var busyUntil []int
		for _, l := range lives {
			if l.Class != class {
				continue
			}
			i := slices.IndexFunc(busyUntil, func(end int) bool { return end < l.start })
			if i < 0 {
				i, busyUntil = len(busyUntil), append(busyUntil, 0)
			}
			busyUntil[i], l.Slot = l.end, bytes+int64(i)*size
		}
		bytes += int64(len(busyUntil)) * size
	}
	return (bytes + vector - 1) / vector * vector
}
