package arrowio

import (
	"encoding/binary"

	flatbuffers "github.com/google/flatbuffers/go"
	"github.com/klauspost/compress/zstd"

	"github.com/stoa-ecs/stoa/core"
)

// arrow-go allocates whatever the counts in a file's metadata ask for, and Go cannot recover from running out of
// memory. It does not export its view of that metadata, so this file reads the counts first.

// The slots of the tables in the format's Message.fbs, Schema.fbs and File.fbs.
const (
	messageType, messageHeader, messageBodyLength, messageMetadata  = 1, 2, 3, 4
	schemaEndianness, schemaFields, schemaMetadata                  = 0, 1, 2
	fieldName, fieldTypeID, fieldType, fieldChildren, fieldMetadata = 0, 2, 3, 5, 6
	batchLength, batchBuffers, batchCompression, batchVariadic      = 0, 2, 3, 4
	footerSchema, footerDictionaries, footerBatches                 = 1, 2, 3
	dictionaryData, compressionCodec, pairKey, pairValue, intBits   = 1, 0, 0, 1, 0
	typeParameter                                                   = 1 // a timestamp's zone, and a union's type ids
)

const (
	headerSchema, headerDictionary, headerBatch = 1, 2, 3
	typeInt, typeTimestamp, typeUnion           = 2, 10, 14
	codecLZ4                                    = 0

	maxDepth = 64
)

// A table is a flatbuffer table. Its methods panic where an offset or a count does not fit in the buffer.
type table struct{ *flatbuffers.Table }

func rootTable(data []byte) table {
	return table{&flatbuffers.Table{Bytes: data, Pos: flatbuffers.GetUOffsetT(data)}}
}

func entry(slot int) flatbuffers.VOffsetT { return flatbuffers.VOffsetT(4 + 2*slot) }

func (t table) offset(slot int) flatbuffers.UOffsetT {
	return flatbuffers.UOffsetT(t.Offset(entry(slot)))
}

func (t table) has(slot int) bool { return t.offset(slot) != 0 }

func (t table) follow(at flatbuffers.UOffsetT) table {
	return table{&flatbuffers.Table{Bytes: t.Bytes, Pos: t.Indirect(at)}}
}

func (t table) child(slot int) table {
	if !t.has(slot) {
		panic("a part of the metadata is missing")
	}
	return t.follow(t.Pos + t.offset(slot))
}

// vector returns the bytes of a string, or of a vector whose elements have a size.
func (t table) vector(slot int, size int64) []byte {
	if !t.has(slot) {
		return nil
	}
	rest, count := t.Bytes[t.Vector(t.offset(slot)):], int64(t.VectorLen(t.offset(slot)))
	if count < 0 || count*size > int64(len(rest)) {
		panic("a list in the metadata is longer than the metadata")
	}
	return rest[:count*size]
}

func (t table) each(slot int, visit func(table)) {
	for i := range len(t.vector(slot, 4)) / 4 {
		visit(t.follow(t.Vector(t.offset(slot)) + flatbuffers.UOffsetT(4*i)))
	}
}

func int64At(data []byte, offset int) int64 { return int64(binary.LittleEndian.Uint64(data[offset:])) }

// A walk visits what arrow-go will copy out of a flatbuffer. Many offsets can lead to one table or string, so that
// a few bytes stand for a vast tree: a walk panics when it has met far more than the buffer holds.
type walk struct {
	left int64
	wide bool // it has met integers of 128 bits, which Polars writes though the format has none
}

func newWalk(t table) *walk { return &walk{left: 16*int64(len(t.Bytes)) + 1<<16} }

func (w *walk) meet(size int) {
	if w.left -= int64(size) + 16; w.left < 0 {
		panic("the metadata repeats itself without end")
	}
}

func (w *walk) pairs(t table, slot int) {
	t.each(slot, func(pair table) { w.meet(len(pair.vector(pairKey, 1)) + len(pair.vector(pairValue, 1))) })
}

