package cells_test

import (
	"errors"
	"fmt"
	"math/rand/v2"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/stoa-ecs/stoa/columns"
	"github.com/stoa-ecs/stoa/internal/budget"
	"github.com/stoa-ecs/stoa/internal/cells"
	"github.com/stoa-ecs/stoa/internal/schema"
	"github.com/stoa-ecs/stoa/internal/table"
	"github.com/stoa-ecs/stoa/internal/table/tabletest"
)

// value has a field of each managed kind.
type value struct {
	Name   string
	Path   []int16
	Own    uniqueRef
	Mesh   sharedRef
	Meshes []sharedRef
}

const nameField, pathField, ownField, meshField, meshesField = 0, 1, 2, 3, 4

var component = tabletest.Define[value]("value")

// model is a store with the rows that own its cells, and what those should stand for.
type model struct {
	*testing.T
	random  *rand.Rand
	store   cells.Store
	account *budget.Account
	table   *table.Table
	values  [6]value // by row
	step    int

	refs                     map[uint64]*ref // the live ones
	issued                   []uint64
	endedUnique, endedShared []uint64 // those that should have ended in this step, in order
	calledBack               []uint64
	failures                 map[error]int
	failedAlloc              bool // the account has denied a charge in this step
}

func newModel(t *testing.T, seed uint64) *model {
	graph, memory := new(table.NewGraph(tabletest.NewMemory())), tabletest.NewMemory()
	m := &model{T: t, random: rand.New(rand.NewPCG(seed, 1)), refs: map[uint64]*ref{}, failures: map[error]int{}}
	m.store, m.account = cells.NewStore(memory, graph.SliceViews()), memory.Account
	m.account.Deny = func() bool {
		m.failedAlloc = m.failedAlloc || m.oneIn(6)
		return m.failedAlloc
	}
	m.table = graph.Table([]*schema.Component{component})
	err := graph.ReserveRecords(len(m.values))
	graph.Reserve(m.table, len(m.values))
	m.expect(errors.Join(err, graph.Prepare(0, 0)), nil)
	graph.Commit()
	m.table.Append(len(m.values))
	for row := range m.values {
		m.clearCells(row)
	}
	return m
}

func TestStoreFollowsTheModel(t *testing.T) {
	changes := []func(*model){
		(*model).set, (*model).set, (*model).set, (*model).set, (*model).set, (*model).set,
		(*model).appendPath, (*model).appendMeshes, (*model).newRef, (*model).newRef, (*model).releaseRef, (*model).releaseRow,
	}
	for seed := range uint64(6) {
		t.Run(fmt.Sprint("seed", seed), func(t *testing.T) {
			m := newModel(t, seed)
			for m.step = range 600 {
				pick(m, changes)(m)
				m.verify()
			}
			for _, kind := range []error{cells.ErrStale, cells.ErrTaken, errNoMemory} {
				if m.failures[kind] == 0 {
					t.Errorf("no change has met the error %q", kind)
				}
			}
		})
	}
}

func pick[T any](m *model, from []T) T { return from[m.random.IntN(len(from))] }

func (m *model) oneIn(n int) bool { return m.random.IntN(n) == 0 }

func (m *model) cell(row, field int) *uint64 { return m.table.Columns[field].Cell(row) }

func (m *model) clearCells(row int) {
	for field := range component.Fields {
		*m.cell(row, field) = 0
	}
}

func equal[T any](m *model, what string, got, want T) {
	if !reflect.DeepEqual(got, want) {
		m.Helper()
		m.Fatalf("step %d: %s (-want +got)\n%s", m.step, what, cmp.Diff(want, got))
	}
}

// errNoMemory stands for any budget.Exceeded.
var errNoMemory = errors.New("no memory")

// expect wants an error, or the refusal of the account if that has denied a charge. It reports success.
func (m *model) expect(err, want error) bool {
	if _, exceeded := errors.AsType[budget.Exceeded](err); exceeded {
		err = errNoMemory
	}
	if m.failedAlloc {
		want, m.failedAlloc = errNoMemory, false
	}
	if !errors.Is(err, want) {
		m.Helper()
		m.Fatalf("step %d: got the error %v, want %v", m.step, err, want)
	}
	m.failures[want]++
	return err == nil
}

