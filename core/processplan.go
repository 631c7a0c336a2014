package core

import (
	"encoding/binary"
	"fmt"
	"slices"

	"github.com/stoa-ecs/stoa/columns"
	"github.com/stoa-ecs/stoa/internal/proc"
	"github.com/stoa-ecs/stoa/internal/schema"
	"github.com/stoa-ecs/stoa/internal/table"
)

// plan tells a worker process where the spans of a pass lie in the memory file. It travels as one section for
// each field, in the machine's own layout, because both ends are the same build.
type plan struct {
	key, params []byte
	starts      []int // as in parallelPass
	spans       []planSpan
	tables      []planTable
	offsets     []int  // in a table's slab, of each column that the kernel may touch
	names       []byte // a section for each component of each table; ids may differ between processes
}

type planSpan struct {
	table  uint32
	rows   table.Run
	offset uint32
}

type planTable struct {
	slabOffset, slabSize int64
	rows                 int
	firstOffset          int
	namesLo, namesHi     int
}

// sectionAlign is the size of a section's length, and the alignment of its bytes.
const sectionAlign = 8

func appendSection[S []byte | string](dst []byte, section S) []byte {
	var padding [sectionAlign]byte
	dst = append(binary.NativeEndian.AppendUint64(dst, uint64(len(section))), section...)
	return append(dst, padding[:-len(section)&(sectionAlign-1)]...)
}

func takeSection[T any](src *[]byte) []T {
	size, rest := int(binary.NativeEndian.Uint64(*src)), (*src)[sectionAlign:]
	*src = rest[size+-size&(sectionAlign-1):]
	return columns.View[T](rest[:size])
}

// planWriter keeps the memory in which a world writes its plans.
type planWriter struct {
	plan
	encoded []byte
}

// write returns the plan of a pass. It is good until the next call.
func (pw *planWriter) write(use *kernelUse, p *parallelPass) []byte {
	pw.spans, pw.tables, pw.offsets, pw.names = pw.spans[:0], pw.tables[:0], pw.offsets[:0], pw.names[:0]
	var last *match
	for _, s := range p.spans {
		if s.match != last {
			last = s.match
			pw.addTable(last)
		}
		pw.spans = append(pw.spans, planSpan{uint32(len(pw.tables) - 1), s.rows, s.pass.offset})
	}
	pw.encoded = appendSection(pw.encoded[:0], use.def.key)
	for _, section := range [...][]byte{
		use.call.paramBytes(), columns.Bytes(p.starts), columns.Bytes(pw.spans), columns.Bytes(pw.tables),
		columns.Bytes(pw.offsets), pw.names,
	} {
		pw.encoded = appendSection(pw.encoded, section)
	}
	return pw.encoded
}

func (pw *planWriter) addTable(m *match) {
	slab := m.table.Slab()
	t := planTable{
		slabOffset: slab.Offset(), slabSize: int64(len(slab.Bytes())),
		rows: m.table.Len, firstOffset: len(pw.offsets), namesLo: len(pw.names),
	}
	for _, g := range m.grants {
		for i := range g.columns {
			pw.offsets = append(pw.offsets, g.columns[i].Offset)
		}
	}
	for _, c := range m.table.Components {
		pw.names = appendSection(pw.names, c.Name)
	}
	t.namesHi = len(pw.names)
	pw.tables = append(pw.tables, t)
}

func readPlan(b []byte) plan {
	return plan{
		key: takeSection[byte](&b), params: takeSection[byte](&b), starts: takeSection[int](&b),
		spans: takeSection[planSpan](&b), tables: takeSection[planTable](&b),
		offsets: takeSection[int](&b), names: takeSection[byte](&b),
	}
}

// planRunner is a worker process's side of one world. It runs kernels in a stand-in world that is forever in a
// shared kernel's pass, and whose tables lie over the real world's slabs.
type planRunner struct {
	memory  *proc.Memory
	world   World
	kernels map[string]*remoteKernel // by key
	kernel  *remoteKernel
	plan    plan

	bound   *match // for the table boundAt of the plan, or nil
	boundAt uint32
}

type remoteKernel struct {
	query   *Query
	call    kernelCall
	matches map[string]*match // by the names of the table's components
}

func newPlanRunner(memory *proc.Memory) proc.Runner {
	r := &planRunner{memory: memory, kernels: map[string]*remoteKernel{}}
	r.world.self, r.world.options.Storage = &r.world, SharedStorage
	r.world.parallel.taken.Store(true)
	r.world.parallel.active, r.world.parallel.isolated = true, true
	return r
}

// Prepare implements proc.Runner.
func (r *planRunner) Prepare(encoded []byte) error {
	r.plan, r.bound = readPlan(encoded), nil
	if r.kernel = r.kernels[string(r.plan.key)]; r.kernel == nil {
		def := sharedKernels.find(string(r.plan.key))
		if def == nil {
			return fmt.Errorf("it lacks kernel %s", r.plan.key)
		}
		r.kernel = &remoteKernel{query: r.world.Query(def.terms...), call: def.bind(), matches: map[string]*match{}}
		r.kernels[def.key] = r.kernel
	}
	copy(r.kernel.call.paramBytes(), r.plan.params)
	r.world.parallel.query = r.kernel.query
	r.world.epoch++ // ends the spans of earlier jobs
	return nil
}

// RunBlock implements proc.Runner.
func (r *planRunner) RunBlock(block int) {
	for i := r.plan.starts[block]; i < r.plan.starts[block+1]; i++ {
		planned := r.plan.spans[i]
		if r.bound == nil || r.boundAt != planned.table {
			r.bound, r.boundAt = r.bind(r.plan.tables[planned.table]), planned.table
		}
		s := r.world.span(r.bound, planned.rows, planned.offset)
		s.pass.block = uint32(block + 1)
		r.kernel.call.runSpan(i, s)
	}
}

// bind returns the match for a table of the plan, with its columns over the table's slab.
func (r *planRunner) bind(t planTable) *match {
	names := r.plan.names[t.namesLo:t.namesHi]
	m := r.kernel.matches[string(names)]
	if m == nil {
		m = r.kernel.query.newMatch(table.New(r.kernel.components(names)))
		r.kernel.matches[string(names)] = m
	}
	slab, err := r.memory.Bytes(t.slabOffset, t.slabSize)
	if err != nil {
		panic(err)
	}
	m.table.Borrow(slab, t.rows)
	offsets := r.plan.offsets[t.firstOffset:]
	for _, g := range m.grants {
		for i := range g.columns {
			g.columns[i].Borrow(slab, offsets[i], t.rows)
		}
		offsets = offsets[len(g.columns):]
	}
	return m
}

// components returns this process's definitions for the names of a table's components. A name that the
// kernel's terms do not settle matters only to Span.Has, so it stands for every definition that has it.
func (k *remoteKernel) components(names []byte) (found []*schema.Component) {
	for len(names) > 0 {
		name := string(takeSection[byte](&names))
		if i := slices.IndexFunc(k.query.demands, func(d demand) bool { return d.Name == name }); i >= 0 {
			found = append(found, k.query.demands[i].Component)
		} else {
			found = append(found, schema.WithName(name)...)
		}
	}
	return found
}
