package proc

import (
	"encoding/binary"
	"fmt"
	"slices"

	"github.com/stoa-ecs/stoa/columns"
	"github.com/stoa-ecs/stoa/internal/pass"
	"github.com/stoa-ecs/stoa/internal/schema"
	"github.com/stoa-ecs/stoa/internal/table"
)

// passPlan tells a worker process where the spans of a pass lie in the memory file. It travels as one section for
// each field, in the machine's own layout, because both ends are the same build.
type passPlan struct {
	key, params []byte
	starts      []int // as in pass.State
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

// PlanWriter keeps the memory in which a world writes its plans.
type PlanWriter struct {
	passPlan
	encoded []byte
}

// Job returns the job for a pass that has been cut. Its plan is good until the next call.
func (pw *PlanWriter) Job(k *Kernel, call Call, p *pass.State, memory *columns.Mapped) Job {
	pw.spans, pw.tables, pw.offsets, pw.names = pw.spans[:0], pw.tables[:0], pw.offsets[:0], pw.names[:0]
	var last *pass.Match
	for _, s := range p.Spans {
		if s.Match != last {
			last = s.Match
			pw.addTable(last)
		}
		pw.spans = append(pw.spans, planSpan{uint32(len(pw.tables) - 1), s.Rows, s.Origin.Offset})
	}
	pw.encoded = appendSection(pw.encoded[:0], k.key)
	for _, section := range [...][]byte{
		call.ParamBytes(), columns.Bytes(p.Starts), columns.Bytes(pw.spans), columns.Bytes(pw.tables),
		columns.Bytes(pw.offsets), pw.names,
	} {
		pw.encoded = appendSection(pw.encoded, section)
	}
	return Job{Kernel: k.key, Schema: k.schema, Memory: memory, Plan: pw.encoded, Blocks: p.Blocks}
}

func (pw *PlanWriter) addTable(m *pass.Match) {
	slab := m.Table.Slab()
	t := planTable{
		slabOffset: slab.Offset(), slabSize: int64(len(slab.Bytes())),
		rows: m.Table.Len, firstOffset: len(pw.offsets), namesLo: len(pw.names),
	}
	for _, g := range m.Grants {
		for i := range g.Columns {
			pw.offsets = append(pw.offsets, g.Columns[i].Offset)
		}
	}
	for _, c := range m.Table.Components {
		pw.names = appendSection(pw.names, c.Name)
	}
	t.namesHi = len(pw.names)
	pw.tables = append(pw.tables, t)
}

func readPlan(b []byte) passPlan {
	return passPlan{
		key: takeSection[byte](&b), params: takeSection[byte](&b), starts: takeSection[int](&b),
		spans: takeSection[planSpan](&b), tables: takeSection[planTable](&b),
		offsets: takeSection[int](&b), names: takeSection[byte](&b),
	}
}

// planRunner is a worker process's side of one world. Its tables lie over the slabs of that world.
type planRunner struct {
	memory  *Memory
	passes  *pass.State
	kernels map[string]*remoteKernel // by key
	kernel  *remoteKernel
	plan    passPlan

	bound   *pass.Match // for the table boundAt of the plan, or nil
	boundAt uint32
}

type remoteKernel struct {
	query   *pass.Query
	call    Call
	matches map[string]*pass.Match // by the names of the table's components
}

// NewRunner returns the Runner of the plans that a PlanWriter writes.
func NewRunner(memory *Memory) Runner {
	return &planRunner{memory: memory, passes: pass.NewDetached(), kernels: map[string]*remoteKernel{}}
}

// Prepare implements Runner.
func (r *planRunner) Prepare(encoded []byte) error {
	r.plan, r.bound = readPlan(encoded), nil
	if r.kernel = r.kernels[string(r.plan.key)]; r.kernel == nil {
		def := findKernel(string(r.plan.key))
		if def == nil {
			return fmt.Errorf("it lacks kernel %s", r.plan.key)
		}
		r.kernel = &remoteKernel{query: new(pass.Query), call: def.Bind(), matches: map[string]*pass.Match{}}
		r.kernel.query.Init(r.passes, def.Selection)
		r.kernels[string(r.plan.key)] = r.kernel
	}
	copy(r.kernel.call.ParamBytes(), r.plan.params)
	r.passes.Adopt(r.kernel.query)
	return nil
}

// RunBlock implements Runner.
func (r *planRunner) RunBlock(block int) {
	for i := r.plan.starts[block]; i < r.plan.starts[block+1]; i++ {
		planned := r.plan.spans[i]
		if r.bound == nil || r.boundAt != planned.table {
			r.bound, r.boundAt = r.bind(r.plan.tables[planned.table]), planned.table
		}
		r.kernel.call.RunSpan(i, r.bound.BlockSpan(block, planned.rows, planned.offset))
	}
}

// bind returns the match for a table of the plan, with its columns over the table's slab.
func (r *planRunner) bind(t planTable) *pass.Match {
	names := r.plan.names[t.namesLo:t.namesHi]
	m := r.kernel.matches[string(names)]
	if m == nil {
		m = r.kernel.query.NewMatch(table.New(r.kernel.components(names)))
		r.kernel.matches[string(names)] = m
	}
	slab, err := r.memory.Bytes(t.slabOffset, t.slabSize)
	if err != nil {
		panic(err)
	}
	m.Table.Borrow(slab, t.rows)
	offsets := r.plan.offsets[t.firstOffset:]
	for _, g := range m.Grants {
		for i := range g.Columns {
			g.Columns[i].Borrow(slab, offsets[i], t.rows)
		}
		offsets = offsets[len(g.Columns):]
	}
	return m
}

// components returns this process's definitions for the names of a table's components. A name that the
// kernel's terms do not settle matters only to Span.Has, so it stands for every definition that has it.
func (k *remoteKernel) components(names []byte) (found []*schema.Component) {
	for len(names) > 0 {
		name := string(takeSection[byte](&names))
		if i := slices.IndexFunc(k.query.Demands, func(d pass.Demand) bool { return d.Name == name }); i >= 0 {
			found = append(found, k.query.Demands[i].Component)
		} else {
			found = append(found, schema.WithName(name)...)
		}
	}
	return found
}
