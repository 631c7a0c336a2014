package scenes

import (
	"encoding/binary"
	"hash/fnv"

	"github.com/stoa-ecs/stoa/core"
)

// Digest returns a hash of some components of each entity that has an id, on all ranks. It does not depend on which
// row or rank has which entity. The components' fields must be of fixed size.
func Digest[I core.Integer](w *core.World, setup Setup, id core.Field[I], defs ...core.Def) uint64 {
	var fields []int
	for _, def := range defs {
		fields = append(fields, len(def.Fields()))
	}
	total, hash := []int64{0}, fnv.New128a()
	var scratch []byte
	for s := range w.Query(core.Read(id.Def()), core.Read(defs...)).Spans() {
		for row, n := range id.Read(s) {
			scratch = binary.LittleEndian.AppendUint64(scratch[:0], uint64(n))
			for i, def := range defs {
				for field := range fields[i] {
					scratch = append(scratch, s.BytesAt(def, field, row)...)
				}
			}
			hash.Reset()
			hash.Write(scratch)
			scratch = hash.Sum(scratch[:0])
			total[0] += int64(binary.BigEndian.Uint64(scratch) ^ binary.BigEndian.Uint64(scratch[8:]))
		}
	}
	setup.Ranks().Sum(total)
	return uint64(total[0])
}