func (w *walk) field(f table, depth int) {
	if depth > maxDepth {
		panic("the types nest too deeply")
	}
	w.meet(len(f.vector(fieldName, 1)))
	if id := f.GetByteSlot(entry(fieldTypeID), 0); id == typeTimestamp || id == typeUnion {
		w.meet(len(f.child(fieldType).vector(typeParameter, 1)))
	} else if id == typeInt && f.child(fieldType).GetInt32Slot(entry(intBits), 0) == 128 {
		w.wide = true
	}
	w.pairs(f, fieldMetadata)
	f.each(fieldChildren, func(child table) { w.field(child, depth+1) })
}

func checkSchema(schema table) (err error) {
	if schema.GetInt16Slot(entry(schemaEndianness), 0) != 0 {
		return damaged("or it is big-endian, which is not supported")
	}
	w := newWalk(schema)
	w.pairs(schema, schemaMetadata)
	schema.each(schemaFields, func(f table) {
		if w.field(f, 0); w.wide && err == nil {
			err = problem(core.ErrSchema, "column %q has integers of 128 bits, which are no part of Arrow: cast or drop it", f.vector(fieldName, 1))
		}
	})
	return err
}

// A volume is how much a batch or a file holds.
type volume struct {
	rows     int64
	bytes    int64 // of all buffers, once they are unpacked
	unpacked int64 // of those, the ones that need memory of their own
}

// measureBatch checks the sizes in a record batch against its body.
func measureBatch(batch table, body []byte) (volume, error) {
	v := volume{rows: batch.GetInt64Slot(entry(batchLength), 0)}
	buffers, counts := batch.vector(batchBuffers, 16), batch.vector(batchVariadic, 8)
	for i := 0; i < len(counts); i += 8 {
		if n := int64At(counts, i); n < 0 || n > int64(len(buffers)/16) {
			return v, damaged("a column claims %d of a batch's %d buffers", n, len(buffers)/16)
		}
	}
	unclaimed := int64(len(body))
	for i := 0; i < len(buffers); i += 16 {
		offset, size := int64At(buffers, i), int64At(buffers, i+8)
		if offset < 0 || size < 0 || size > unclaimed || offset > int64(len(body))-size {
			return v, damaged("a buffer of %d bytes at %d does not fit in its batch of %d", size, offset, len(body))
		}
		unclaimed -= size
		if size > 0 && batch.has(batchCompression) {
			buffer := body[offset : offset+size]
			if claimed := int64At(buffer, 0); claimed != -1 { // which stands for a buffer that was left as it is
				if claimed < 0 || claimed > mostUnpacked(batch.child(batchCompression), buffer[8:]) {
					return v, damaged("a buffer of %d bytes claims to unpack to %d", size, claimed)
				}
				size = claimed
				v.unpacked += size
			}
		}
		v.bytes += size
	}
	if v.rows < 0 || v.rows/8 > v.bytes { // a row takes at least a bit
		return v, damaged("a batch claims %d rows in %d bytes", v.rows, v.bytes)
	}
	return v, nil
}

// mostUnpacked returns a bound on what a compressed buffer can unpack to.
func mostUnpacked(compression table, packed []byte) (most int64) {
	if compression.GetByteSlot(entry(compressionCodec), codecLZ4) == codecLZ4 {
		return 255 * int64(len(packed)) // each byte of a match's length adds at most 255
	}
	const blockRLE, blockCompressed, maxBlock = 1, 2, 128 << 10 // of RFC 8878
	for len(packed) > 0 {
		var frame zstd.Header
		if frame.Decode(packed) != nil {
			break
		}
		packed = packed[frame.HeaderSize:][frame.SkippableSize:]
		for last := frame.Skippable; !last; {
			header := int(packed[0]) | int(packed[1])<<8 | int(packed[2])<<16
			stored, size := header>>3, header>>3
			switch header >> 1 & 3 {
			case blockRLE:
				stored = 1
			case blockCompressed:
				size = maxBlock
			}
			most += int64(min(size, maxBlock))
			packed, last = packed[3+stored:], header&1 != 0
		}
		if frame.HasCheckSum {
			packed = packed[4:]
		}
	}
	return most
}
