//go:build purego || !(amd64 || arm64)

package kerneltest

import "github.com/stoa-ecs/stoa/kernels/kernelrt"

func builtFor() kernelrt.Level { return kernelrt.Portable }
