package snapshot

import (
	"io"
	"math"
	"slices"
	"unsafe"

	"github.com/stoa-ecs/stoa/columns"
	"github.com/stoa-ecs/stoa/internal/budget"
	"github.com/stoa-ecs/stoa/internal/clock"
	"github.com/stoa-ecs/stoa/internal/fault"
	"github.com/stoa-ecs/stoa/internal/pages"
	"github.com/stoa-ecs/stoa/internal/schema"
	"github.com/stoa-ecs/stoa/internal/slots"
	"github.com/stoa-ecs/stoa/internal/table"
)

// decoder reads a file into an image. It believes no count: memory grows only as the bytes arrive, and each
// loop ends with the first error.
type decoder struct {
	frameReader
	w         World
	image     *Image
	allowance int64 // what is left of the memory limit

	components  []definition
	sets        map[string]bool // of the tables so far
	unleased    int64
	key, text   []byte
	words       []uint64
	cursorBytes int64
}

// definition is a component or resource of the file, matched with this program's.
type definition struct {
	*schema.Component
	fields []int // the file's fields, as indices of the program's
}

// Decode makes the image what a file holds, with the definitions that a world would use. It changes no world.
func (m *Image) Decode(w World, src io.Reader) *fault.Report {
	d := &decoder{frameReader: frameReader{src: src, err: littleEndian()}, w: w, image: m, allowance: w.Account.Limit, sets: map[string]bool{}}
	m.lease.Account = w.Account
	d.header()
	m.Clock.Tick, m.Clock.DroppedUpdates = d.u64(), d.u64()
	for _, time := range seconds(&m.Clock) {
		*time = math.Float64frombits(d.u64())
	}
	if err := m.Clock.Validate(); err != nil {
		d.fail(corrupt("the clock is impossible: %v", err))
	}
	m.FixedDelta, m.placeholders = 0, 0
	if d.format > 1 {
		m.FixedDelta = math.Float64frombits(d.u64())
		if m.FixedDelta == 0 || clock.CheckDelta(m.FixedDelta) != nil {
			d.fail(corrupt("the clock is impossible: FixedDelta is %v", m.FixedDelta))
		}
		if m.placeholders = d.u64(); m.placeholders >= 1<<62 {
			d.fail(corrupt("the count of placeholders is impossible: %d", m.placeholders))
		}
	}
	for n := d.u32(); n > 0 && d.err == nil; n-- {
		d.components = append(d.components, d.definition(d.components, false))
	}
	free := readCharged[uint64](d, nil, uint64(d.u32()))
	retired := readCharged[uint64](d, nil, uint64(d.u32()))
	m.tables = m.tables[:0]
	for n := d.u32(); n > 0 && d.err == nil; n-- {
		d.table()
	}
	d.resources()
	count := m.slotCount(free, retired)
	m.cursors.Reset()
	if d.format > 1 {
		d.cursorList(count)
	}
	d.end()
	var holders int64
	if d.err == nil {
		m.eachLink(nil, func(_, _ uint64, _ uint32) { holders++ })
		d.borrow(count*slots.RecordSize + listBytes(holders, count))
	}
	if d.err != nil {
		return d.err
	}
	if err := m.placeEntities(count, free, retired); err != nil {
		return err
	}
	return m.deriveLists(d.components, holders)
}

// string reads a name or a type, which the smallest memory limit has to allow.
func (d *decoder) string() string {
	d.text = readAll(d, d.text, d.u64(), max(d.w.Account.Limit, maxFrame))
	return string(d.text)
}

// readAll reads n elements into the memory of s. It allocates at most twice what has arrived so far, or a frame,
// ahead of the data, and fails once more than limit bytes have arrived.
func readAll[T byte | uint32 | uint64](d *decoder, s []T, n uint64, limit int64) []T {
	size := int64(unsafe.Sizeof(T(0)))
	for s = s[:0]; uint64(len(s)) < n && d.err == nil; {
		have := int64(len(s))
		if have > limit/size {
			break
		}
		ahead := max(min(2*d.taken, limit-have*size), maxFrame)/size + 1
		more := int(min(n-uint64(have), uint64(max(ahead, int64(cap(s))-have))))
		if lack := len(s) + more - cap(s); lack > 0 {
			if !d.borrow(int64(lack) * size) {
				break
			}
			s = pages.Resized(s, len(s)+more, true)
		}
		s = s[:len(s)+more]
		d.read(columns.Bytes(s[have:]))
	}
	if int64(len(s)) > limit/size {
		d.fail(outOfMemory(budget.Exceeded{Need: int64(len(s)) * size, Used: d.w.Account.Limit - limit, Limit: d.w.Account.Limit}))
	}
	if d.err != nil {
		return s[:0]
	}
	return s
}

