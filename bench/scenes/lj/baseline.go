package lj

import (
	"math"

	"github.com/stoa-ecs/stoa/bench/scenes"
	"github.com/stoa-ecs/stoa/core"
	"github.com/stoa-ecs/stoa/core/space"
)

const skin = 0.3

// plain is the fluid in plain Go. Each pair is in one Verlet list, and is computed once for both atoms.
type plain[F space.Float] struct {
	side    F
	atoms   []atom[F]
	anchors []space.Vec3[F] // the positions when the lists were made
	starts  []int32
	entries []entry
	shifts  [27]space.Vec3[F]
}

// An entry is a neighbour, and which of the box's images it is in.
type entry struct{ atom, image int32 }

func (f fluid[F]) baseline(w *core.World, setup scenes.Setup) func() int {
	return f.copyAtoms(w, setup).step
}

func (f fluid[F]) copyAtoms(w *core.World, setup scenes.Setup) *plain[F] {
	p := &plain[F]{side: F(latticeFor(setup).side())}
	for s := range w.Query(core.Read(f.atom)).Spans() {
		for row := range s.Len() {
			p.atoms = append(p.atoms, f.atom.At(s, row))
		}
	}
	for i := range p.shifts {
		p.shifts[i] = space.Vec3[F]{X: F(i%3-1) * p.side, Y: F(i/3%3-1) * p.side, Z: F(i/9-1) * p.side}
	}
	p.list()
	return p
}

func minus[F space.Float](a, b space.Vec3[F]) space.Vec3[F] {
	return space.Vec3[F]{X: a.X - b.X, Y: a.Y - b.Y, Z: a.Z - b.Z}
}

func (p *plain[F]) step() int {
	var moved F
	for i := range p.atoms {
		advance(&p.atoms[i])
		moved = max(moved, minus(p.atoms[i].Pos, p.anchors[i]).Len2())
	}
	if moved > skin*skin/4 {
		p.list()
	}
	for i := range p.atoms {
		a := &p.atoms[i]
		at, sum := a.Pos, a.Force
		for _, e := range p.entries[p.starts[i]:p.starts[i+1]] {
			b, by := &p.atoms[e.atom], &p.shifts[e.image]
			x, y, z := b.Pos.X+by.X-at.X, b.Pos.Y+by.Y-at.Y, b.Pos.Z+by.Z-at.Z
			if distance := x*x + y*y + z*z; distance < cutoff*cutoff {
				r2 := 1 / distance
				r6 := r2 * r2 * r2
				pull := r6 * r2 * (24 - 48*r6)
				x, y, z = pull*x, pull*y, pull*z
				sum.X, sum.Y, sum.Z = sum.X+x, sum.Y+y, sum.Z+z
				b.Force.X, b.Force.Y, b.Force.Z = b.Force.X-x, b.Force.Y-y, b.Force.Z-z
			}
		}
		a.Force = sum
	}
	for i := range p.atoms {
		kick(&p.atoms[i])
	}
	return len(p.atoms)
}

// list wraps the atoms into the box, sorts them by cell, and looks through their own cell and half of those around it.
func (p *plain[F]) list() {
	n := int(p.side / (cutoff + skin))
	wrap := func(x *F) int {
		*x -= p.side * F(math.Floor(float64(*x/p.side)))
		return min(int(*x/p.side*F(n)), n-1)
	}
	cells, first := make([]int, len(p.atoms)), make([]int32, n*n*n+2)
	for i := range p.atoms {
		at := &p.atoms[i].Pos
		cells[i] = wrap(&at.X) + n*(wrap(&at.Y)+n*wrap(&at.Z))
		first[cells[i]+2]++
	}
	for c := 1; c < len(first); c++ {
		first[c] += first[c-1]
	}
	members := make([]int32, len(p.atoms))
	places := make([]space.Vec3[F], len(p.atoms)) // of the members
	for i, c := range cells {
		members[first[c+1]], places[first[c+1]] = int32(i), p.atoms[i].Pos
		first[c+1]++
	}
	p.anchors, p.starts, p.entries = p.anchors[:0], append(p.starts[:0], 0), p.entries[:0]
	for i, home := range cells {
		for around := 13; around < 27; around++ { // 13 is the cell itself
			x, y, z := home%n+around%3-1+n, home/n%n+around/3%3-1+n, home/n/n+around/9-1+n
			c, image := x%n+n*(y%n+n*(z%n)), x/n+3*(y/n)+9*(z/n)
			at := minus(p.atoms[i].Pos, p.shifts[image])
			for k := first[c]; k < first[c+1]; k++ {
				if minus(places[k], at).Len2() < (cutoff+skin)*(cutoff+skin) && (around > 13 || int(members[k]) > i) {
					p.entries = append(p.entries, entry{members[k], int32(image)})
				}
			}
		}
		p.anchors, p.starts = append(p.anchors, p.atoms[i].Pos), append(p.starts, int32(len(p.entries)))
	}
}
