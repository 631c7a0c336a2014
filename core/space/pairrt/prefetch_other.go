//go:build !amd64 || purego

package pairrt

import "unsafe"

func prefetchEvery(unsafe.Pointer, int, []int32, int) {}
