package ssa

import (
	"math"
	"slices"
)

// reach is how many values an operation may move up past.
const reach = 256

// Interleave mixes the independent chains of operations in each region, as far as so many
// registers allow. A processor looks only a short way ahead for work that it can start.
func Interleave(f *Func, t Timing, registers [NumClasses]int) {
	Walk(f.Body, func(v *Value) {
		if r := v.Region; r != nil && !r.Brief && !t.dividerBound(r.Body) {
			m := newMixer(f, r)
			r.Body = m.order(t, registers)
		}
	})
}

// dividerBound reports whether quotients and roots take so much of a body's time that their order matters most.
func (t Timing) dividerBound(body []*Value) bool {
	cycles := 0
	for _, v := range body {
		cycles += t.Divider(v)
	}
	return 3*cycles*t.PerCycle > len(body)
}

// A task is a value of the body that is being ordered.
type task struct {
	*Value
	reads   []*task // the vectors and masks of the body that it reads
	then    []*task // what must come after it
	blocked int     // by how many tasks
	readers int     // that are still to come
	ready   int     // the tick at which its operands are
	class   Class
	done    bool
	live    bool // its result has a register; a load has none until it is first read
}

type mixer struct {
	tasks    []*task
	pressure [][NumClasses]int // after each task, if the rest keep their order
}

func newMixer(f *Func, r *Region) *mixer {
	m := &mixer{pressure: make([][NumClasses]int, len(r.Body)+1)}
	type life struct{ from, to int }
	of, lives := map[*Value]*task{}, map[*task]*life{}
	add := func(v *Value, at int) *task {
		t := &task{Value: v, class: v.Class(), live: v.Op == Phi}
		if f.MasksAreVectors && t.class == Mask {
			t.class = Vector
		}
		if of[v] = t; v.HasResult() && t.class != Scalar && len(v.Args) > 0 {
			lives[t] = &life{at, at}
		}
		return t
	}
	for _, phi := range r.Phis {
		add(phi, 0)
	}
	var bail *task
	accesses := map[int][]*task{} // since the last store to a memory, with that store first
	for at, v := range r.Body {
		t := add(v, at)
		after := func(earlier *task) {
			if earlier != nil && earlier.Op != Phi {
				earlier.then, t.blocked = append(earlier.then, t), t.blocked+1
			}
		}
		Walk([]*Value{v}, func(w *Value) {
			for _, a := range w.Operands() {
				after(of[a])
				if l := lives[of[a]]; l != nil && !slices.Contains(t.reads, of[a]) {
					if of[a].readers++; of[a].readers == 1 && a.Op != Phi && canWait(a) {
						l.from = at
					}
					l.to, t.reads = at, append(t.reads, of[a])
				}
			}
		})
		if v.Op.Accesses() || v.Bails() {
			after(bail)
		}
		if earlier := accesses[v.Memory]; v.Op.Stores() {
			for _, e := range earlier {
				after(e)
			}
			accesses[v.Memory] = []*task{t}
		} else if v.Memory != 0 {
			if len(earlier) > 0 && earlier[0].Op.Stores() {
				after(earlier[0])
			}
			accesses[v.Memory] = append(earlier, t)
		}
		if v.Bails() {
			bail = t
		}
		if m.tasks = append(m.tasks, t); v.Region != nil {
			for _, phi := range v.Region.Phis {
				add(phi, at)
			}
		}
	}
	for _, phi := range r.Phis {
		if next := of[phi.Args[1]]; lives[next] != nil {
			lives[next].to, next.readers = len(r.Body), next.readers+1
		}
	}
	for t, l := range lives {
		m.pressure[l.from][t.class]++
		m.pressure[l.to][t.class]--
	}
	for at := 1; at < len(m.pressure); at++ {
		for class, n := range m.pressure[at-1] {
			m.pressure[at][class] += n
		}
	}
	return m
}

// growth returns how many more registers are in use once t has run.
func (t *task) growth() (n [NumClasses]int) {
	if t.HasResult() && t.class != Scalar && !canWait(t.Value) {
		n[t.class]++
	}
	for _, a := range t.reads {
		if !a.live {
			n[a.class]++
		}
		if a.readers == 1 {
			n[a.class]--
		}
	}
	return n
}

// order runs the tasks on a model of the processor, always the one that can start first.
// Nothing moves past a region.
func (m *mixer) order(timing Timing, registers [NumClasses]int) (body []*Value) {
	now := 0 // in ticks, of which an instruction takes one
	for first := 0; first < len(m.tasks); {
		best, soonest := first, math.MaxInt
		peak := m.pressure[first]
		for class, n := range m.tasks[first].growth() {
			peak[class] -= min(n, 0)
		}
		for at := first; at < min(first+reach, len(m.tasks)) && soonest > now && m.tasks[at].Region == nil; at++ {
			t := m.tasks[at]
			if t.done {
				continue
			}
			fits := t.blocked == 0 && t.ready < soonest
			if fits && at > first {
				for class, n := range t.growth() {
					fits = fits && (n <= 0 || peak[class]+n <= registers[class])
				}
			}
			if fits {
				best, soonest = at, t.ready
			}
			for class, n := range m.pressure[at] {
				peak[class] = max(peak[class], n)
			}
		}
		t := m.tasks[best]
		for class, n := range t.growth() {
			for at := first; at < best && n != 0; at++ {
				m.pressure[at][class] += n
			}
		}
		for _, a := range t.reads {
			a.live, a.readers = true, a.readers-1
		}
		t.done, t.live, body = true, !canWait(t.Value), append(body, t.Value)
		end := 0
		if t.live {
			now = max(now, t.ready) + 1
			end = now + timing.Latency(t.Value)*timing.PerCycle
		}
		for _, next := range t.then {
			next.blocked, next.ready = next.blocked-1, max(next.ready, end)
		}
		for first < len(m.tasks) && m.tasks[first].done {
			first++
		}
	}
	return body
}
