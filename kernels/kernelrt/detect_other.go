//go:build purego || !(amd64 || arm64)

package kernelrt

func detect() Level { return Portable }
