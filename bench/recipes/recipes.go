// Package recipes holds the kernels that docs/kernels.md shows.
package recipes

import (
	"math"

	"github.com/stoa-ecs/stoa/core"
)

//go:generate go run github.com/stoa-ecs/stoa/kernels/kernelgen

//stoa:kernel Integrate
func integrate(x, vx []float32, dt float32) {
	for i := range x {
		x[i] += vx[i] * dt
	}
}

//stoa:kernel Histogram
func histogram(counts []int, x []float32, lo, width float32) {
	for _, v := range x {
		if bin := int((v - lo) / width); v >= lo && bin < len(counts) {
			counts[bin]++
		}
	}
}

//stoa:kernel Diffuse
func diffuse(next, heat []float32, width, height int, rate float32) {
	for y := 1; y < height-1; y++ {
		for x := 1; x < width-1; x++ {
			at := y*width + x
			around := heat[at-1] + heat[at+1] + heat[at-width] + heat[at+width]
			next[at] = heat[at] + rate*(around-4*heat[at])
		}
	}
}

//stoa:kernel Density32 F=float32
//stoa:kernel Density64 F=float64
func density[F float32 | float64](rho, x, y []F, start, near []int32, radius F) {
	for i := range rho {
		var sum F
		for _, j := range near[start[i]:start[i+1]] {
			dx, dy := x[j]-x[i], y[j]-y[i]
			sum += max(0, 1-F(math.Sqrt(float64(dx*dx+dy*dy)))/radius)
		}
		rho[i] = sum
	}
}

// Position and the types after it are the components of the kernels in row form.
type (
	Position struct{ X, Y float32 }
	Velocity struct{ X, Y float32 }
	Material struct{ Restitution, Mass float32 }
)

// The definitions of the components.
var Pos, Vel, Mat = core.Define[Position](), core.Define[Velocity](), core.Define[Material]()

//stoa:kernel Bounce p=Pos v=Vel m=Mat
func bounce(p *Position, v *Velocity, m Material, floor float32) {
	if p.Y < floor {
		p.Y, v.Y = floor, -v.Y*m.Restitution
	}
}

//stoa:kernel Drift p=Pos v=Vel
func drift(p *Position, v Velocity, dt float32) { p.X, p.Y = p.X+v.X*dt, p.Y+v.Y*dt }

//stoa:kernel Energy v=Vel m=Mat
func energy(v Velocity, m Material) float32 { return m.Mass * (v.X*v.X + v.Y*v.Y) / 2 }

//stoa:kernel Escaped p=Pos
func escaped(p Position, size float32) bool { return p.X < 0 || p.X >= size }

//stoa:kernel Deposit p=Pos m=Mat
func deposit(p Position, m Material, grid []float32) { grid[int(p.X)] += m.Mass }
