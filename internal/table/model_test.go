package table_test

import (
	"fmt"
	"maps"
	"math/rand/v2"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/stoa-ecs/stoa/internal/budget"
	"github.com/stoa-ecs/stoa/internal/schema"
	"github.com/stoa-ecs/stoa/internal/table"
	"github.com/stoa-ecs/stoa/internal/table/tabletest"
	"github.com/stoa-ecs/stoa/internal/workers"
)

type mixed struct {
	A uint64
	B [3]uint16
	C [0]int32
	D uint8
}

// The columns have each width that is moved in a way of its own. The ids are not in the order of the names.
var (
	dense = byName(
		tabletest.Define[[70]byte]("wide"), tabletest.Define[uint32]("count"),
		tabletest.Define[struct{}]("tag"), tabletest.Define[mixed]("mixed"))
	sparse = byName(tabletest.DefineSparse("seen"), tabletest.DefineSparse("asleep"))
	all    = byName(slices.Concat(dense, sparse)...)
)

func byName(components ...*schema.Component) []*schema.Component {
	slices.SortFunc(components, func(a, b *schema.Component) int { return strings.Compare(a.Name, b.Name) })
	return components
}

// row is what a row should hold.
type row struct {
	entity uint64
	values map[*schema.Component]uint32 // for each component and sparse tag, the number that its bytes are made of
	seen   map[news]bool                // what is not new, since a mark makes it so and a pass ends that
}

func (r *row) has(c *schema.Component) bool {
	_, ok := r.values[c]
	return ok
}

// fill makes the bytes of a field from a number.
func fill(element []byte, number uint32, field int) []byte {
	for i := range element {
		element[i] = byte(number>>(i%4*8)) + byte(i+field)
	}
	return element
}

// model is a graph and the rows that it should hold, which get the same random changes.
type model struct {
	*testing.T
	random   *rand.Rand
	graph    table.Graph
	account  *budget.Account
	rows     map[*table.Table][]*row // of the tables that have any
	queries  []*query
	permuter table.Permuter
	pool     *workers.Pool
	step     int
}

// onSeeds runs a test with a new model for each seed, or for a quarter of them under -short.
func onSeeds(t *testing.T, seeds uint64, test func(*model)) {
	if testing.Short() {
		seeds = (seeds + 3) / 4
	}
	for seed := range seeds {
		t.Run(fmt.Sprint("seed", seed), func(t *testing.T) {
			memory := tabletest.NewMemory()
			m := &model{T: t, random: rand.New(rand.NewPCG(seed, 1)), rows: map[*table.Table][]*row{}}
			m.graph, m.account, m.pool = table.NewGraph(memory), memory.Account, workers.New(2)
			defer m.pool.Close()
			test(m)
		})
	}
}

// play makes random changes, and compares the graph with the model after each.
func (m *model) play(steps int, changes ...func(*model)) {
	for range steps {
		m.step++
		if len(m.rows) == 0 {
			m.spawn()
		}
		pick(m, changes)(m)
		m.verify()
	}
}

func pick[T any](m *model, from []T) T { return from[m.random.IntN(len(from))] }

func (m *model) oneIn(n int) bool { return m.random.IntN(n) == 0 }

// some returns each of the components with a chance of one in n.
func (m *model) some(n int, components []*schema.Component) []*schema.Component {
	return slices.DeleteFunc(slices.Clone(components), func(*schema.Component) bool { return !m.oneIn(n) })
}

// someRows returns one row of a table, or all, or a range.
func (m *model) someRows() (t *table.Table, lo, hi int) {
	t = pick(m, m.tables())
	lo = m.random.IntN(t.Len)
	switch m.random.IntN(8) {
	case 0:
		return t, 0, t.Len
	case 1, 2, 3:
		return t, lo, lo + 1 + m.random.IntN(t.Len-lo)
	}
	return t, lo, lo + 1
}

func names(components []*schema.Component) (names []string) {
	for _, c := range components {
		names = append(names, c.Name)
	}
	return names
}

// tables returns the tables that should have rows, by the names of their components.
func (m *model) tables() []*table.Table {
	return slices.SortedFunc(maps.Keys(m.rows), func(a, b *table.Table) int {
		return slices.Compare(names(a.Components), names(b.Components))
	})
}

func (m *model) ok(err error) {
	if err != nil {
		m.Helper()
		m.Fatalf("step %d: %v", m.step, err)
	}
}

func equal[T any](m *model, what string, got, want T) {
	if !reflect.DeepEqual(got, want) {
		m.Helper()
		m.Fatalf("step %d: %s (-want +got)\n%s", m.step, what, cmp.Diff(want, got))
	}
}

func (m *model) verify() {
	m.ok(m.graph.Check(0))
	equal(m, "the bytes charged", m.account.Used, m.graph.Bytes())
	var got, want [][]string
	for _, t := range m.graph.Occupied() {
		got = append(got, names(t.Components))
	}
	for _, t := range m.tables() {
		want = append(want, names(t.Components))
		m.verifyTable(t)
	}
	equal(m, "the order of the tables", got, want)
}

func (m *model) verifyTable(t *table.Table) {
	rows := m.rows[t]
	entities := make([]uint64, len(rows))
	for i, r := range rows {
		entities[i] = r.entity
	}
	equal(m, "the entities", t.Entities[:t.Len], entities)
	for _, c := range t.Components {
		for field, column := range t.Member(c.ID).Columns {
			size := int(column.Size)
			want := make([]byte, len(rows)*size)
			for i, r := range rows {
				fill(want[i*size:][:size], r.values[c], field)
			}
			if got := column.Bytes(0, t.Len); !slices.Equal(got, want) {
				equal(m, fmt.Sprintf("field %d of %s", field, c.Name), got, want)
			}
		}
	}
	for _, c := range all {
		lo, count := m.random.IntN(t.Len), 0
		hi := lo + m.random.IntN(t.Len-lo+1)
		for i, r := range rows {
			if got := t.Has(i, c.ID); got != r.has(c) {
				equal(m, fmt.Sprintf("whether row %d has %s", i, c.Name), got, r.has(c))
			}
			if c.Sparse && r.has(c) && lo <= i && i < hi {
				count++
			}
		}
		equal(m, "the rows of a range that are tagged "+c.Name, t.Tag(c.ID).CountIn(lo, hi), count)
	}
	i := m.random.IntN(t.Len)
	equal(m, "the components of a row", names(t.AppendComponents(nil, i)), names(byName(slices.Collect(maps.Keys(rows[i].values))...)))
}
