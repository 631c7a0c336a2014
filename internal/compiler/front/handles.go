package front

import (
	"go/ast"
	"go/token"
	"go/types"
	"slices"

	"github.com/stoa-ecs/stoa/internal/compiler/ir"
)

// This file lowers the Get of a lookup and the Add of an adder. They become accesses to the memory of table.View,
// table.Window and pass.Log, which the Go around the loop gets from core.

var (
	uint32Type, uint64Type = types.Typ[types.Uint32], types.Typ[types.Uint64]
	int32Type              = types.Typ[types.Int32]

	recordType = structOf(member("Generation", uint32Type), member("Owner", uint32Type), member("Index", uint32Type))
	viewType   = structOf(
		member("Records", types.NewSlice(recordType)), member("Table", uint32Type), member("Lo", uint32Type), member("Len", uint32Type),
		member("LevelStarts", types.NewSlice(uint32Type)),
	)
)

func member(name string, t types.Type) *types.Var {
	return types.NewField(token.NoPos, nil, name, t, false)
}

func structOf(fields ...*types.Var) types.Type { return types.NewStruct(fields, nil) }

// handleType returns the lookup or adder that c is a method of, or nil.
func handleType(c callee) types.Type {
	if recv := c.fn.Signature().Recv(); recv != nil {
		if t := recv.Type(); isCore(t, "Lookup") || isCore(t, "FieldLookup") || isCore(t, "Adder") {
			return t
		}
	}
	return nil
}

// takesWorld reports whether c is a function of core with a world as its receiver or a parameter.
func takesWorld(c callee) bool {
	if c.path() != corePath {
		return false
	}
	isWorld := func(v *types.Var) bool { return v != nil && isCore(pointee(v.Type()), "World") }
	sig := c.fn.Signature()
	return isWorld(sig.Recv()) || slices.ContainsFunc(slices.Collect(sig.Params().Variables()), isWorld)
}

// handleCall returns the results of a method of a lookup or an adder. Args starts with the receiver.
func (l *lowerer) handleCall(e *ast.CallExpr, c callee, args []argument) []object {
	name := c.fn.Name()
	if name != "Get" && name != "Add" {
		l.refuse(e, "write the row's own components through pointers, and add to other entities with a core.Adder",
			"vector code cannot call %s of a lookup", name)
	}
	handle, ok := args[0].value.(*outside)
	if !ok || handle.origin.Var == nil || isGlobal(handle.origin.Var) {
		l.refuse(e, "make each lookup and adder a parameter of its own, and choose among them with if or switch",
			"which lookup or adder %s uses cannot be told while compiling", text(e.Fun))
	}
	t := types.Unalias(handle.origin.Type).(*types.Named).TypeArgs().At(0)
	entity := l.named("entity", l.load(args[1].value, ir.U64))
	if name == "Add" {
		l.addSum(handle, entity, t, args[2].value)
		return nil
	}
	return l.lookUp(e, handle, entity, t)
}

// part returns something hidden that Go gets from another outside.
func (l *lowerer) part(of *outside, which ir.Hidden, field int, t types.Type) *outside {
	type key struct {
		of    *outside
		which ir.Hidden
		field int
	}
	return l.root(key{of, which, field}, of.name, ir.Origin{Type: t, Hidden: which, Of: of.origin, Field: field})
}

// addSum appends to an adder's log, and leaves if that is full.
func (l *lowerer) addSum(adder *outside, entity *ir.Expr, t types.Type, value object) {
	sumType := structOf(member("Entity", uint64Type), member("Value", t))
	log := l.part(adder, ir.Log, 0, structOf(member("Sums", types.NewSlice(sumType)), member("Len", intType)))
	sums, count := log.field(ir.LogSums), log.field(ir.LogLen)
	n := l.load(count, ir.I64)
	l.check(n, l.lengthOf(sums))
	l.store(l.element(sums, sumType, n), sumType, group{number{entity}, value})
	l.set(count, add(n, integer(1)))
}

// A lookup is one call of Get, while it is lowered.
type lookup struct {
	*lowerer
	view       *outside
	table, row *ir.Expr
	columns    []lookedUp
}

// lookedUp is a column of a component, and the local place that gets its value.
type lookedUp struct {
	typ   types.Type
	place object // nil if vector code cannot hold the value
}

