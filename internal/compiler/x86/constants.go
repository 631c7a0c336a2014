package x86

import (
	"fmt"
	"slices"
	"strings"
)

// A pool holds the constants that one level uses in a file.
type pool struct {
	lanes    int
	vectors  [][]int32
	elements []int64 // to broadcast
}

// Constant returns the operand for a vector with these words, or if there are none with bits repeated.
func (p *Printer) Constant(bits int64, words []int32) string {
	if words == nil {
		words = slices.Repeat([]int32{int32(bits), int32(bits >> 32)}, p.pool.lanes/2)
	}
	i := slices.IndexFunc(p.pool.vectors, func(v []int32) bool { return slices.Equal(v, words) })
	if i < 0 {
		i, p.pool.vectors = len(p.pool.vectors), append(p.pool.vectors, words)
	}
	return fmt.Sprintf("vectors%d<>+%d(SB)", p.pool.lanes, 4*p.pool.lanes*i)
}

// element returns the operand for 64 bits.
func (c *pool) element(bits int64) string {
	i := slices.Index(c.elements, bits)
	if i < 0 {
		i, c.elements = len(c.elements), append(c.elements, bits)
	}
	return fmt.Sprintf("elements%d<>+%d(SB)", c.lanes, 8*i)
}

func (c *pool) String() string {
	var pairs []int64
	for pair := range slices.Chunk(slices.Concat(c.vectors...), 2) {
		pairs = append(pairs, int64(pair[1])<<32|int64(uint32(pair[0])))
	}
	return data(fmt.Sprint("vectors", c.lanes), pairs) + data(fmt.Sprint("elements", c.lanes), c.elements)
}

func data(symbol string, values []int64) string {
	if len(values) == 0 {
		return ""
	}
	var text strings.Builder
	for i, bits := range values {
		fmt.Fprintf(&text, "\nDATA %s<>+%d(SB)/8, $0x%016x", symbol, 8*i, uint64(bits))
	}
	fmt.Fprintf(&text, "\nGLOBL %s<>(SB), RODATA|NOPTR, $%d\n", symbol, 8*len(values))
	return text.String()
}
