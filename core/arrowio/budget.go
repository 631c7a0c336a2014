package arrowio

import (
	"bytes"
	"io"
	"io/fs"
	"math"
	"slices"

	"github.com/apache/arrow-go/v18/arrow/memory"

	"github.com/stoa-ecs/stoa/columns"
	"github.com/stoa-ecs/stoa/core"
)

// A budget is the memory that a Read may still take. As for a snapshot that is being loaded, the file and what is
// made of it count toward the world's limit past a quarter of that limit plus 4 MiB. Nothing is given back.
type budget struct {
	limit   int64
	world   int64 // the most that can be left for rows; the world has the last word
	spare   int64 // that the tables which the rows may join have taken already, and do not use
	free    int64 // by which the world can grow
	total   int64 // left for rows and scratch together
	prepaid int64 // taken already for what arrow-go will allocate
	refusal error // of an allocation inside arrow-go, which passes on only the text of a panic
}

// recordSize is what an entity takes outside its table, and handleSize what it takes there besides its columns.
const recordSize, handleSize = 12, 8

func newBudget(w *core.World, defs []core.Def) *budget {
	stats := w.Inspect()
	limit := min(stats.MemoryLimit, math.MaxInt/2)
	free := max(limit-stats.Bytes, 0)
	b := &budget{limit: stats.MemoryLimit, world: limit, free: free, total: free + limit/4 + 4<<20}
	for _, t := range stats.Tables {
		row := t.Bytes/int64(max(t.Capacity, 1)) + recordSize
		b.world = max(b.world-int64(t.Rows)*row, free)
		if slices.ContainsFunc(defs, func(def core.Def) bool { return slices.Contains(t.Components, def.Name()) }) {
			b.spare += int64(t.Capacity-t.Rows) * row
		}
	}
	return b
}

func (b *budget) exceeded(what string, count, size, left int64) error {
	err := problem(core.ErrMemoryLimit, "%s would take at least %.0f bytes, and %d are left under the limit of %d",
		what, float64(count)*float64(size), left, b.limit)
	err.Hint = "raise Options.MemoryLimit, or read fewer rows or columns at a time"
	return err
}

// take accounts for count items of scratch, each of a size.
func (b *budget) take(what string, count, size int64) error {
	if size > 0 && count > b.total/size {
		return b.exceeded(what, count, size, b.total)
	}
	b.total -= count * size
	return nil
}

// keep is take for what stays in the world, which first uses the memory that it has.
func (b *budget) keep(what string, count, size int64) error {
	if size > 0 && count > b.world/size {
		return b.exceeded(what, count, size, b.world)
	}
	b.world -= count * size
	reused := min(count*size, b.spare)
	growth := min(count*size-reused, b.free)
	b.spare, b.free = b.spare-reused, b.free-growth
	return b.take(what, growth, 1)
}

// prepay takes the memory for unpacking before any of it is done.
func (b *budget) prepay(size int64) error {
	b.prepaid += size
	return b.take("the unpacked data", size, 1)
}

// Allocate, Reallocate and Free make a budget the allocator of arrow-go, which unpacks buffers and joins
// dictionaries with it.
func (b *budget) Allocate(size int) []byte {
	paid := min(int64(size), b.prepaid)
	b.prepaid -= paid
	if b.refusal = b.take("the unpacked data", int64(size)-paid, 1); b.refusal != nil {
		panic(b.refusal)
	}
	return memory.NewGoAllocator().Allocate(size)
}

func (b *budget) Reallocate(size int, old []byte) []byte {
	if size <= cap(old) {
		return old[:size]
	}
	grown := b.Allocate(size)
	copy(grown, old)
	return grown
}

func (*budget) Free([]byte) {}

// withContents calls use with all of src. Bytes that are in memory already are neither copied nor counted.
func withContents(src io.Reader, b *budget, use func([]byte) error) error {
	switch src := src.(type) {
	case nil:
		return problem(core.ErrInvalid, "the reader is nil")
	case *bytes.Buffer:
		return use(src.Next(src.Len()))
	case *bytes.Reader:
		if src.Len() > 0 {
			_, err := src.WriteTo(borrower(use)) // which makes one call of Write
			return err
		}
	}
	data, err := readAll(src, b)
	if err != nil {
		return err
	}
	return use(data)
}

type borrower func([]byte) error

func (use borrower) Write(p []byte) (int, error) { return len(p), use(p) }

// readAll reads a file in one piece. Any other source is read in pieces that are joined, and so is there twice.
func readAll(src io.Reader, b *budget) ([]byte, error) {
	const piece = 64 << 10
	var pieces [][]byte
	var read int64
	for size := max(remaining(src)+1, piece); ; size = max(read/8, piece) {
		if err := b.take("the file", size, 1); err != nil {
			return nil, err
		}
		slab, err := columns.NewHeap().AllocLazy(int(size)) // which is not cleared
		data, n := slab.Bytes(), 0
		for n < len(data) && err == nil { // io.ReadFull would hide a source's own io.ErrUnexpectedEOF
			var more int
			more, err = src.Read(data[n:])
			n += more
		}
		pieces, read = append(pieces, data[:n:n]), read+int64(n)
		if err == io.EOF {
			break
		} else if err != nil {
			return nil, err
		}
	}
	if len(pieces) == 1 {
		return pieces[0], nil
	}
	if err := b.take("the file", read, 1); err != nil {
		return nil, err
	}
	return bytes.Join(pieces, nil), nil
}

// remaining returns the bytes left in a regular file, or 0 for any other source.
func remaining(src io.Reader) int64 {
	file, ok := src.(interface {
		io.Seeker
		Stat() (fs.FileInfo, error)
	})
	if !ok {
		return 0
	}
	info, err := file.Stat()
	if err != nil || !info.Mode().IsRegular() {
		return 0
	}
	offset, err := file.Seek(0, io.SeekCurrent)
	if err != nil {
		return 0
	}
	return info.Size() - offset
}
