// Package vec has helpers and a component for the kernels of another package.
package vec

import (
	"math"

	"github.com/stoa-ecs/stoa/core"
)

const Half = 0.5

type Vec[T ~float32 | ~float64] struct{ X, Y T }

func (v Vec[T]) Add(w Vec[T]) Vec[T] { return Vec[T]{v.X + w.X, v.Y + w.Y} }
func (v Vec[T]) Scaled(k T) Vec[T]   { return Vec[T]{X: v.X * k, Y: v.Y * k} }
func (v Vec[T]) Len() T              { return T(math.Sqrt(float64(v.X*v.X + v.Y*v.Y))) }
func (v *Vec[T]) Turn()              { *v = Vec[T]{-v.Y, v.X} }

func Split[T ~float32 | ~float64](v Vec[T]) (x, y T) { return v.X, v.Y }

type Mass float64

var Weight = core.Define[Mass]()
