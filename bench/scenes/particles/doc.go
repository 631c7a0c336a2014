// Package particles is a galaxy of particles that orbit a soft centre of gravity
// inside a box. They are born in two spiral arms, drift out of them, and die.
//
// It shows a kernel in row form, run as a shared kernel; deaths through
// DespawnWhere; and births in batches. hand.go has the same kernel written by hand.
package particles

//go:generate go run github.com/stoa-ecs/stoa/kernels/kernelgen
