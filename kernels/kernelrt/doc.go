// Package kernelrt holds what the Go wrapper of an assembly kernel needs,
// whether kernelgen wrote the wrapper or a person did.
//
// A wrapper does four things, in this order:
//
//  1. It checks its slices with [SameLen] and [Disjoint], so that it panics
//     before any write.
//  2. It reports them with [RaceRead] and [RaceWrite], because the race
//     detector cannot see into assembly.
//  3. It asks [Has] whether its assembly may run.
//  4. It gives the assembly at most [Chunk] rows at a time, and leaves the rest
//     to portable Go.
//
// A program that imports this package stops at its start if it has generated
// kernels that are out of date. See [CheckSource].
//
// The checks and Has inline to a few instructions each. Nothing here makes a
// slice escape to the heap, except the two reports in a build with -race.
package kernelrt

// Chunk is the most rows that a wrapper should give to one call of assembly,
// which the runtime cannot preempt. Make each call through a //go:noinline Go
// function: its prologue is where the goroutine stops for the collector.
//
// Chunk is a multiple of 64, so only the last chunk has a tail. A kernel with a
// [Sum] takes [Run] rows at a time instead.
const Chunk = 16384
