package snapshot

import (
	"cmp"
	"slices"
	"unsafe"

	"github.com/zeebo/xxh3"

	"github.com/stoa-ecs/stoa/columns"
	"github.com/stoa-ecs/stoa/internal/fault"
	"github.com/stoa-ecs/stoa/internal/schema"
)

// This file turns Rows into bytes and back. They name definitions and spell types as a snapshot does, but lie in
// memory, and so have one checksum and no frames.

const (
	rowsMagic   = "\x89STOB\r\n\x1a"
	rowsVersion = 1
)

// listedField is a field that the bytes have values for.
type listedField struct{ member, field int }

func appendCount(dst []byte, n int) []byte { return le.AppendUint32(dst, uint32(n)) }

func appendText(dst []byte, s string) []byte {
	return append(le.AppendUint64(dst, uint64(len(s))), s...)
}

func appendList[T uint32 | uint64 | Run](dst []byte, list []T) []byte {
	return append(appendCount(dst, len(list)), columns.Bytes(list)...)
}

func flag(on bool) byte {
	if on {
		return 1
	}
	return 0
}

// appendElements appends values of a field with zeros for their padding, and with oneNaN the same bits for every NaN.
func appendElements(dst []byte, f *schema.Field, elements []byte, oneNaN bool) []byte {
	dst = append(dst, elements...)
	if len(elements) > 0 && needsTidying(f, elements, oneNaN) {
		tidy(dst[len(dst)-len(elements):], f, elements, oneNaN)
	}
	return dst
}

// Encode appends the bytes of r.
func (r *Rows) Encode(dst []byte) ([]byte, *fault.Report) {
	if err := cmp.Or(littleEndian(), r.checkCounts("")); err != nil {
		return dst, err
	}
	start := len(dst)
	dst = append(appendCount(append(dst, rowsMagic...), rowsVersion), flag(r.Whole))
	dst = appendCount(dst, len(r.Members))
	for i := range r.Members {
		dst = r.appendDefinition(dst, &r.Members[i])
	}
	dst = appendCount(dst, len(r.Sets))
	for _, set := range r.Sets {
		dst = appendList(dst, set)
	}
	dst = appendList(appendList(dst, r.Runs), r.Entities)
	for _, m := range r.Members {
		for i := range m.Values {
			if m.Values[i].Count > 0 {
				dst = m.Values[i].encode(dst, &m.Fields[i])
			}
		}
	}
	return le.AppendUint64(dst, xxh3.Hash(dst[start:])), nil
}

func (r *Rows) appendDefinition(dst []byte, m *Member) []byte {
	fields := 0
	for i := range m.Values {
		fields += min(m.Values[i].Count, 1)
	}
	dst = appendCount(appendText(dst, m.Name), fields)
	for i := range m.Values {
		if f := &m.Fields[i]; m.Values[i].Count > 0 {
			dst = appendText(appendText(dst, f.Path), fieldType(f))
		}
	}
	return dst
}

func (v *Values) encode(dst []byte, f *schema.Field) []byte {
	for i := range v.Ends {
		dst = le.AppendUint64(dst, uint64(len(v.At(i))))
	}
	for i := 0; i <= len(v.lent); i++ {
		dst = appendElements(dst, f, v.piece(i), false)
	}
	if f.Kind == schema.Link {
		dst = appendList(dst, v.KnownPositions())
	}
	return dst
}

// KnownPositions returns Positions if every link has one, and otherwise nil.
func (v *Values) KnownPositions() []uint32 {
	if len(v.Positions) != v.Count {
		return nil
	}
	return v.Positions
}

// rowsReader takes bytes from the front of rest. After an error it yields nothing.
type rowsReader struct {
	rest []byte
	err  *fault.Report
}

func (in *rowsReader) fail(err *fault.Report) {
	if in.err == nil {
		in.rest, in.err = nil, err
	}
}

// take returns the bytes of n elements of a size, or nil.
func (in *rowsReader) take(n uint64, size int) []byte {
	if size > 0 && n > uint64(len(in.rest)/size) {
		in.fail(corrupt("the batch ends before its contents do"))
		return nil
	}
	taken := in.rest[:int(n)*size]
	in.rest = in.rest[len(taken):]
	return taken
}

// number reads an unsigned integer of up to 8 bytes.
func (in *rowsReader) number(size int) uint64 {
	var word [8]byte
	copy(word[:], in.take(1, size))
	return le.Uint64(word[:])
}

// text returns a view of the caller's bytes, which no error may keep.
func (in *rowsReader) text() string {
	b := in.take(in.number(8), 1)
	return unsafe.String(unsafe.SliceData(b), len(b))
}

func readList[T uint32 | uint64](in *rowsReader, list []T, size int) []T {
	data := in.take(in.number(4), size)
	list = sized(list, len(data)/size)
	copy(columns.Bytes(list), data)
	return list
}