// readCharged is readAll for what counts toward a world's memory limit.
func readCharged[T byte | uint64](d *decoder, s []T, n uint64) []T {
	s = readAll(d, s, n, d.allowance)
	d.allowance -= int64(len(columns.Bytes(s)))
	return s
}

// definition reads a name, which sorts after the earlier ones, and the fields that go with it.
func (d *decoder) definition(earlier []definition, resource bool) definition {
	name := d.string()
	if n := len(earlier); n > 0 && d.err == nil && name <= earlier[n-1].Name {
		d.fail(corrupt("the name %q is out of order", name))
	}
	c, err := d.w.Lookup(name, resource)
	d.fail(err)
	def := definition{Component: c}
	for n := d.u32(); n > 0 && d.err == nil; n-- {
		path, layout := d.string(), d.string()
		i, err := matchField("file", c, path, layout)
		if err == nil && slices.Contains(def.fields, i) {
			err = corrupt("field %q of %q is listed twice", path, name)
		}
		d.fail(err)
		def.fields = append(def.fields, i)
	}
	return def
}

// matchField returns the index of a field that a file or a batch, as holder says, describes.
func matchField(holder string, c *schema.Component, path, layout string) (int, *fault.Report) {
	i := c.Field(path)
	if i < 0 {
		return 0, mismatch(c.Name, path, "the %s has this field, and the program does not", holder)
	}
	if ours := fieldType(&c.Fields[i]); ours != layout {
		return 0, mismatch(c.Name, path, "the %s has a %q, and the program a %q", holder, layout, ours)
	}
	return i, nil
}

// Lookup returns the definition that the world has used under a name, or else the only one in the program.
func (w World) Lookup(name string, resource bool) (*schema.Component, *fault.Report) {
	used, all, remedy := w.Graph.Named(name), schema.WithName, "name the one to use in a query first"
	if resource {
		used, all, remedy = w.Resources.Named(name), schema.ResourcesWithName, "Set the one to use before Load"
	}
	found := []*schema.Component{used}
	if used == nil {
		found = all(name)
	}
	switch {
	case len(found) == 0:
		return nil, mismatch(name, "", "the program defines nothing with this name").Advise("define it, with core.Name if its type was renamed")
	case len(found) > 1:
		return nil, mismatch(name, "", "the program has %d definitions with this name", len(found)).Advise("%s", remedy)
	case found[0].ReadOnly || found[0].Opaque != nil:
		return nil, mismatch(name, "", "the program's definition is one that a file cannot hold")
	}
	return found[0], nil
}

// component reads the number of a component, which is above the one before in its list.
func (d *decoder) component(before *int, sparse bool) definition {
	number := int64(d.u32())
	if number <= int64(*before) || number >= int64(len(d.components)) {
		d.fail(corrupt("component number %d is out of order or out of range", number))
	}
	if d.err != nil {
		return definition{}
	}
	*before = int(number)
	def := d.components[number]
	if def.Sparse != sparse {
		d.fail(mismatch(def.Name, "", "it is Sparse in only one of the file and the program"))
	}
	return def
}

