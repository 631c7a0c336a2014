// Package gas has helpers that rely on what it does not export.
package gas

import (
	"math/bits"

	"example.com/m/gas/internal/unit"
	"github.com/stoa-ecs/stoa/core"
)

type phase uint8

const (
	solid phase = iota
	liquid
	vapour
)

const (
	third    = 1.0 / 3
	widest   = 1<<(bits.UintSize-1) - 1
	Boiling  = vapour
	eighth   = 1.0 / (iota + 5)
	halfstep = third * 1.5
)

type point struct{ x, y float32 }

func (p point) dot(q point) float32 { return p.x*q.x + p.y*q.y }

type Cell struct {
	point
	state phase
	heat  unit.Kelvin
	Mass  float32
}

var Cells = core.Define[Cell]()

var weights = [...]point{{1, 2}, {3, 4}, {x: 5}, {y: 6}}

var squares = func() (t [8]float32) {
	for i := range t {
		t[i] = float32(i * i)
	}
	return t
}()

type Table []point

var Corners = Table{{1, 0}, {0, 1}}

var Origin = point{0.5, 0.25}

func New(x, y float32) Cell { return Cell{point: point{x, y}, state: liquid, Mass: x * y} }

func (c *Cell) Stir(k int32) {
	c.x += c.dot(weights[k&3])*halfstep + first(squares[k&7:])
	c.y *= eighth
	if c.heat = unit.Warm(c.heat); c.state != solid && int(k) < widest {
		c.state = vapour
	}
}

func (c Cell) State() phase { return c.state }

func (c Cell) Energy() float32 {
	return max(c.x, c.y)*c.Mass + min(float32(c.heat), 100) + Corners[c.state&1].dot(Origin)
}

func first[T any](s []T) T { return s[0] }
