//go:build !race

package kernelrt

// Race reports whether the race detector is built in. Generated code then runs no assembly.
const Race = false
