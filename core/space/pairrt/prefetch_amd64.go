//go:build !purego

package pairrt

import "unsafe"

//go:noescape
func prefetchEvery(base unsafe.Pointer, size int, rows []int32, step int)
