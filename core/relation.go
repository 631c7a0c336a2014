package core

import (
	"iter"
	"reflect"
	"unsafe"

	"github.com/stoa-ecs/stoa/internal/schema"
)

// Relation is a component with exactly one [Entity] field, its target, and an index the other way: each target
// has a list of its holders. A target of zero is no link. Relations do not split tables.
//
// A link to a dead entity is [ErrStale], and one that closes a cycle is [ErrCycle]. When a target dies, its
// holders' links become zero.
type Relation[T any] struct {
	c      Component[T]
	target Field[Entity]
}

// Cascade makes despawning a target despawn its holders too.
func Cascade() DefOption { return DefOption{"Cascade", func(d *draft) { d.relation.Cascade = true }} }

// AllowSelf lets an entity be its own target.
func AllowSelf() DefOption {
	return DefOption{"AllowSelf", func(d *draft) { d.relation.AllowSelf = true }}
}

// AllowCycles lets links lead back to their holder through other entities.
func AllowCycles() DefOption {
	return DefOption{"AllowCycles", func(d *draft) { d.relation.AllowCycles = true }}
}

// NoReparent makes [World.Add] on an entity that has the relation give [ErrPresent], where it would retarget.
// Set and Put still retarget.
func NoReparent() DefOption {
	return DefOption{"NoReparent", func(d *draft) { d.relation.NoReparent = true }}
}

// DefineRelation defines a relation. It panics where [Define] does, and unless T has exactly one field of type
// [Entity].
func DefineRelation[T any](opts ...DefOption) *Relation[T] {
	d := newDraft("DefineRelation", reflect.TypeFor[T](), opts,
		"Name", "Default", "Requires", "Enum", "AllowNaN", "Cascade", "AllowSelf", "AllowCycles", "NoReparent")
	d.flatten()
	d.relate()
	r := &Relation[T]{}
	r.c.register(d.Component, r)
	r.target.fieldRef = refOf(d.Component, d.Relation.Target)
	return r
}

func (d *draft) relate() {
	relation, targets := d.relation, 0
	for i, f := range d.Fields {
		if f.Type == reflect.TypeFor[Entity]() {
			relation.Target, d.Fields[i].Kind = i, schema.Link
			targets++
		}
	}
	if targets != 1 {
		panic(d.bad("a relation has exactly one field of type core.Entity, not %d", targets).Err())
	}
	d.Relation = &relation
	if *d.Target(d.Default) != 0 {
		panic(d.bad("the Default has a target").In(d.Component, relation.Target).Advise("a handle means something in one world only").Err())
	}
	tag := newDraft(d.op, reflect.TypeFor[struct{}](), []DefOption{Name(d.Name + ".Mirror"), Sparse()}, "Name", "Sparse")
	tag.ReadOnly, relation.Mirror = true, tag.Component
	c := &Component[struct{}]{}
	c.register(tag.Component, &mirror{c})
}

// mirror hides all of a tag's methods but those of a Def, so that there is no Value of it.
type mirror struct{ Def }

// Name returns the identity in errors and snapshots.
func (r *Relation[T]) Name() string { return r.c.Name() }

// Fields lists the columns, in the order of the Go type.
func (r *Relation[T]) Fields() []FieldInfo { return r.c.Fields() }

func (r *Relation[T]) id() uint32 {
	if r == nil {
		panic(undefined("Define"))
	}
	return r.c.id()
}

// Of is [Component.Of].
func (r *Relation[T]) Of(v T) Value {
	return Value{v: schema.Value{ID: r.c.key, Data: unsafe.Pointer(&v)}}
}

// Default is [Component.Default]. It has no target.
func (r *Relation[T]) Default() Value { return r.c.Default() }

// Get is [Component.Get].
func (r *Relation[T]) Get(w *World, e Entity) (T, error) { return r.c.Get(w, e) }

// At is [Component.At].
func (r *Relation[T]) At(s Span, row int) T { return r.c.At(s, row) }

// SetAt is [Component.SetAt]. It is [ErrLocked] in a parallel pass.
func (r *Relation[T]) SetAt(s Span, row int, v T) error { return r.c.SetAt(s, row, v) }

// Mirror returns the sparse tag of the entities that have holders. It works in [With], [Without], [Changed]
// and [World.Has], and removing it is [ErrReadOnly].
func (r *Relation[T]) Mirror() Def { return defOf(r.c.def.Relation.Mirror) }

// Target returns the holder's target, which is zero for no link.
func (r *Relation[T]) Target(w *World, holder Entity) (Entity, error) {
	return r.target.Get(w, holder)
}

// Count returns the number of the target's holders, or 0 if it is not alive.
func (r *Relation[T]) Count(w *World, target Entity) int {
	if !w.Alive(target) {
		return 0
	}
	return w.store.Links.Find(r.c.def).Count(uint64(target))
}

// AppendHolders appends the target's holders to dst. They are in the order of linking, except that the last
// takes the place of one that leaves.
func (r *Relation[T]) AppendHolders(dst []Entity, w *World, target Entity) []Entity {
	if !w.Alive(target) {
		return dst
	}
	return append(dst, asEntities(w.store.Links.Find(r.c.def).Holders(uint64(target)))...)
}

// Ancestors yields e's target, that one's target, and so on: each once, and never e itself, unless the loop
// changes the chain, which is read as it goes. With [AllowCycles] it measures the chain before it yields the first.
func (r *Relation[T]) Ancestors(w *World, e Entity) iter.Seq[Entity] {
	return func(yield func(Entity) bool) { w.ancestors(r.c.def, uint64(e), yield) }
}

func (w *World) ancestors(c *schema.Component, e uint64, yield func(Entity) bool) {
	x, limit := w.store.Links.Find(c), w.Len()
	if x == nil {
		return
	}
	if c.Relation.AllowCycles {
		limit = x.Depth(e)
	}
	for ; limit > 0 && !w.store.Closed(); limit-- {
		if e = x.Parent(e); e == 0 || !yield(Entity(e)) {
			return
		}
	}
}

// Descendants yields e's holders, theirs, and so on: parents first, each once, and never e itself. It fixes
// them when it starts, so the loop may change the world. Those that have died by their turn are passed over.
func (r *Relation[T]) Descendants(w *World, e Entity) iter.Seq[Entity] {
	return func(yield func(Entity) bool) { w.descendants(r.c.def, e, yield) }
}

func (w *World) descendants(c *schema.Component, root Entity, yield func(Entity) bool) {
	if !w.Alive(root) {
		return
	}
	found := w.store.Links.Find(c).AppendDescendants(w.passes.Walks.Take(), uint64(root))
	for _, e := range asEntities(found) {
		if w.Alive(e) && !yield(e) {
			break
		}
	}
	w.passes.Walks.Give(found)
}
