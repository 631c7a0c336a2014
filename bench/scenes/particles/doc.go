// Package particles is a cloud of particles that orbit a soft centre of gravity
// inside a box. Each step is one fused kernel over four float32 columns.
package particles
