package ssa

import (
	"slices"
)

// maxInductions is how many variables a loop may gain, since each holds a register throughout.
const maxInductions = 3

// ReduceStrength gives a variable of its own to each product or Splat that moves by a
// fixed step in an innermost loop. A pass then only adds the step.
func ReduceStrength(f *Func) {
	past := false // the first row loop, after which another is a tail
	replaceLoops(f, func(b *Builder, loop *Value) bool {
		r := loop.Region
		tail := past && r.Rows
		if past = past || r.Rows; tail || r.Brief || slices.ContainsFunc(r.Body, func(v *Value) bool { return v.Op == Loop }) {
			return false
		}
		lines, inside := findLines(b, loop)
		replaced := map[*Value]*Value{}
		replace := func(user *Value) {
			if _, goesOn := lines[user]; goesOn {
				return
			}
			for i, v := range user.Args {
				l := lines[v]
				if replaced[v] == nil && l.dear && inside[v] && len(replaced) < maxInductions {
					replaced[v] = b.NewPhi(l.first)
					replaced[v].Args[1] = l.step
					r.Phis = append(r.Phis, replaced[v])
				}
				if replaced[v] != nil {
					user.Args[i] = replaced[v]
				}
			}
		}
		for _, v := range r.Body {
			replace(v)
		}
		end := NewBuilder(f)
		end.list = &r.Body
		for _, v := range r.Body {
			if phi := replaced[v]; phi != nil && v.Op == Splat {
				phi.Args[1] = end.Op(Add, v.Type, phi, phi.Args[1])
			} else if phi != nil {
				phi.Args[1] = end.Do(SAdd, phi, phi.Args[1])
			}
		}
		return false
	})
}

// A line is a value that moves by a fixed step in each pass of a loop.
type line struct {
	first, step *Value
	dear        bool // it takes more to compute than to add the step
}

// findLines returns the lines of a loop's body and its members, and appends their first values and steps.
func findLines(b *Builder, loop *Value) (lines map[*Value]line, inside map[*Value]bool) {
	lines, inside = map[*Value]line{}, members(loop)
	for _, phi := range loop.Region.Phis {
		if next := phi.Args[1]; next.Op == SAddImm && next.Args[0] == phi {
			lines[phi] = line{first: phi.Args[0], step: b.Int(next.Imm)}
		}
	}
	for _, v := range loop.Region.Body {
		if !slices.Contains([]Op{SAddImm, SAdd, SSub, SMul, SShl, Splat}, v.Op) {
			continue
		}
		var firsts, steps []*Value
		moving, dear := 0, v.Op == SMul || v.Op == Splat
		for _, a := range v.Args {
			switch l, ok := lines[a]; {
			case ok:
				firsts, steps, moving = append(firsts, l.first), append(steps, l.step), moving+1
				dear = dear || l.dear || a.Op != Phi && a.Op != SAddImm
			case inside[a]:
			case v.Op == SMul:
				firsts, steps = append(firsts, a), append(steps, a)
			default:
				firsts, steps = append(firsts, a), append(steps, b.Int(0))
			}
		}
		if len(firsts) < len(v.Args) || moving == 0 || moving > 1 && v.Op == SMul {
			continue
		}
		l := line{first: b.like(v, firsts), step: steps[0], dear: dear}
		if v.Op != SAddImm {
			l.step = b.like(v, steps)
		}
		lines[v] = l
	}
	return lines, inside
}
