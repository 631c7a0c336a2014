package ssa

import "slices"

// SinkIntoBranches moves what only a When needs into it. A load passes no store to its memory.
func SinkIntoBranches(f *Func) {
	type scope struct {
		parent *scope
		depth  int
		loop   bool
		sunk   []*Value // in reverse
		stores int      // how many there are from its start to the function's end
	}
	needed := make([]*scope, f.values+1) // the innermost that holds all the uses of a value
	use := func(values []*Value, s *scope) {
		for _, v := range values {
			at := s
			for other := needed[v.ID]; other != nil && other != at; {
				if other.depth > at.depth {
					other = other.parent
				} else {
					at = at.parent
				}
			}
			needed[v.ID] = at
		}
	}
	bodies := map[*Region]*scope{}
	stores, nextStore := 0, map[int]int{} // the stores are numbered from the end; the next is by memory
	var list func(values []*Value, here *scope)
	list = func(values []*Value, here *scope) {
		for _, v := range slices.Backward(values) {
			at := here
			if r := v.Region; r != nil {
				bodies[r] = &scope{parent: here, depth: here.depth + 1, loop: v.Op == Loop}
				for _, phi := range r.Phis {
					use(phi.Args[:1], here)
					use(phi.Args[1:], bodies[r])
				}
				list(r.Body, bodies[r])
				bodies[r].stores = stores
			} else if v.Op.Stores() {
				stores++
				nextStore[v.Memory] = stores
			} else if v.HasResult() && needed[v.ID] != nil {
				at = needed[v.ID]
				for s := at; s != here; s = s.parent {
					if s.loop || v.Memory != 0 && nextStore[v.Memory] > s.stores {
						at = s.parent
					}
				}
			}
			use(v.Operands(), at)
			at.sunk = append(at.sunk, v)
		}
	}
	root := &scope{}
	list(f.Body, root)
	f.Body = root.sunk
	slices.Reverse(f.Body)
	for r, s := range bodies {
		r.Body = s.sunk
		slices.Reverse(r.Body)
	}
}

// Schedule orders each body so that few registers are in use. Loads, broadcasts and
// scalars wait until they are needed, and stores go as soon as they can. The rest keeps its order.
func Schedule(f *Func) {
	f.Body = schedule(f, nil, f.Body)
	Walk(f.Body, func(v *Value) {
		if r := v.Region; r != nil {
			r.Body = schedule(f, r.Phis, r.Body)
			raiseStores(f, r.Body)
		}
	})
}

type scheduler struct {
	out     []*Value
	waiting map[*Value]bool
	readers map[*Value][]*Value // of the body's own values, as far as they are still to come
	reads   map[*Value][]*Value
}

func schedule(f *Func, phis, body []*Value) []*Value {
	s := scheduler{waiting: map[*Value]bool{}, readers: map[*Value][]*Value{}, reads: map[*Value][]*Value{}}
	own := func(values ...*Value) {
		for _, v := range values {
			if len(v.Args) > 0 || v.Class() != Scalar { // the others take no register until they are read
				s.readers[v] = []*Value{}
			}
		}
	}
	own(phis...)
	for _, v := range body {
		Walk([]*Value{v}, func(w *Value) {
			for _, a := range w.Operands() {
				if readers, ok := s.readers[a]; ok && (len(readers) == 0 || readers[len(readers)-1] != v) {
					s.readers[a], s.reads[v] = append(readers, v), append(s.reads[v], a)
				}
			}
		})
		if own(v); v.Region != nil {
			own(v.Region.Phis...)
		}
	}
	for _, phi := range phis {
		if readers, ok := s.readers[phi.Args[1]]; ok {
			s.readers[phi.Args[1]] = append(readers, nil)
		}
	}

	var loads []*Value // that wait, and that a store may change
	for _, v := range body {
		if _, takesRegister := s.readers[v]; takesRegister && canWait(v) {
			if s.waiting[v] = true; v.Memory != 0 {
				loads = append(loads, v)
			}
			s.emitIfFreeing(v)
			continue
		}
		if v.Region != nil || v.Op.Stores() {
			loads = slices.DeleteFunc(loads, func(load *Value) bool {
				if s.waiting[load] && v.contains(func(w *Value) bool { return f.conflict(w, load) }) {
					s.emit(load)
				}
				return !s.waiting[load]
			})
		}
		s.emit(v)
	}
	for _, v := range body {
		if s.waiting[v] {
			s.emit(v)
		}
	}
	return s.out
}

// canWait reports whether v keeps no vector in use until it is needed.
func canWait(v *Value) bool {
	return v.Op == MaskedLoad || v.Region == nil && v.HasResult() && !slices.ContainsFunc(v.Args, func(a *Value) bool { return a.Class() != Scalar })
}

func (s *scheduler) emit(v *Value) {
	delete(s.waiting, v)
	for _, class := range []Class{Scalar, Mask, Vector} { // a load comes last, where it can become an operand
		for _, a := range s.reads[v] {
			if s.waiting[a] && a.Class() == class {
				s.emit(a)
			}
		}
	}
	s.out = append(s.out, v)
	s.waiting[v] = false
	for _, a := range s.reads[v] {
		s.readers[a] = slices.DeleteFunc(s.readers[a], func(w *Value) bool { return w == v })
	}
	if v.Class() != Scalar && v.HasResult() && canWait(v) {
		return
	}
	for _, a := range append(s.reads[v], v) {
		if readers := s.readers[a]; len(readers) == 1 && s.waiting[readers[0]] {
			s.emitIfFreeing(readers[0])
		}
	}
}

// emitIfFreeing ends the wait of a scalar that can have the register of an operand.
func (s *scheduler) emitIfFreeing(v *Value) {
	frees := false
	for _, a := range s.reads[v] {
		if _, begun := s.waiting[a]; s.waiting[a] || !begun && a.Op != Phi {
			return
		}
		frees = frees || len(s.readers[a]) == 1
	}
	if frees && v.Class() == Scalar {
		s.emit(v)
	}
}

// raiseStores moves each store up to where its value is ready. It passes nothing that
// may bail out, and no access that may touch the same elements.
func raiseStores(f *Func, body []*Value) {
	for i, store := range body {
		for ; store.Op == Store && i > 0; i-- {
			v := body[i-1]
			if v.Region != nil || v.Bails() || slices.Contains(store.Args, v) || f.conflict(v, store) {
				break
			}
			body[i-1], body[i] = store, v
		}
	}
}
