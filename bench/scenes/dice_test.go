package scenes

import (
	"testing"

	"github.com/stoa-ecs/stoa/kernels/kmath"
)

func TestEachRollTakesTheNextDraw(t *testing.T) {
	d := Dice{Seed: 1, Step: 2, ID: 3}
	bits, uniform, normal := d.Bits(), d.Uniform(-4, 4), d.Normal(2)
	if bits != kmath.Bits(1, 2, 3, 1) || uniform != 8*kmath.Uniform(1, 2, 3, 2)-4 || normal != 2*kmath.Normal(1, 2, 3, 3) {
		t.Errorf("rolled %v, %v and %v", bits, uniform, normal)
	}
}
