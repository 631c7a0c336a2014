package ssa

import "slices"

// Share builds f anew, so that values which have become equal are computed once.
func Share(f *Func) { Rewrite(f, func(*Builder, *Value) *Value { return nil }) }

// DropDead removes what no store, check or result depends on.
func DropDead(f *Func) {
	inside := map[*Value]*Value{}
	var work []*Value
	Walk(f.Body, func(v *Value) {
		if v.Region != nil {
			for _, w := range slices.Concat(v.Region.Phis, v.Region.Body) {
				inside[w] = v
			}
		} else if v.Bails() || !v.HasResult() {
			work = append(work, v)
		}
	})
	live := map[*Value]bool{nil: true}
	for len(work) > 0 {
		v := work[len(work)-1]
		if work = work[:len(work)-1]; !live[v] {
			live[v] = true
			work = append(append(work, v.operands()...), inside[v])
		}
	}
	dead := func(v *Value) bool { return !live[v] }
	f.Body = slices.DeleteFunc(f.Body, dead)
	Walk(f.Body, func(v *Value) {
		if r := v.Region; r != nil {
			r.Phis, r.Body = slices.DeleteFunc(r.Phis, dead), slices.DeleteFunc(r.Body, dead)
		}
	})
}

// Hoist moves each value out of the loops that do not change it.
func Hoist(f *Func) {
	// The regions around the current value, outermost first, each with its new body.
	type open struct {
		loop bool
		body []*Value
	}
	stack := []open{{}}
	depth := map[*Value]int{}
	var list func(values []*Value) []*Value
	list = func(values []*Value) []*Value {
		here := len(stack) - 1
		for _, v := range values {
			at := here
			if r := v.Region; r != nil {
				for _, phi := range r.Phis {
					depth[phi] = here + 1
				}
				stack = append(stack, open{loop: v.Op == Loop})
				r.Body = list(r.Body)
				stack = stack[:here+1]
				for _, phi := range r.Phis {
					depth[phi] = here
				}
			} else if least, ok := movable(v); ok {
				for _, a := range v.Args {
					least = max(least, depth[a])
				}
				// Leaving only a When would just make the value run more often.
				if i := slices.IndexFunc(stack[least+1:], func(o open) bool { return o.loop }); i >= 0 {
					at = least + i
				}
			}
			depth[v], stack[at].body = at, append(stack[at].body, v)
		}
		return stack[here].body
	}
	f.Body = list(f.Body)
}

// movable reports whether v may run where its mask and its loop's condition do not
// hold, and if so how many regions must stay around it.
func movable(v *Value) (least int, ok bool) {
	switch v.Op {
	case Fits:
		return 1, true // bailing out needlessly is only slower
	case Load, Broadcast, Gather:
		return 0, false
	}
	return 0, v.HasResult()
}

// Sink moves each load of a row down to its first use, to free a register until
// then. It passes no store.
func Sink(f *Func) {
	for _, rows := range f.Body {
		if rows.Op != Loop {
			continue
		}
		var body, waiting []*Value
		for _, v := range rows.Region.Body {
			if v.Op == Load && !v.Bails() {
				waiting = append(waiting, v)
				continue
			}
			used := map[*Value]bool{}
			Walk([]*Value{v}, func(w *Value) {
				for _, a := range w.operands() {
					used[a] = true
				}
			})
			waiting = slices.DeleteFunc(waiting, func(load *Value) bool {
				due := used[load] || v.Op == Store
				if due {
					body = append(body, load)
				}
				return due
			})
			body = append(body, v)
		}
		rows.Region.Body = append(body, waiting...)
	}
}

// Raise moves each store of a row up to where its value is ready, to free a
// register. It passes nothing that may bail out, and no load of the same elements.
// A slice that is the very same as the one stored to has been loaded by then, since
// the stock kernels compute their one result from all their slices.
func Raise(f *Func) {
	for _, rows := range f.Body {
		if rows.Op != Loop {
			continue
		}
		body := rows.Region.Body
		for i, store := range body {
			for ; store.Op == Store && i > 0; i-- {
				v := body[i-1]
				if v.Region != nil || v.Bails() || slices.Contains(store.Args, v) || v.Op == Load && v.Imm == store.Imm && slices.Equal(v.Args, store.Args[:2]) {
					break
				}
				body[i-1], body[i] = store, v
			}
		}
	}
}
