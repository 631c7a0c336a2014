// Package kernels runs arithmetic over slices of floats in AVX2 or NEON, and
// gives the same bits on every CPU. It knows nothing of worlds: any slice will
// do, at any alignment.
//
// The level is chosen once, from the CPU. Setting STOA_CPU to portable, avx2,
// avx512 or neon overrides the choice, and a value that the CPU cannot run stops the
// program with a message. The avx2 level needs FMA3 too, avx512 includes it, and both
// obey settings such as GODEBUG=cpu.avx2=off. The purego build tag leaves out the
// kernels' assembly.
//
// Each operation is rounded by itself, and none is fused. Subnormals are kept.
// Which NaN comes out of an operation is not promised.
//
// A kernel panics, before it writes anything, if its slices differ in length or
// if the slice it writes overlaps another without being the very same slice.
package kernels
