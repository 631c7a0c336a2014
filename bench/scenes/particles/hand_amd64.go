//go:build !purego

package particles

import "github.com/stoa-ecs/stoa/kernels/kernelrt"

const handLevel = kernelrt.AVX2
