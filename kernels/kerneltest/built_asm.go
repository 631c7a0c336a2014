//go:build !purego && (amd64 || arm64)

package kerneltest

import (
	"runtime"

	"github.com/stoa-ecs/stoa/kernels/kernelrt"
)

// builtFor returns the least level that runs the assembly of this build.
func builtFor() kernelrt.Level {
	if runtime.GOARCH == "arm64" {
		return kernelrt.NEON
	}
	return kernelrt.AVX2
}
