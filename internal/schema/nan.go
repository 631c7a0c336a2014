package schema

import "encoding/binary"

var native = binary.NativeEndian

// HasNaN looks at floats of a size, 8 bytes at a time. They are 8 bytes or more.
func HasNaN(floats []byte, size uintptr) bool {
	// A magnitude above infinity's carries into the sign bit when the largest fraction is added.
	signs, fractions := uint64(1<<63), uint64(1<<52-1)
	if size == 4 {
		signs, fractions = 1<<63|1<<31, (1<<23-1)*(1<<32+1)
	}
	magnitudes := ^signs
	sum := native.Uint64(floats[len(floats)-8:])&magnitudes + fractions
	carry := func(b []byte) uint64 { return native.Uint64(b)&magnitudes + fractions }
	for ; len(floats) >= 64; floats = floats[64:] {
		b := floats[:64:64]
		sum |= carry(b) | carry(b[8:]) | carry(b[16:]) | carry(b[24:]) | carry(b[32:]) | carry(b[40:]) | carry(b[48:]) | carry(b[56:])
	}
	for ; len(floats) >= 8; floats = floats[8:] {
		sum |= carry(floats)
	}
	return sum&signs != 0
}
