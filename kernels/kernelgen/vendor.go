//go:build stoavendor

package main

// These are the packages that generated code may import though its source does not.
// "go mod vendor" follows imports under any build tag, so it copies them with the
// generator, which does not link them.
import (
	_ "github.com/stoa-ecs/stoa/kernels/kernelrt"
	_ "github.com/stoa-ecs/stoa/kernels/kerneltest"
	_ "github.com/stoa-ecs/stoa/kernels/kerneltest/worldtest"
	_ "github.com/stoa-ecs/stoa/kernels/kmath"
	_ "github.com/stoa-ecs/stoa/kernels/kmath/math64"
)
