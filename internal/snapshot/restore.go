package snapshot

import (
	"math"
	"reflect"
	"unsafe"

	"github.com/stoa-ecs/stoa/columns"
	"github.com/stoa-ecs/stoa/internal/cells"
	"github.com/stoa-ecs/stoa/internal/fault"
	"github.com/stoa-ecs/stoa/internal/pages"
	"github.com/stoa-ecs/stoa/internal/schema"
	"github.com/stoa-ecs/stoa/internal/table"
)

// Restorer replaces a world's state with an image's, in two steps: Prepare, which can fail and changes nothing,
// and Commit. The zero value is ready, and reuses its memory.
//
// Strings and buffers are on the Go heap, where only the memory limit can refuse them. So Prepare just counts
// them, and Commit makes them once the old ones are gone.
type Restorer struct {
	w      World
	image  *Image
	tables []*table.Table
	cells  int64 // what the new strings and buffers are charged

	kept   []keptColumn    // one for each column that the image lacks, in order
	moved  []uint64        // the references in those, once for each place
	values []reflect.Value // by resource: a pointer to its new value, unless the image has its memory
}

// Prepare takes the memory for an image. A transient component keeps its value where the very same entity has it in
// both states.
func (r *Restorer) Prepare(w World, m *Image) *fault.Report {
	if err := m.checkNames(w); err != nil {
		return err
	}
	if err := r.unpackResources(m); err != nil {
		r.forget()
		return err
	}
	r.w, r.image, r.tables = w, m, r.tables[:0]
	for i := range m.tables {
		r.tables = append(r.tables, w.Graph.Table(m.tables[i].components))
	}
	r.keepTransient()
	if err := r.reserve(); err != nil {
		w.Graph.Abort()
		r.forget()
		return outOfMemory(err)
	}
	return nil
}

func (r *Restorer) unpackResources(m *Image) (err *fault.Report) {
	r.values = r.values[:0]
	for _, saved := range m.resources {
		value := saved.loaded
		if saved.def.Pointers && !value.IsValid() {
			if value, err = unpacked(saved.def, saved.value); err != nil {
				return err
			}
		}
		r.values = append(r.values, value)
	}
	return nil
}

const unlimited = math.MaxInt64 / 4

// checkNames refuses a definition of the image whose name the world has given to another.
func (m *Image) checkNames(w World) (err *fault.Report) {
	check := func(owner, c *schema.Component) {
		if owner != nil && owner != c && err == nil {
			err = mismatch(c.Name, "", "another definition has this name in this world")
		}
	}
	for i := range m.tables {
		for _, c := range m.tables[i].components {
			check(w.Graph.Named(c.Name), c)
		}
		for _, tag := range m.tables[i].tags {
			check(w.Graph.Named(tag.def.Name), tag.def)
		}
	}
	for _, saved := range m.resources {
		check(w.Resources.Named(saved.def.Name), saved.def)
	}
	return err
}

// reserve opens the reservation for the image. The old state is about to go, so only the new one has to fit the limit.
func (r *Restorer) reserve() error {
	if err := r.fits(); err != nil {
		return err
	}
	g, account := r.w.Graph, r.w.Account
	defer func(limit int64) { account.Limit = limit }(account.Limit)
	account.Limit = unlimited
	if err := g.ReserveSlots(len(r.image.entities.Records)); err != nil {
		return err
	}
	for i, t := range r.tables {
		g.Reserve(t, len(r.image.tables[i].entities)-t.Len)
	}
	return g.Prepare(0, 0)
}

// forget lets go of all that belongs to the image or to the old state.
func (r *Restorer) forget() {
	for i := range r.kept {
		r.kept[i].reset(true)
	}
	clear(r.values)
	r.image, r.kept, r.moved = nil, r.kept[:0], r.moved[:0]
}

// Commit puts the prepared image in place of the world's state, which must have no pending handle. It leaves
// the clock's state and the transient resources to the caller. Spare capacity may leave the world over its limit.
func (r *Restorer) Commit() {
	g, account := r.w.Graph, r.w.Account
	r.dropOld()
	g.Entities.Records = g.Entities.Records[:0] // so that they grow without being copied
	g.Commit()
	if r.cells > account.Spare() {
		r.w.Links.FreeBuffers()
		r.w.Cells.Pool.Trim() // or a few new buffers could keep many old pages alive
	}
	limit, deny := account.Limit, account.Deny
	account.Limit, account.Deny = unlimited, nil
	if m := r.image; m.lease.Account != nil { // others may be reading a checkpoint's image
		m.spent = m.leased > limit/keptShare
	}
	r.copyRecords()
	kept := r.kept
	for i, t := range r.tables {
		kept = r.fill(t, &r.image.tables[i], kept)
	}
	r.w.Links.Restore(&r.image.links)
	for _, l := range r.image.lists {
		r.w.Links.Install(l)
	}
	r.w.Cursors.Restore(&r.image.cursors, g, r.tables)
	r.w.Lineage.fork(r.image, g.Transients)
	*r.w.Placeholders = r.image.placeholders
	r.w.Clock.Adopt(r.image.FixedDelta)
	for i, saved := range r.image.resources {
		held := r.w.Resources.Ensure(saved.def)
		held.Present = true
		if r.values[i].IsValid() {
			reflect.NewAt(held.Def.Type, held.Value).Elem().Set(r.values[i].Elem())
		} else {
			copy(valueBytes(held.Def, held.Value), saved.value)
		}
	}
	account.Limit, account.Deny = limit, deny
	r.forget()
}

