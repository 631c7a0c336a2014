//go:build !linux

package columns

func adviseHuge([]byte) {}