func (d *decoder) table() {
	m := extend(&d.image.tables)
	var defs []definition
	m.components, d.key = m.components[:0], d.key[:0]
	for n, before := d.u32(), -1; n > 0 && d.err == nil; n-- {
		def := d.component(&before, false)
		defs, m.components, d.key = append(defs, def), append(m.components, def.Component), le.AppendUint32(d.key, uint32(before))
	}
	if d.sets[string(d.key)] {
		d.fail(corrupt("two tables have the same components"))
	}
	d.sets[string(d.key)] = true
	m.entities = readCharged(d, m.entities, uint64(d.u32()))
	m.columns = m.columns[:0]
	for i := 0; i < len(defs) && d.err == nil; i++ {
		first := len(m.columns)
		for range defs[i].Fields {
			extend(&m.columns).reset(true)
		}
		for _, field := range defs[i].fields {
			d.column(&m.columns[first+field], defs[i].Component, field, uint64(len(m.entities)))
		}
	}
	d.borrow(tableBytes + int64(len(m.columns))*columnBytes)
	m.tags = m.tags[:0]
	for n, before := d.u32(), -1; n > 0 && d.err == nil; n-- {
		tag := extend(&m.tags)
		tag.def = d.component(&before, true).Component
		if d.err == nil {
			tag.words = d.rowBits(tag.words, len(m.entities), "tag", tag.def.Name)
		}
	}
	tables := d.image.tables
	last := len(tables) - 1
	switch {
	case d.err != nil:
	case d.format == 1 && len(m.entities) == 0:
		d.image.tables = tables[:last]
	case d.format > 1 && (len(m.entities) == 0 || last > 0 && table.CompareComponents(tables[last-1].components, m.components) > 0):
		d.fail(corrupt("table %d is empty or out of order", last))
	}
}

// rowBits reads a bit for each of so many rows into the memory of words. What and name say whose they are.
func (d *decoder) rowBits(words []uint64, rows int, what, name string) []uint64 {
	words = readAll(d, words, uint64(rows+63)/64, math.MaxInt64)
	if d.err == nil && rows%64 != 0 && words[rows/64]>>(rows%64) != 0 {
		d.fail(corrupt("%s %q is set past the last row", what, name))
	}
	return words
}

func (d *decoder) column(m *columnImage, c *schema.Component, field int, rows uint64) {
	f := &c.Fields[field]
	m.absent = false
	size := rows * uint64(f.Size)
	switch f.Kind {
	case schema.String:
		for ; rows > 0 && d.err == nil; rows-- {
			d.text = readCharged(d, d.text, d.u64())
			d.borrow(stringBytes + int64(len(d.text)))
			m.strings = append(m.strings, string(d.text))
		}
		return
	case schema.Slice, schema.SharedSlice:
		m.sizes, size = readCharged(d, m.sizes, rows), 0
		for _, bytes := range m.sizes {
			size += bytes
			if bytes%uint64(f.ElemSize) != 0 || size < bytes {
				d.fail(corrupt("field %q of %q has a slice of %d bytes", f.Path, c.Name, bytes))
			}
		}
	}
	m.data = readCharged(d, m.data, size)
	if reason := impossible(f, m.data); reason != "" {
		d.fail(corrupt("in field %q of %q, %s", f.Path, c.Name, reason))
	}
	if f.Kind == schema.Link {
		m.positions = readAll(d, m.positions, rows, math.MaxInt64)
	}
}

func (d *decoder) resources() {
	var defs []definition
	d.image.resources = d.image.resources[:0]
	for n := d.u32(); n > 0 && d.err == nil; n-- {
		def := d.definition(defs, true)
		defs = append(defs, def)
		if d.err != nil {
			return
		}
		d.image.resources = append(d.image.resources, resourceImage{def: def.Component, loaded: d.resourceValue(def)})
	}
}

func (m *Image) slotCount(free, retired []uint64) int64 {
	count := int64(len(free)) + int64(len(retired))
	for i := range m.tables {
		count += int64(len(m.tables[i].entities))
	}
	return count
}

// placeEntities derives the records, in which every slot must be exactly one of a row, free and retired.
func (m *Image) placeEntities(count int64, free, retired []uint64) *fault.Report {
	if count > slots.Max {
		return corrupt("the file has %d slots, and a world at most %d", count, slots.Max)
	}
	m.entities.Rebuild(int(count))
	ok := m.entities.Fill(free, slots.Free) && m.entities.Fill(retired, slots.Retired)
	for i := 0; i < len(m.tables) && ok; i++ {
		m.tables[i].id = uint32(i)
		ok = m.entities.Fill(m.tables[i].entities, uint32(i))
	}
	if !ok {
		return corrupt("an entity's slot is used twice or out of range, or its generation is impossible")
	}
	return nil
}
