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

// manifest tells a worker process where the spans of a pass lie in the memory file. It travels as one section for
// each field, in the machine's own layout, because both ends are the same build.
type manifest struct {
	key, params []byte
	starts      []int // as in pass.State
	spans       []manifestSpan
	tables      []manifestTable
	offsets     []int  // in a table's slab, of each column that the kernel may touch
	names       []byte // a section for each component of each table; ids may differ between processes
}

type manifestSpan struct {
	table  uint32
	rows   table.Run
	offset uint32
}

type manifestTable struct {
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

// ManifestWriter keeps the memory in which a world writes its manifests.
type ManifestWriter struct {
	manifest
	encoded []byte
}

// Job returns the job for a pass that has been cut. Its manifest is good until the next call.
func (mw *ManifestWriter) Job(k *Kernel, call Call, p *pass.State, memory *columns.Mapped) Job {
	mw.spans, mw.tables, mw.offsets, mw.names = mw.spans[:0], mw.tables[:0], mw.offsets[:0], mw.names[:0]
	var last *pass.Match
	for _, s := range p.Spans {
		if s.Match != last {
			last = s.Match
			mw.addTable(last)
		}
		mw.spans = append(mw.spans, manifestSpan{uint32(len(mw.tables) - 1), s.Rows, s.Origin.Offset})
	}
	mw.encoded = appendSection(mw.encoded[:0], k.key)
	for _, section := range [...][]byte{
		call.ParamBytes(), columns.Bytes(p.Starts), columns.Bytes(mw.spans), columns.Bytes(mw.tables),
		columns.Bytes(mw.offsets), mw.names,
	} {
		mw.encoded = appendSection(mw.encoded, section)
	}
	return Job{Kernel: k.key, Schema: k.schema, Memory: memory, Manifest: mw.encoded, Blocks: p.Blocks}
}

func (mw *ManifestWriter) addTable(m *pass.Match) {
	slab := m.Table.Slab()
	t := manifestTable{
		slabOffset: slab.Offset(), slabSize: int64(len(slab.Bytes())),
		rows: m.Table.Len, firstOffset: len(mw.offsets), namesLo: len(mw.names),
	}
	for _, g := range m.Grants {
		for i := range g.Columns {
			mw.offsets = append(mw.offsets, g.Columns[i].Offset)
		}
	}
	for _, c := range m.Table.Components {
		mw.names = appendSection(mw.names, c.Name)
	}
	t.namesHi = len(mw.names)
	mw.tables = append(mw.tables, t)
}

func readManifest(b []byte) manifest {
	return manifest{
		key: takeSection[byte](&b), params: takeSection[byte](&b), starts: takeSection[int](&b),
		spans: takeSection[manifestSpan](&b), tables: takeSection[manifestTable](&b),
		offsets: takeSection[int](&b), names: takeSection[byte](&b),
	}
}

// manifestRunner is a worker process's side of one world. Its tables lie over the slabs of that world.
type manifestRunner struct {
	memory   *Memory
	passes   *pass.State
	kernels  map[string]*remoteKernel // by key
	kernel   *remoteKernel
	manifest manifest

	bound   *pass.Match // for the table boundAt of the manifest, or nil
	boundAt uint32
}

type remoteKernel struct {
	query   *pass.Query
	call    Call
	matches map[string]*pass.Match // by the names of the table's components
}

// NewRunner returns the Runner of the manifests that a ManifestWriter writes.
func NewRunner(memory *Memory) Runner {
	return &manifestRunner{memory: memory, passes: pass.NewDetached(), kernels: map[string]*remoteKernel{}}
}

// Prepare implements Runner.
func (r *manifestRunner) Prepare(encoded []byte) error {
	r.manifest, r.bound = readManifest(encoded), nil
	if r.kernel = r.kernels[string(r.manifest.key)]; r.kernel == nil {
		def := findKernel(string(r.manifest.key))
		if def == nil {
			return fmt.Errorf("it lacks kernel %s", r.manifest.key)
		}
		r.kernel = &remoteKernel{query: new(pass.Query), call: def.Bind(), matches: map[string]*pass.Match{}}
		r.kernel.query.Init(r.passes, def.Selection)
		r.kernels[string(r.manifest.key)] = r.kernel
	}
	copy(r.kernel.call.ParamBytes(), r.manifest.params)
	r.passes.Adopt(r.kernel.query)
	return nil
}

// RunBlock implements Runner.
func (r *manifestRunner) RunBlock(block int) {
	for i := r.manifest.starts[block]; i < r.manifest.starts[block+1]; i++ {
		span := r.manifest.spans[i]
		if r.bound == nil || r.boundAt != span.table {
			r.bound, r.boundAt = r.bind(r.manifest.tables[span.table]), span.table
		}
		r.kernel.call.RunSpan(i, r.bound.BlockSpan(block, span.rows, span.offset))
	}
}

// bind returns the match for a table of the manifest, with its columns over the table's slab.
func (r *manifestRunner) bind(t manifestTable) *pass.Match {
	names := r.manifest.names[t.namesLo:t.namesHi]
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
	offsets := r.manifest.offsets[t.firstOffset:]
	for _, g := range m.Grants {
		for i := range g.Columns {
			g.Columns[i].Bind(slab, offsets[i], t.rows)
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