// Decode makes r what Encode wrote, with the definitions that a world would use. After an error r is empty.
func (r *Rows) Decode(w World, data []byte) *fault.Report {
	r.Reset()
	in := rowsReader{rest: data, err: littleEndian()}
	r.decodeHeader(&in)
	r.listed = r.listed[:0]
	for n := in.number(4); n > 0 && in.err == nil; n-- {
		r.decodeDefinition(w, &in)
	}
	for n := in.number(4); n > 0 && in.err == nil; n-- {
		r.decodeSet(&in)
	}
	for n := in.number(4); n > 0 && in.err == nil; n-- {
		if set, rows := in.number(4), in.number(4); set < uint64(len(r.Sets)) && rows > 0 && r.Fits(int64(rows)) {
			r.Add(uint32(set), int(rows))
		} else {
			in.fail(corrupt("a run of %d rows with set %d is impossible", rows, set))
		}
	}
	if r.Entities = readList(&in, r.Entities, 8); len(r.Entities) != 0 && len(r.Entities) != r.Len {
		in.fail(corrupt("the batch has %d handles for %d rows", len(r.Entities), r.Len))
	}
	for _, listed := range r.listed {
		r.Members[listed.member].decode(&in, listed.field)
	}
	if len(in.rest) > 0 {
		in.fail(corrupt("the batch goes on after its contents"))
	}
	if in.err != nil {
		r.Reset()
	}
	return in.err
}

func (r *Rows) decodeHeader(in *rowsReader) {
	all, end := in.rest, len(in.rest)-8
	switch {
	case end < len(rowsMagic) || string(all[:len(rowsMagic)]) != rowsMagic:
		in.fail(corrupt("it is not a Stoa batch"))
	case xxh3.Hash(all[:end]) != le.Uint64(all[end:]):
		in.fail(corrupt("the batch is cut or damaged: its checksum is wrong"))
	default:
		in.rest = all[len(rowsMagic):end]
	}
	if format := in.number(4); format != rowsVersion && in.err == nil {
		in.fail(mismatch("", "", "the batch has format version %d, and this release reads up to version %d", format, rowsVersion).
			Advise("decode it with a later release"))
	}
	whole := in.number(1)
	if r.Whole = whole == 1; whole > 1 {
		in.fail(corrupt("a bool is neither 0 nor 1"))
	}
}

func (r *Rows) decodeDefinition(w World, in *rowsReader) {
	c, err := w.Lookup(in.text(), false)
	if err != nil {
		in.fail(err)
		return
	}
	member, first := len(r.Members), len(r.listed)
	if int(r.Number(c)) != member {
		in.fail(corrupt("%q is listed twice", c.Name))
	}
	for n := in.number(4); n > 0 && in.err == nil; n-- {
		path, layout := in.text(), in.text()
		switch i, err := matchField("batch", c, path, layout); {
		case err != nil:
			in.fail(err)
		case c.Fields[i].Size == 0 || slices.Contains(r.listed[first:], listedField{member, i}):
			in.fail(corrupt("field %q of %q has no size, or is listed twice", path, c.Name))
		default:
			r.listed = append(r.listed, listedField{member, i})
		}
	}
}

func (r *Rows) decodeSet(in *rowsReader) {
	r.Key = r.Key[:0]
	for n := in.number(4); n > 0 && in.err == nil; n-- {
		number := in.number(4)
		if number >= uint64(len(r.Members)) || len(r.Key) > 0 && r.Key[len(r.Key)-1].Name >= r.Members[number].Name {
			in.fail(corrupt("component number %d is out of order or out of range", number))
			return
		}
		r.Key = append(r.Key, r.Members[number].Component)
	}
	if index := len(r.Sets); int(r.Set(r.Key)) != index {
		in.fail(corrupt("two sets have the same components"))
	}
}

func (m *Member) decode(in *rowsReader, field int) {
	f, v := &m.Fields[field], &m.Values[field]
	if m.Count == 0 {
		in.fail(corrupt("field %q of %q is listed, and no row has it", f.Path, m.Name))
	}
	if f.Kind.Viewable() {
		v.Append(f, in.take(uint64(m.Count), int(f.Size)))
	} else {
		for sizes := in.take(uint64(m.Count), 8); len(sizes) > 0 && in.err == nil; sizes = sizes[8:] {
			size := le.Uint64(sizes)
			if f.ElemSize > 0 && size%uint64(f.ElemSize) != 0 {
				in.fail(corrupt("field %q of %q has a slice of %d bytes", f.Path, m.Name, size))
			}
			v.Append(f, in.take(size, 1))
		}
	}
	if f.Kind != schema.Link {
		return
	}
	if v.Positions = readList(in, v.Positions, 4); len(v.Positions) != 0 && len(v.Positions) != m.Count {
		in.fail(corrupt("%q has %d positions for %d links", m.Name, len(v.Positions), m.Count))
	}
}