func (m *model) randomValue() value {
	v := value{Name: strings.Repeat(pick(m, []string{"a", "b\x00", "\xff"}), m.random.IntN(4))}
	for range pick(m, []int{0, 1, 3, 40, 300}) {
		v.Path = append(v.Path, int16(m.random.Uint32()))
	}
	v.Own.Handle = schema.UniqueHandle(m.randomHandle(true))
	v.Mesh.Handle = schema.SharedHandle(m.randomHandle(false))
	for range m.random.IntN(4) {
		v.Meshes = append(v.Meshes, sharedRef{Handle: schema.SharedHandle(m.randomHandle(false))})
	}
	return v
}

// set writes one field. Some writes are undone, as when another field of the call is refused.
func (m *model) set() {
	row, field := m.random.IntN(len(m.values)), m.random.IntN(len(component.Fields))
	f, v := &component.Fields[field], m.randomValue()
	if m.oneIn(4) {
		v = pick(m, m.values[:])
	}
	input := reflect.ValueOf(&v).Elem().Field(field)
	cell, err := m.store.Acquire(f, input.Addr().UnsafePointer(), cells.Place{Entity: m.table.Entities[row], Field: f})
	if !m.expect(err, m.refusal(row, field, v)) {
		return
	}
	if m.oneIn(5) {
		m.store.Undo(f, cell)
		return
	}
	m.store.Release(f, *m.cell(row, field))
	*m.cell(row, field) = cell
	old := m.values[row]
	reflect.ValueOf(&m.values[row]).Elem().Field(field).Set(input)
	m.endUnused(old.handles(field))
}

// appendPath appends new elements, or a view of the slice's own.
func (m *model) appendPath() {
	row, more := m.random.IntN(len(m.values)), m.randomValue().Path
	path, cell, elements := &m.values[row].Path, m.cell(row, pathField), columns.Bytes(more)
	if n := len(*path); n > 0 && m.oneIn(2) {
		from := m.random.IntN(n)
		more, elements = (*path)[from:], m.store.Bytes(*cell)[2*from:]
	}
	if grown, err := m.store.Append(&component.Fields[pathField], *cell, elements); m.expect(err, nil) {
		*cell, *path = grown, slices.Concat(*path, more)
	}
}

func (m *model) appendMeshes() {
	row, v := m.random.IntN(len(m.values)), m.randomValue()
	meshes, cell := &m.values[row].Meshes, m.cell(row, meshesField)
	grown, err := m.store.Append(&component.Fields[meshesField], *cell, columns.Bytes(v.handles(meshesField)))
	if m.expect(err, m.refusal(row, meshesField, v)) {
		*cell, *meshes = grown, slices.Concat(*meshes, v.Meshes)
	}
}

func (m *model) releaseRow() {
	row := m.random.IntN(len(m.values))
	m.store.ReleaseRow(component, m.table.Member(component.ID), row)
	m.clearCells(row)
	old := m.values[row]
	m.values[row] = value{}
	m.endUnused(old.handles(ownField, meshField, meshesField))
}

func (m *model) check() error { return m.store.Check([]*table.Table{m.table}, nil, nil) }

func (m *model) verify() {
	m.expect(m.check(), nil)
	equal(m, "the bytes charged", m.account.Used, m.store.Charged())
	texts, buffers := 0, 0
	for row, want := range m.values {
		var loaded, viewed value
		m.store.LoadRow(component, m.table.Member(component.ID), row, reflect.ValueOf(&loaded).UnsafePointer())
		for i := range component.Fields {
			m.store.View(&component.Fields[i], *m.cell(row, i), reflect.ValueOf(&viewed).Elem().Field(i).Addr().UnsafePointer())
		}
		equal(m, "a value", loaded, want)
		clear(loaded.Path) // which must be a copy
		clear(loaded.Meshes)
		equal(m, "a view", viewed, want)
		texts += min(len(want.Name), 1)
		buffers += min(len(want.Path), 1) + min(len(want.Meshes), 1)
	}
	equal(m, "the number of strings", m.store.Strings(), texts)
	equal(m, "the number of buffers", m.store.Pool.Len(), buffers)
	m.verifyRefs()
}
