package table_test

import (
	"errors"
	"slices"
	"testing"

	"github.com/stoa-ecs/stoa/internal/budget"
	"github.com/stoa-ecs/stoa/internal/schema"
	"github.com/stoa-ecs/stoa/internal/slots"
	"github.com/stoa-ecs/stoa/internal/table"
)

var rowChanges = []func(*model){
	(*model).spawn, (*model).despawn, (*model).move, (*model).move, (*model).tag, (*model).tag,
	(*model).write, (*model).write, (*model).permute, (*model).shrink, (*model).abort,
}

func TestRowsFollowTheModel(t *testing.T) {
	onSeeds(t, 8, func(m *model) { m.play(150, rowChanges...) })
}

func TestGrowthIsAmortised(t *testing.T) {
	onSeeds(t, 1, func(m *model) {
		t, capacities := m.graph.Table(dense), map[int]bool{}
		for range 1000 {
			m.spawnIn(t, 1)
			capacities[t.Cap] = true
		}
		m.verify()
		if len(capacities) > 10 {
			m.Errorf("got %d capacities for 1000 rows, want at most 10", len(capacities))
		}
	})
}

func TestMergeSorts(t *testing.T) {
	onSeeds(t, 1, func(m *model) {
		for n := range 50 {
			got, sorted := m.random.Perm(n), m.random.IntN(n+1)
			slices.Sort(got[:sorted])
			want := slices.Sorted(slices.Values(got))
			table.Merge(got, sorted, func(a, b int) int { return a - b })
			equal(m, "the list", append([]int(nil), got...), want)
		}
	})
}

func (m *model) reserve(t *table.Table, n int) {
	m.graph.Reserve(t, n)
	m.ok(m.graph.Prepare(0, 0))
	m.graph.Commit()
}

// abort gives up a reservation in two tables, after it has been prepared or has been refused memory.
func (m *model) abort() {
	old, _, _ := m.someRows()
	capacity, tables := old.Cap, len(m.graph.Tables)
	m.graph.Reserve(old, capacity+1)
	m.graph.Reserve(m.graph.Table(m.some(2, dense)), 200)
	granted, denied := m.random.IntN(3), false
	m.account.Deny = func() bool {
		granted--
		denied = granted < 0
		return denied
	}
	_, refused := errors.AsType[budget.Exceeded](m.graph.Prepare(0, 0))
	m.account.Deny = nil
	m.graph.Abort()
	equal(m, "whether Prepare is refused", refused, denied)
	equal(m, "the capacity", old.Cap, capacity)
	equal(m, "the number of tables", len(m.graph.Tables), tables)
}

func (m *model) shrink() {
	m.ok(m.graph.Shrink())
	m.graph.ShrinkRecords()
	equal(m, "the number of tables", len(m.graph.Tables), len(m.rows))
	for t, rows := range m.rows {
		equal(m, "the size of a slab", int64(len(t.Slab().Bytes())), t.SizeFor(len(rows)))
	}
}

func (m *model) spawn() {
	m.spawnIn(m.graph.Table(m.some(2, dense)), pick(m, []int{1, 1, 5, 63, 64, 140}))
}

func (m *model) spawnIn(t *table.Table, n int) {
	m.ok(m.graph.ReserveRecords(n))
	m.reserve(t, n)
	first := t.Append(n)
	for _, e := range t.Entities[first:t.Len] {
		m.rows[t] = append(m.rows[t], &row{e, map[*schema.Component]uint32{}, map[news]bool{}})
	}
	for _, c := range t.Components {
		m.give(t, c, true, first, t.Len)
	}
	t.MarkReshaped(first, t.Len)
}

// give writes new values of a component, and marks them.
func (m *model) give(t *table.Table, c *schema.Component, added bool, lo, hi int) {
	for i := lo; i < hi; i++ {
		number := m.random.Uint32()
		m.rows[t][i].values[c] = number
		for field := range c.Fields {
			fill(t.Member(c.ID).Columns[field].Bytes(i, i+1), number, field)
		}
	}
	if hi-lo == 1 {
		t.MarkRow(c, added, lo, m.graph.Now())
	} else {
		t.Mark(c, added, lo, hi, m.graph.Now())
	}
	m.markNew(m.rows[t][lo:hi], c, added)
}

func (m *model) write() {
	if t, lo, hi := m.someRows(); len(t.Components) > 0 {
		m.give(t, pick(m, t.Components), false, lo, hi)
	}
}

// takeOut removes rows from the model. The last rows fill the hole, in their order.
func (m *model) takeOut(t *table.Table, lo, hi int) []*row {
	rows := m.rows[t]
	gone, left := slices.Clone(rows[lo:hi]), len(rows)-(hi-lo)
	copy(rows[lo:], rows[max(hi, left):])
	m.rows[t] = rows[:left]
	if left == 0 {
		delete(m.rows, t)
	}
	return gone
}

func (m *model) despawn() {
	t, lo, hi := m.someRows()
	if hi-lo == 1 {
		t.Remove(lo)
	} else {
		t.RemoveRange(lo, hi)
	}
	for _, r := range m.takeOut(t, lo, hi) {
		m.graph.Entities.Release(slots.Slot(r.entity))
	}
}

// move adds a component to some rows, or removes it if they have it.
func (m *model) move() {
	src, lo, hi := m.someRows()
	c := pick(m, dense)
	key, adds := c.ID, src.Member(c.ID) == nil
	if !adds {
		key |= table.Removed
	}
	edge, refusal := m.graph.Edge("test", 0, src, []schema.Value{{ID: key}})
	err := refusal.Err()
	m.ok(err)
	dst := edge.Dst
	m.reserve(dst, hi-lo)
	var first int
	if hi-lo == 1 {
		first = edge.Move(m.graph.Entities.Find(src.Entities[lo]))
	} else {
		first = edge.Copy(lo, hi)
		src.RemoveRange(lo, hi)
	}
	equal(m, "the first new row", first, len(m.rows[dst]))
	for _, r := range m.takeOut(src, lo, hi) {
		delete(r.values, c)
		m.rows[dst] = append(m.rows[dst], r)
	}
	if adds {
		m.give(dst, c, true, first, dst.Len)
	}
	dst.MarkReshaped(first, dst.Len)
}

func (m *model) tag() {
	t, lo, hi := m.someRows()
	c, on := pick(m, sparse), !m.oneIn(3)
	if hi-lo == 1 {
		t.SetTag(c, lo, on)
	} else {
		t.SetTagRange(c, lo, hi, on)
	}
	for _, r := range m.rows[t][lo:hi] {
		delete(r.values, c)
	}
	if on {
		m.give(t, c, true, lo, hi)
	}
	t.MarkReshaped(lo, hi)
}

func (m *model) permute() {
	t := pick(m, m.tables())
	order, old := make([]uint32, t.Len), slices.Clone(m.rows[t])
	for to, from := range m.random.Perm(t.Len) {
		order[to], m.rows[t][to] = uint32(from), old[from]
	}
	if m.oneIn(2) {
		t.PermuteInPlace(order)
	} else {
		m.permuter.Permute(t, order, m.pool)
	}
}
