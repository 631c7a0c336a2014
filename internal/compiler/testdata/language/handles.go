package language

import (
	"math"

	"github.com/stoa-ecs/stoa/core"
)

// These kernels take lookups and adders.

type Dossier struct {
	Name   string
	Rank   uint8
	_      int32
	Scores [3]uint16
	Inner  struct {
		Weight float64
		Next   core.Entity
	}
	Marks [2]struct {
		Seen bool
		At   float32
	}
}

func weighDossier(who core.Lookup[Dossier], e core.Entity) float64 {
	d, _ := who.Get(e)
	return d.Inner.Weight
}

//stoa:kernel FollowTwice
func followTwice(out []float64, who core.Lookup[Dossier], targets []core.Entity) {
	for i, e := range targets {
		if d, ok := who.Get(e); ok && d.Marks[1].Seen {
			x := float64(d.Scores[d.Rank%3]) + float64(d.Marks[0].At)
			out[i] = x*x/(1+x) + weighDossier(who, d.Inner.Next)/(2+x)
		}
	}
}

//stoa:kernel PushApart
func pushApart(pairs [][2]core.Entity, x core.FieldLookup[float32], force core.Adder[float32], hits core.Adder[uint8]) {
	for _, pair := range pairs {
		a, hasA := x.Get(pair[0])
		b, hasB := x.Get(pair[1])
		if d := a - b; hasA && hasB {
			f := d * float32(math.Exp(float64(-d*d)))
			force.Add(pair[0], f)
			force.Add(pair[1], -f)
		} else {
			hits.Add(pair[0], 1)
		}
	}
}

type Leader struct{ Who core.Entity }

//stoa:kernel FollowOne
func followOne(x []float32, leader Leader, where core.FieldLookup[float32], crowd core.Adder[int]) {
	for i := range x {
		if at, ok := where.Get(leader.Who); ok {
			x[i] += (at - x[i]) / (2 + x[i]*x[i])
			crowd.Add(leader.Who, 1)
		}
	}
}

// keepAll has a count whose step is the same in all rows, but not known before the call.
//
//stoa:kernel KeepAll
func keepAll(out, in []float32, keep bool) (n int) {
	for _, v := range in {
		if keep {
			out[n] = v / (1 + v*v) / (2 + v*v)
			n++
		}
	}
	return n
}