func (r *Restorer) dropOld() {
	for _, h := range r.moved {
		r.w.Cells.Pin(h) // for its place in the new state
	}
	for _, t := range r.w.Graph.Occupied() { // users see the order of the releases
		for _, c := range t.Components {
			for row, member := 0, t.Member(c.ID); row < t.Len && len(c.Managed) > 0; row++ {
				r.w.Cells.ReleaseRow(c, member, row)
			}
		}
	}
	r.w.Graph.Retire()
	for held := range r.w.Resources.Saved() {
		held.Remove()
	}
}

// fill gives an empty table the image's rows. It takes columns from the front of kept, and returns the rest.
func (r *Restorer) fill(t *table.Table, m *tableImage, kept []keptColumn) []keptColumn {
	g := r.w.Graph
	for _, c := range m.components {
		g.Claim(c)
		if c.Relation != nil {
			g.Claim(c.Relation.Mirror)
		}
	}
	t.Len = len(m.entities)
	r.image.transfer(columns.Bytes(t.Entities), columns.Bytes(m.entities))
	if t.ID != m.id {
		g.Entities.Place(t.Entities[:t.Len], t.ID, 0)
	}
	m.eachColumn(func(c *schema.Component, field, i int) {
		f, column, saved := &c.Fields[field], &t.Columns[i], &m.columns[i]
		switch {
		case saved.absent:
			r.fillAbsent(column, t.Len, f, unsafe.Add(c.Default, f.Offset), &kept[0])
			kept = kept[1:]
		case f.Kind.Viewable():
			r.image.transfer(column.Bytes(0, t.Len), saved.data)
		default:
			elements, read := saved.data, saved.data
			for row := range t.Len {
				*column.Cell(row), elements = r.cell(f, saved, row, elements)
				if done := len(read) - len(elements); r.image.spent && done >= pages.HugeSize {
					pages.Discard(read[:done])
					read = elements
				}
			}
		}
	})
	for _, tag := range m.tags {
		g.Claim(tag.def)
		t.LoadTag(tag.def, tag.words)
	}
	return kept
}

// fillAbsent gives the rows of a column their kept values, and the others the default at p.
func (r *Restorer) fillAbsent(column *table.Column, rows int, f *schema.Field, p unsafe.Pointer, kept *keptColumn) {
	if f.Kind.Viewable() {
		column.Fill(0, rows, p)
		for i, row := range kept.rows {
			column.Store(int(row), unsafe.Pointer(&kept.data[i*int(f.Size)]))
		}
		return
	}
	elements, next := kept.data, 0
	for row := range rows {
		if next < len(kept.rows) && int(kept.rows[next]) == row {
			*column.Cell(row), elements = r.cell(f, &kept.columnImage, next, elements)
			next++
		} else {
			*column.Cell(row) = sure(r.w.Cells.Acquire(f, p, cells.Place{}))
		}
	}
}

// cell makes value i of a string or slice column, from the front of elements, and returns the rest of them.
func (r *Restorer) cell(f *schema.Field, m *columnImage, i int, elements []byte) (uint64, []byte) {
	if f.Kind == schema.String {
		return sure(r.w.Cells.NewString(m.strings[i])), elements
	}
	return r.buffer(elements[:m.sizes[i]]), elements[m.sizes[i]:]
}

// buffer returns the cell for a slice. It counts no reference: they are built-in, or dropOld has counted them.
func (r *Restorer) buffer(elements []byte) uint64 {
	if len(elements) == 0 {
		return 0
	}
	cell := uint64(sure(r.w.Cells.Pool.Alloc(len(elements))))
	copy(r.w.Cells.Bytes(cell), elements)
	return cell
}

// sure unwraps a string or buffer that Prepare has found room for.
func sure[T any](v T, err error) T {
	if err != nil {
		panic(err)
	}
	return v
}
