package snapshot

import (
	"math"
	"math/bits"
	"unsafe"

	"github.com/stoa-ecs/stoa/bufferpool"
	"github.com/stoa-ecs/stoa/columns"
	"github.com/stoa-ecs/stoa/internal/budget"
	"github.com/stoa-ecs/stoa/internal/cells"
	"github.com/stoa-ecs/stoa/internal/schema"
	"github.com/stoa-ecs/stoa/internal/slots"
	"github.com/stoa-ecs/stoa/internal/table"
)

// Restorer replaces a world's state with an image's, in two steps: Prepare, which can fail and changes nothing,
// and Commit. The zero value is ready, and reuses its memory.
type Restorer struct {
	w       World
	image   *Image
	keep    bool
	tables  []*table.Table
	records int // the new capacity, or 0

	// built holds, one after another, the columns that are not a copy of the image's: those with cells, and
	// those with transient values that are kept.
	built    []byte
	acquired []acquired
	moved    []*uint64 // cells of transient fields that the new state takes over
	lists    []bufferpool.ID
}

type acquired struct {
	field *schema.Field
	cell  uint64
}

// Prepare takes the memory for an image. With keep, a transient component keeps its value where an entity has it
// in both states. The error is a *Refusal if a name means another definition in this world.
func (r *Restorer) Prepare(w World, m *Image, keep bool) error {
	r.w, r.image, r.keep, r.records = w, m, keep, 0
	r.tables, r.built, r.acquired, r.moved, r.lists = r.tables[:0], r.built[:0], r.acquired[:0], r.moved[:0], r.lists[:0]
	if clash := r.claim(); clash != nil {
		return &Refusal{Name: clash.Name, Reason: "another definition has this name in this world"}
	}
	// The old state is about to go, so only the new one has to fit the limit.
	limit := w.Account.Limit
	if need := r.need(); need > limit {
		return budget.Exceeded{Need: need, Limit: limit}
	}
	w.Account.Limit = math.MaxInt64 / 4
	err := r.reserve()
	if w.Account.Limit = limit; err != nil {
		r.abort()
	}
	return err
}

// claim finds the world's tables and resources for the image's.
func (r *Restorer) claim() (clash *schema.Component) {
	g := r.w.Graph
	for i := range r.image.tables {
		m := &r.image.tables[i]
		if clash := g.Claim(m.components...); clash != nil {
			return clash
		}
		for _, tag := range m.tags {
			if clash := g.Claim(tag.def); clash != nil {
				return clash
			}
		}
		r.tables = append(r.tables, g.Table(m.components))
	}
	for _, saved := range r.image.resources {
		if r.w.Resources.Ensure(saved.def) == nil {
			return saved.def
		}
	}
	return nil
}

// need returns the least that a world in the image's state charges to its account.
func (r *Restorer) need() int64 {
	total := int64(len(r.image.entities.Records)) * slots.RecordSize
	var buffers bufferTally
	for _, l := range r.image.lists {
		buffers.add(int64(l.Bytes()))
	}
	for i, t := range r.tables {
		m := &r.image.tables[i]
		total += t.SizeFor(len(m.entities))
		if !t.Special {
			continue
		}
		m.eachColumn(func(c *schema.Component, field, i int) {
			f := &c.Fields[field]
			if m.columns[i].absent && !(c.Transient && r.keep) {
				total += cells.Cost(f, unsafe.Add(c.Default, f.Offset)) * int64(len(m.entities))
			}
			for _, text := range m.columns[i].strings {
				total += cells.StringCharge(text)
			}
			for _, size := range m.columns[i].sizes {
				buffers.add(int64(size))
			}
		})
	}
	return total + buffers.total()
}

// bufferTally sums up buffers as a pool with no spare page would hold them.
type bufferTally struct {
	byShift [19]int64
	large   int64
}

func (b *bufferTally) add(size int64) {
	if shift := max(bits.Len64(uint64(size-1)), 4); shift < len(b.byShift) {
		b.byShift[shift] += 1 << shift
	} else {
		b.large += size
	}
}

func (b *bufferTally) total() int64 {
	const page = 4096
	total := b.large
	for _, bytes := range b.byShift {
		total += (bytes + page - 1) / page * page
	}
	return total
}

func (m *tableImage) eachColumn(visit func(c *schema.Component, field, column int)) {
	column := 0
	for _, c := range m.components {
		for field := range c.Fields {
			visit(c, field, column)
			column++
		}
	}
}

func (r *Restorer) reserve() (err error) {
	g := r.w.Graph
	if have, need := cap(g.Entities.Records), len(r.image.entities.Records); need > have {
		if err := r.w.Account.Charge(int64(need-have) * slots.RecordSize); err != nil {
			return err
		}
		r.records = need
	}
	for i, t := range r.tables {
		g.Reserve(t, len(r.image.tables[i].entities)-t.Len)
	}
	if err := g.Prepare(); err != nil {
		return err
	}
	for i := range r.image.tables {
		m := &r.image.tables[i]
		m.eachColumn(func(c *schema.Component, field, column int) {
			if err == nil && r.builds(c, field, &m.columns[column]) {
				err = r.build(m.entities, c, field, &m.columns[column])
			}
		})
	}
	for i := 0; i < len(r.image.lists) && err == nil; i++ {
		var id bufferpool.ID
		if id, err = r.w.Cells.Pool.Alloc(r.image.lists[i].Bytes()); err == nil {
			r.lists = append(r.lists, id)
		}
	}
	return err
}

