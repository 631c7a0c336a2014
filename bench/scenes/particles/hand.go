package particles

import (
	"math"

	"github.com/stoa-ecs/stoa/kernels/kernelrt"
)

// StepByHand is [Step] over columns, with the same bits. The slices are equally
// long and disjoint.
//
// It is the worked example of a kernel written by hand, with its assembly in
// hand_amd64.s and hand_arm64.s.
func StepByHand(x, y, vx, vy []float32) {
	kernelrt.SameLen("StepByHand: x and y", x, y)
	kernelrt.SameLen("StepByHand: x and vx", x, vx)
	kernelrt.SameLen("StepByHand: x and vy", x, vy)
	kernelrt.Disjoint("StepByHand: x and y", x, y)
	kernelrt.Disjoint("StepByHand: x and vx", x, vx)
	kernelrt.Disjoint("StepByHand: x and vy", x, vy)
	kernelrt.Disjoint("StepByHand: y and vx", y, vx)
	kernelrt.Disjoint("StepByHand: y and vy", y, vy)
	kernelrt.Disjoint("StepByHand: vx and vy", vx, vy)
	kernelrt.RaceWrite(x)
	kernelrt.RaceWrite(y)
	kernelrt.RaceWrite(vx)
	kernelrt.RaceWrite(vy)
	if done := handVectors(x, y, vx, vy); done < len(x) {
		handPortable(x[done:], y[done:], vx[done:], vy[done:])
	}
}

// handPortable defines the result. Each product and quotient is converted,
// which forbids the compiler to fuse it into a sum.
func handPortable(x, y, vx, vy []float32) {
	y, vx, vy = y[:len(x)], vx[:len(x)], vy[:len(x)]
	for i := range x {
		r2 := float32(x[i]*x[i]) + float32(y[i]*y[i]) + softening
		pull := float32(gravity / float32(r2*float32(math.Sqrt(float64(r2)))))
		x[i], vx[i] = handAxis(x[i], vx[i], pull)
		y[i], vy[i] = handAxis(y[i], vy[i], pull)
	}
}

func handAxis(p, v, pull float32) (float32, float32) {
	v = float32((v - float32(pull*p)) * drag)
	p += float32(v * dt)
	if p > wall || p < -wall {
		v = -v
	}
	return p, v
}
