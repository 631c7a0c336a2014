package core

import (
	"slices"
	"sync"

	"github.com/stoa-ecs/stoa/internal/schema"
	"github.com/stoa-ecs/stoa/internal/snapshot"
	"github.com/stoa-ecs/stoa/internal/store"
)

// Batch is rows outside any world, which may differ in their components. Fill it from a world, from bytes, or
// with the Append methods, and put it into any world. Each row may have a handle, by which links and [Entity] fields
// of the batch name it; in a world they name the entity that the row has become.
//
// The zero value is ready, and reuses its memory, which counts toward no world's limit. Any number of worlds can take
// from one batch at once. It must not be copied.
type Batch struct {
	_    [0]sync.Mutex // so that go vet reports a copy, which would share the memory
	rows snapshot.Rows
}

// BatchOption changes how a [Batch] enters a world.
type BatchOption uint8

// ClearOutside sets links and [Entity] fields that name no row of the batch to zero. Without it they are [ErrInvalid].
const ClearOutside BatchOption = 1

func arrival(opts []BatchOption) store.Arrival {
	return store.Arrival{ClearOutside: slices.Contains(opts, ClearOutside)}
}

// Len returns the number of rows.
func (b *Batch) Len() int { return b.rows.Len }

// Reset empties the batch, and keeps its memory.
func (b *Batch) Reset() { b.rows.Reset() }

// Copy makes the batch a row for each entity, with those of defs that it has. With no defs, a row has all of its
// entity's components and sparse tags, transient ones too, and a spawn adds nothing that they require. An [Entity]
// field that names a dead entity becomes zero. A reference that is set and not built-in is [ErrInvalid].
// Copy only reads the world. After an error the batch is as it was.
func (b *Batch) Copy(w *World, entities []Entity, defs ...Def) error {
	var few [16]schema.Value
	only := few[:0]
	for _, def := range defs {
		only = append(only, schema.Value{ID: idOf(def)})
	}
	return w.store.CopyRows(&b.rows, asHandles(entities), only)
}

// Spawn makes an entity of each row, or none, and appends them to dst in the order of the rows. It validates values
// and links and calls hooks as [World.Spawn] does, and an error names the row. The holders of a target are in the
// order that their originals had, or else in that of the rows.
func (b *Batch) Spawn(w *World, dst []Entity, opts ...BatchOption) ([]Entity, error) {
	handles, err := w.store.SpawnFrom("Batch.Spawn", &b.rows, arrival(opts), asHandles(dst))
	return asEntities(handles), err
}

// Overwrite is [World.Set] of row i on entities[i], for all rows or none. So an entity that lacks a component or tag of
// its row is [ErrMissing], no row moves, and it works in a sequential pass. An entity that is listed twice is [ErrStale].
func (b *Batch) Overwrite(w *World, entities []Entity, opts ...BatchOption) error {
	return w.store.Overwrite(&b.rows, arrival(opts), asHandles(entities))
}

// MoveOut is [Batch.Copy] of all components, and then takes the entities out of the world, all or none. It calls no
// hook, and no other entity dies or changes. So it is [ErrInvalid] if a link or an [Entity] field of theirs names an
// entity that stays, or the other way round. To find that out, it reads every Entity field of the world that is no link.
// It is [ErrLocked] while any [Commands] are waiting to be flushed, since those would not follow the entities.
func (b *Batch) MoveOut(w *World, entities []Entity) error {
	return w.store.MoveOut(&b.rows, asHandles(entities))
}

// MoveIn is [Batch.Spawn] for entities that go on with their life: it calls no hook, and keeps a NaN or a value outside
// its [Enum], as [World.Load] does.
func (b *Batch) MoveIn(w *World, dst []Entity, opts ...BatchOption) ([]Entity, error) {
	how := arrival(opts)
	how.Moved = true
	handles, err := w.store.SpawnFrom("Batch.MoveIn", &b.rows, how, asHandles(dst))
	return asEntities(handles), err
}

// AppendRows adds n rows that have defs. Their values come from [Batch.AppendColumn] and [Batch.AppendValue], before
// or after. A field needs a value for each row that has its component, or none at all, and then gets its default.
func (b *Batch) AppendRows(n int, defs ...Def) error {
	b.rows.Key = b.rows.Key[:0]
	for _, def := range defs {
		b.rows.Key = append(b.rows.Key, schemaOf(def))
	}
	return b.rows.AppendRows(n)
}

// AppendEntities adds the handles of the next rows, which are any numbers. Either each row has one, or none has.
// It is [ErrInvalid] later if a link or an [Entity] field names a handle that several rows have.
func (b *Batch) AppendEntities(handles ...Entity) {
	b.rows.Entities = append(b.rows.Entities, asHandles(handles)...)
}

// AppendColumn adds the next values of a field that is no string or slice, laid out as by [Span.Bytes] but with any
// alignment. The batch may keep values in place of a copy, so leave it alone while the batch is in use. A view of a
// world will do, until a call that writes it or moves rows has returned.
func (b *Batch) AppendColumn(def Def, field int, values []byte) error {
	return b.rows.AppendColumn(schemaOf(def), field, values)
}

// AppendValue adds a copy of the next value of any field, laid out as by [Span.BytesAt].
func (b *Batch) AppendValue(def Def, field int, value []byte) error {
	return b.rows.AppendValue(schemaOf(def), field, value)
}

// AppendBinary appends the batch to dst as bytes that [Batch.Decode] reads, in any process and any later release.
// It allocates nothing once warm, but it changes the batch's caches, so only one goroutine may use the batch meanwhile.
func (b *Batch) AppendBinary(dst []byte) ([]byte, error) {
	dst, err := b.rows.Encode(dst)
	return dst, err.For("Batch.AppendBinary")
}

// Decode makes the batch a copy of what one call of [Batch.AppendBinary] appended. It matches names as [World.Load]
// would in w, which it does not change, and fails likewise with [ErrSchema] or [ErrCorrupt]. The batch is then empty.
// It allocates nothing once warm, if w has used the components.
func (b *Batch) Decode(w *World, data []byte) error { return w.store.DecodeRows(&b.rows, data) }

// OmitRequired makes the batch's rows spawn with just the components that they were given, and not with what those
// require. It is for rows that stand for entities which may have lost such a component. It lasts until the batch is
// reset, copied into or decoded into.
func (b *Batch) OmitRequired() { b.rows.Whole = true }
