//go:build !linux

package columns

func adviseHuge([]byte) {}

func collapseHuge([]byte) {}
