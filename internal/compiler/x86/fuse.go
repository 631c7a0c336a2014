package x86

import "github.com/stoa-ecs/stoa/internal/compiler/ssa"

// Fuser joins values to their one user, where an instruction does the work of both. It
// changes the user in place, and leaves the other dead.
type Fuser struct {
	uses map[*ssa.Value]int
	here map[*ssa.Value]bool // the values of the current list, so far
}

// Fuse joins conditions to what tests them, and offers each value to own, if that is not nil.
func Fuse(f *ssa.Func, own func(*Fuser, *ssa.Value)) {
	u := &Fuser{uses: map[*ssa.Value]int{}}
	lists := [][]*ssa.Value{f.Body}
	ssa.Walk(f.Body, func(v *ssa.Value) {
		if v.Region != nil {
			lists = append(lists, v.Region.Body)
		}
		for _, a := range v.Operands() {
			u.uses[a]++
		}
	})
	for _, list := range lists {
		u.here = map[*ssa.Value]bool{}
		for _, v := range list {
			u.condition(v)
			if own != nil {
				own(u, v)
			}
			u.here[v] = true
		}
	}
}

// Private reports whether v has one user, which runs as often as it does.
func (u *Fuser) Private(v *ssa.Value) bool { return u.uses[v] == 1 && u.here[v] }
