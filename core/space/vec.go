package space

import "github.com/stoa-ecs/stoa/core/space/pairrt"

// Float is the type of a space's coordinates.
type Float = pairrt.Float

// Vec2 is an offset in a plane.
type Vec2[F Float] struct{ X, Y F }

// Len2 returns the square of the length.
func (v Vec2[F]) Len2() F { return F(v.X*v.X) + F(v.Y*v.Y) }

// Vec3 is an offset or a point. In a space with two axes, Z is 0.
type Vec3[F Float] struct{ X, Y, Z F }

// Len2 returns the square of the length. Entities are neighbours if that of their offset is less than the radius squared.
func (v Vec3[F]) Len2() F { return F(v.X*v.X) + F(v.Y*v.Y) + F(v.Z*v.Z) }
