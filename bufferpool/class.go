package bufferpool

import (
	"fmt"
	"math/bits"
	"slices"

	"github.com/stoa-ecs/stoa/columns"
)

const (
	minShift   = 4
	maxShift   = 18
	maxBlock   = 1 << maxShift
	pageShift  = 12 // small blocks are cut from pages of this size
	classCount = maxShift - minShift + 1
	classLarge = classCount
)

// class is the blocks of one size. A block's number is its page's times the blocks in a page, plus its place.
type class struct {
	pages []page
	free  []uint32 // has room for every block, so that a release never allocates
	holes []uint32 // pages that Trim has freed
	idle  int      // pages that have memory and no live block
}

// pageRecordSize is the size of a page in a class's list, at most.
const pageRecordSize = 40

type page struct {
	slab columns.Slab
	live int
}

type block struct {
	bytes         []byte
	class, number uint32
	slab          columns.Slab // of a large block
}

// perPageShift returns the base 2 logarithm of the blocks in a page of a class.
func perPageShift(class uint32) uint32 { return max(pageShift, class+minShift) - (class + minShift) }

func (p *Pool) take(size int) (block, error) {
	if size < 0 {
		return block{}, fmt.Errorf("bufferpool: the size is negative: %d", size)
	}
	if size > maxBlock {
		slab, err := p.allocate(size)
		return block{bytes: slab.Bytes(), class: classLarge, slab: slab}, err
	}
	k := classOf(size)
	c, shift := &p.classes[k], perPageShift(k)
	if len(c.free) == 0 {
		if err := p.addPage(k); err != nil {
			return block{}, err
		}
	}
	number := c.free[len(c.free)-1]
	c.free = c.free[:len(c.free)-1]
	pg := &c.pages[number>>shift]
	if pg.live++; pg.live == 1 {
		c.idle--
	}
	size = 1 << (k + minShift)
	return block{bytes: pg.slab.Bytes()[int(number&(1<<shift-1))*size:][:size:size], class: k, number: number}, nil
}

func (p *Pool) addPage(k uint32) error {
	c, shift := &p.classes[k], perPageShift(k)
	slab, err := p.allocate(1 << (k + minShift + shift)) // the allocator may call Trim
	if err != nil {
		return err
	}
	at := uint32(len(c.pages))
	if last := len(c.holes) - 1; last >= 0 {
		at, c.holes = c.holes[last], c.holes[:last]
	} else {
		c.pages = append(c.pages, page{})
	}
	c.pages[at].slab = slab
	c.idle++
	c.free = slices.Grow(c.free, len(c.pages)<<shift-len(c.free))
	for i := uint32(1) << shift; i > 0; i-- {
		c.free = append(c.free, at<<shift+i-1)
	}
	return nil
}

// giveBack frees the block of a live slot.
func (p *Pool) giveBack(slot uint32) {
	r := p.ids.Records[slot]
	if r.Owner == classLarge {
		p.free(p.large[slot])
		delete(p.large, slot)
		return
	}
	c := &p.classes[r.Owner]
	c.free = append(c.free, r.Index)
	pg := &c.pages[r.Index>>perPageShift(r.Owner)]
	if pg.live--; pg.live == 0 {
		c.idle++
	}
}

// Trim gives the pages that hold no buffer back to the allocator. It moves no buffer.
func (p *Pool) Trim() {
	for k := range uint32(classCount) {
		c := &p.classes[k]
		if c.idle == 0 {
			continue
		}
		for i := range c.pages {
			if pg := &c.pages[i]; pg.live == 0 && pg.slab.Bytes() != nil {
				p.free(pg.slab)
				pg.slab, c.holes = columns.Slab{}, append(c.holes, uint32(i))
			}
		}
		c.free = slices.DeleteFunc(c.free, func(number uint32) bool { return c.pages[number>>perPageShift(k)].live == 0 })
		c.idle = 0
	}
}

func (p *Pool) allocate(size int) (columns.Slab, error) {
	slab, err := p.allocator.Alloc(size)
	if err != nil {
		return columns.Slab{}, err
	}
	p.size += int64(size)
	return slab, nil
}

func (p *Pool) free(slab columns.Slab) {
	p.size -= int64(len(slab.Bytes()))
	p.allocator.Free(slab)
}

// Tally predicts the Size of a pool that holds some buffers and has no spare page. The zero value has none.
type Tally struct {
	classes [classCount]int64 // bytes in blocks
	large   int64
}

// Add counts so many buffers of a size.
func (t *Tally) Add(size, count int64) {
	if size > maxBlock {
		t.large += count * size
		return
	}
	k := classOf(int(size))
	t.classes[k] += count << (k + minShift)
}

// Size returns the bytes that the pool would take from its allocator.
func (t *Tally) Size() int64 {
	size := t.large
	for _, bytes := range t.classes {
		size += (bytes + 1<<pageShift - 1) >> pageShift << pageShift
	}
	return size
}

func classOf(size int) uint32 { return uint32(bits.Len(uint(max(size, 1)-1) >> minShift)) }
