package scenes

import (
	"encoding/binary"
	"hash/fnv"
)

// Digest is a hash of entities that does not depend on their order. The digests of parts add up to that of the whole.
type Digest uint64

// Add adds an entity by its id and its state, which is of fixed size.
func (d *Digest) Add(id uint64, state any) error {
	bytes, err := binary.Append(binary.LittleEndian.AppendUint64(nil, id), binary.LittleEndian, state)
	h := fnv.New128a()
	h.Write(bytes)
	sum := h.Sum(nil)
	*d += Digest(binary.BigEndian.Uint64(sum) ^ binary.BigEndian.Uint64(sum[8:]))
	return err
}
