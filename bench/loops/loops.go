// Package loops holds the kernels by which the compiler's output is measured.
// Each is exported twice: compiled, and as the ordinary Go that it was compiled from.
package loops

import (
	"math"

	"github.com/stoa-ecs/stoa/kernels/kmath"
)

//go:generate go run github.com/stoa-ecs/stoa/kernels/kernelgen

// SteerPlain sets out to a speed that depends on which of four zones x is in, and
// caps it. On scattered positions no branch can be predicted.
//
//stoa:kernel Steer
func SteerPlain(out, x, v []float32, limit float32) {
	for i := range out {
		speed := v[i]
		if x[i] < -0.5 {
			speed = -speed * 0.8
		} else if x[i] < 0 {
			speed += x[i] * 0.1
		} else if x[i] < 0.5 {
			speed *= 0.95
		} else {
			speed = speed*0.5 - x[i]
		}
		if speed > limit {
			speed = limit
		} else if speed < -limit {
			speed = -limit
		}
		out[i] = speed
	}
}

// GravityPlain sets the acceleration of each body from the pull of all of them.
//
//stoa:kernel Gravity
func GravityPlain(ax, ay, az, x, y, z, mass []float32, softening float32) {
	for i := range ax {
		var sx, sy, sz float32
		for j := range mass {
			dx, dy, dz := x[j]-x[i], y[j]-y[i], z[j]-z[i]
			r2 := dx*dx + dy*dy + dz*dz + softening
			pull := mass[j] / (r2 * kmath.Sqrt(r2))
			sx += dx * pull
			sy += dy * pull
			sz += dz * pull
		}
		ax[i], ay[i], az[i] = sx, sy, sz
	}
}

// WanderPlain moves each walker one unit in a random direction.
//
//stoa:kernel Wander
func WanderPlain(x, y []float32, seed, step uint32) {
	for i := range x {
		angle := kmath.Uniform(seed, step, uint32(i), 0) * (2 * math.Pi)
		x[i] += kmath.Cos(angle)
		y[i] += kmath.Sin(angle)
	}
}

// IntegratePlain is the least work that a kernel does, so that on a few rows it
// shows the cost of a call.
//
//stoa:kernel Integrate
func IntegratePlain(x, v []float32, dt float32) {
	for i := range x {
		x[i] += v[i] * dt
	}
}

//stoa:kernel Move
func move(x, y, vx, vy []float64) {
	for i := range x {
		x[i] += vx[i]
		y[i] += vy[i]
	}
}