func (l *lowerer) lookUp(e *ast.CallExpr, handle *outside, entity *ir.Expr, t types.Type) []object {
	k := &lookup{lowerer: l, view: l.part(handle, ir.View, 0, viewType)}
	result := k.places(handle.name, t)
	if len(k.columns) == 0 {
		l.refuse(e, "look up a component that has a field", "vector code cannot look up a tag")
	}
	found := l.local("ok", boolType, zero{})
	records := k.view.field(ir.ViewRecords)
	slot := l.named("slot", convert(entity, ir.U32))
	k.only(compare(ir.Lt, slot, convert(l.lengthOf(records), ir.U32)), func() {
		l.check(asIndex(slot), l.lengthOf(records))
		record := l.element(records, recordType, asIndex(slot))
		field := func(i int) *ir.Expr { return l.load(l.field(record, recordType, i), ir.U32) }
		current := compare(ir.Eq, field(0), convert(shift(ir.Shr, entity, 32), ir.U32))
		k.table, k.row = field(1), field(2)
		// The Owner of a slot that is not live is past every table.
		listed := compare(ir.Lt, k.table, convert(l.lengthOf(k.window(0).field(ir.WindowStarts)), ir.U32))
		k.only(apply(ir.And, current, listed), func() { k.inTable(found) })
	})
	return []object{k.value(result, t), l.read(found, boolType)}
}

// inTable reads the row of a live entity, if its table has the component.
func (k *lookup) inTable(found object) {
	first := k.start(0)
	k.only(compare(ir.Le, ir.Integer(ir.I32, 0), first), func() {
		input := func(field int) *ir.Expr { return k.load(k.view.field(field), ir.U32) }
		written := compare(ir.Lt, apply(ir.Sub, k.row, input(ir.ViewLo)), input(ir.ViewLen))
		k.leaveIf(apply(ir.And, compare(ir.Eq, k.table, input(ir.ViewTable)), written))
		levels := k.view.field(ir.ViewLevelStarts)
		k.only(compare(ir.Lt, k.table, convert(k.lengthOf(levels), ir.U32)), func() {
			k.leaveIf(compare(ir.Le, k.load(k.element(levels, uint32Type, asIndex(k.table)), ir.U32), k.row))
		})
		k.set(found, ir.Truth(true))
		for i, c := range k.columns {
			if c.place == nil {
				continue
			}
			start := first
			if i > 0 {
				start = k.start(i)
			}
			// The window has every row of a live entity, so the index needs no check, which would keep an unused load.
			element := sizes.Alignof(c.typ)
			at := add(start, apply(ir.Mul, convert(k.row, ir.I32), ir.Integer(ir.I32, sizes.Sizeof(c.typ)/element)))
			index := ir.Index{X: k.atom(asIndex(at)), Scale: element}
			k.store(c.place, c.typ, memory{owner: k.window(i).field(ir.WindowMemory), indices: []ir.Index{index}})
		}
	})
}

// asIndex widens a number that is known to be below 2^31.
func asIndex(x *ir.Expr) *ir.Expr { return convert(convert(x, ir.I32), ir.I64) }

func (k *lookup) only(cond *ir.Expr, then func()) { k.emit(&ir.If{Cond: cond, Then: k.capture(then)}) }

func (k *lookup) window(column int) *outside {
	element := types.NewArray(types.Typ[types.Uint8], sizes.Alignof(k.columns[column].typ))
	return k.part(k.view, ir.Window, column, structOf(member("Starts", types.NewSlice(int32Type)), member("Memory", types.NewSlice(element))))
}

func (k *lookup) start(column int) *ir.Expr {
	return k.load(k.element(k.window(column).field(ir.WindowStarts), int32Type, asIndex(k.table)), ir.I32)
}

// places lists the columns of a type as core flattens it, and returns a zeroed place for its value.
func (k *lookup) places(name string, t types.Type) object {
	k.grow(1)
	isRef := isCore(t, "UniqueRef") || isCore(t, "SharedRef")
	if s, ok := t.Underlying().(*types.Struct); ok && !isRef {
		var fields group
		for f := range s.Fields() {
			if f.Name() == "_" {
				fields = append(fields, zero{})
			} else {
				fields = append(fields, k.places(name+"."+f.Name(), f.Type()))
			}
		}
		return fields
	}
	if isRef || basic(t) == ir.None && !is[*types.Array](t) {
		k.columns = append(k.columns, lookedUp{typ: t})
		return opaque{}
	}
	place := k.local(name, t, zero{})
	k.columns = append(k.columns, lookedUp{t, place})
	return place
}

// value returns what is in a place that places has made.
func (k *lookup) value(place object, t types.Type) object {
	if is[*types.Array](t) && !k.isSmall(t.Underlying().(*types.Array)) {
		return frozen(place)
	}
	fields, ok := place.(group)
	if !ok || !is[*types.Struct](t) {
		return k.read(place, t)
	}
	values := make(group, len(fields))
	for i, field := range fields {
		values[i] = k.value(field, fieldOf(t, i).Type())
	}
	return values
}