// builds reports whether a column is made in r.built.
func (r *Restorer) builds(c *schema.Component, field int, m *columnImage) bool {
	return !c.Fields[field].Kind.Viewable() || m.absent && c.Transient && r.keep
}

func (r *Restorer) build(entities []uint64, c *schema.Component, field int, m *columnImage) (err error) {
	f, elements := &c.Fields[field], m.data
	for row, e := range entities {
		if m.absent && c.Transient && r.keep && r.keepOld(e, c, field) {
			continue
		}
		var cell uint64
		switch {
		case f.Kind.Viewable():
			r.built = append(r.built, valueBytes(c, c.Default)[f.Offset:][:f.Size]...)
			continue
		case m.absent:
			cell, err = r.w.Cells.Acquire(f, unsafe.Add(c.Default, f.Offset), cells.Place{})
		case f.Kind == schema.String:
			cell, err = r.w.Cells.NewString(m.strings[row])
		default:
			cell, err = r.w.Cells.Append(f, 0, elements[:m.sizes[row]])
			elements = elements[m.sizes[row]:]
		}
		if err != nil {
			return err
		}
		r.acquired = append(r.acquired, acquired{f, cell})
		r.built = append(r.built, columns.Bytes(unsafe.Slice(&cell, 1))...)
	}
	return nil
}

// keepOld builds a transient field from the value that the entity has now, if it has one.
func (r *Restorer) keepOld(e uint64, c *schema.Component, field int) bool {
	rec := r.w.Graph.Entities.Find(e)
	if rec == nil {
		return false
	}
	member, row := r.w.Graph.Tables[rec.Owner].Member(c.ID), int(rec.Index)
	if member == nil {
		return false
	}
	r.built = append(r.built, member.Columns[field].Bytes(row, row+1)...)
	if c.Fields[field].Kind.Managed() {
		r.moved = append(r.moved, member.Columns[field].Cell(row))
	}
	return true
}

func (r *Restorer) abort() {
	for _, a := range r.acquired {
		r.w.Cells.Undo(a.field, a.cell)
	}
	for _, id := range r.lists {
		_ = r.w.Cells.Pool.Release(id) // it was just made
	}
	r.w.Cells.Pool.Trim()
	r.w.Graph.Abort()
	r.w.Graph.AbortRecords(r.records)
	r.image = nil
}

// Commit puts the prepared image in place of the world's state, which must have no pending handle. It leaves
// the clock and the transient resources to the caller. Spare capacity may leave the world over its limit.
func (r *Restorer) Commit() {
	g := r.w.Graph
	r.dropOld()
	g.Commit()
	if r.records > 0 {
		g.Entities.Records = make([]slots.Record, 0, r.records)
	}
	g.Entities.CopyFrom(&r.image.entities)
	built := r.built
	for i, t := range r.tables {
		built = r.fill(t, &r.image.tables[i], built)
	}
	for i, l := range r.image.lists {
		r.w.Links.Install(l, r.lists[i])
	}
	for i, t := range r.tables {
		if m := &r.image.tables[i]; t.Special {
			m.eachColumn(func(c *schema.Component, field, i int) {
				if c.Fields[field].Kind == schema.Link {
					r.w.Links.Ensure(c).Seat(m.entities, cellsOf(&t.Columns[i], t.Len), m.columns[i].positions)
				}
			})
		}
	}
	for _, saved := range r.image.resources {
		held := r.w.Resources.Find(saved.def)
		held.Present = true
		copy(valueBytes(held.Def, held.Value), saved.value)
	}
	r.image = nil
}

func (r *Restorer) dropOld() {
	for _, cell := range r.moved {
		*cell = 0
	}
	clear(r.moved)
	for _, t := range r.w.Graph.Tables {
		for _, c := range t.Components {
			for row := 0; row < t.Len && len(c.Managed) > 0; row++ {
				r.w.Cells.ReleaseRow(c, t.Member(c.ID), row)
			}
		}
	}
	r.w.Links.Clear()
	r.w.Graph.Retire()
	for held := range r.w.Resources.Saved() {
		held.Remove()
	}
}

// fill gives an empty table the image's rows. It takes columns from the front of built, and returns the rest.
func (r *Restorer) fill(t *table.Table, m *tableImage, built []byte) []byte {
	t.Len = copy(t.Entities, m.entities)
	m.eachColumn(func(c *schema.Component, field, i int) {
		switch column := &t.Columns[i]; {
		case t.Len == 0 || column.Size == 0:
		case r.builds(c, field, &m.columns[i]):
			built = built[copy(column.Bytes(0, t.Len), built):]
		case m.columns[i].absent:
			column.Fill(0, t.Len, unsafe.Add(c.Default, c.Fields[field].Offset))
		default:
			copy(column.Bytes(0, t.Len), m.columns[i].data)
		}
	})
	for _, tag := range m.tags {
		t.LoadTag(tag.def, tag.words)
	}
	return built
}
