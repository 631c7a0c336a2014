package arrowio_test

import (
	"bytes"
	"fmt"
	"io"
	"testing"
	"testing/iotest"

	"github.com/apache/arrow-go/v18/arrow"

	"github.com/stoa-ecs/stoa/core"
	"github.com/stoa-ecs/stoa/core/arrowio"
)

// reads checks the values that a component gets from columns, in each format.
func reads[T any](t *testing.T, def *core.Component[T], want string, cols ...col) {
	t.Helper()
	for name, f := range formats {
		w := newWorld(t)
		entities, err := arrowio.Read(w, bytes.NewReader(f.encode(batchOf(cols...))), def)
		var got []any
		for _, e := range entities {
			if v, err := def.Get(w, e); err == nil {
				got = append(got, v)
			} else {
				got = append(got, "absent")
			}
		}
		if err != nil || fmt.Sprint(got) != want {
			t.Errorf("%s of %v: got %v and the error %v, want %s", name, cols[0].Type, got, err, want)
		}
	}
}

func refuses(t *testing.T, def core.Def, kind error, words string, cols ...col) {
	t.Helper()
	for _, f := range formats {
		w := newWorld(t)
		must(w.Spawn(Vel.Default()))
		wantError(t, refused(t, w, f.encode(batchOf(cols...)), def), kind, "arrowio.Read", words)
	}
}

func v[T any](opts ...core.DefOption) *core.Component[T] {
	return core.Define[T](append(opts, core.Name("v"))...)
}

func dictionary(values arrow.DataType) arrow.DataType {
	return &arrow.DictionaryType{IndexType: arrow.PrimitiveTypes.Int8, ValueType: values}
}

func TestNumbersThatFit(t *testing.T) {
	p := arrow.PrimitiveTypes
	for _, dt := range []arrow.DataType{
		p.Int8, p.Int16, p.Int32, p.Int64, p.Uint8, p.Uint16, p.Uint32, p.Uint64, p.Float32, p.Float64, arrow.FixedWidthTypes.Float16,
		dictionary(i64), &arrow.Decimal128Type{Precision: 38, Scale: 2}, &arrow.Decimal32Type{Precision: 5},
	} {
		c := parse("v", dt, "[0, 127, 5]")
		reads(t, v[int8](), "[0 127 5]", c)
		reads(t, v[uint](), "[0 127 5]", c)
		reads(t, v[float32](), "[0 127 5]", c)
	}
	reads(t, v[int8](), "[-128 127]", parse("v", f64, "[-128, 127]"))
	reads(t, v[int64](), "[-9223372036854775808]", parse("v", f64, "[-9223372036854775808]"))
	reads(t, v[uint64](), "[9223372036854775808]", parse("v", f64, "[9223372036854775808]"))
	reads(t, v[float32](), "[0.1 3.4028235e+38 0 -Inf]", parse("v", f64, `[0.1, 3.4028235e38, 1e-60, "-Inf"]`))
	reads(t, v[float32](core.AllowNaN()), "[NaN]", parse("v", f64, `["NaN"]`))
	reads(t, v[float64](), "[-0.1 1.5]", parse("v", &arrow.Decimal128Type{Precision: 2, Scale: 1}, `["-0.1", "1.5"]`))
}

func TestValuesThatDoNotFit(t *testing.T) {
	u64, decimal := arrow.PrimitiveTypes.Uint64, &arrow.Decimal128Type{Precision: 38, Scale: 1}
	for _, c := range []struct {
		def   core.Def
		dt    arrow.DataType
		value string
	}{
		{v[int8](), i64, "128"}, {v[int8](), i64, "-129"}, {v[uint64](), i64, "-1"}, {v[int64](), u64, "9223372036854775808"},
		{v[int32](), f64, "0.5"}, {v[uint8](), f32, "256"}, {v[uint8](), f32, "-1"}, {v[int64](), f64, "9223372036854775808"},
		{v[uint64](), f64, "18446744073709551616"}, {v[int32](), f64, `"NaN"`}, {v[int32](), f64, `"Inf"`},
		{v[float32](), f64, "3.4028236e38"}, {v[float32](), i64, "16777217"}, {v[float64](), i64, "9223372036854775807"},
		{v[int32](), decimal, `"0.5"`}, {v[uint64](), decimal, `"18446744073709551616"`}, {v[int8](), dictionary(i64), "300"},
		{v[float32](), f32, `"NaN"`}, {v[mood](core.Enum[mood](0, 1)), i64, "2"}, {v[int64](), i64, "null"}, {v[int8](), dictionary(i64), "null"},
	} {
		refuses(t, c.def, core.ErrInvalid, `column "V", row 3: `, parse("V", c.dt, "[0, 1, 0, "+c.value+", 1]"))
	}
}

func TestStringsAndLists(t *testing.T) {
	b := arrow.BinaryTypes
	for _, dt := range []arrow.DataType{text, b.LargeString, b.StringView, dictionary(text)} {
		reads(t, v[string](), "[a  longer than twelve bytes a]", parse("v", dt, `["a", "", "longer than twelve bytes", "a"]`))
		refuses(t, v[string](), core.ErrInvalid, `"v", row 2: the value is null`, parse("v", dt, `["a", "b", null]`))
	}
	for _, dt := range []arrow.DataType{arrow.ListOf(i64), arrow.LargeListOf(f64), arrow.FixedSizeListOf(2, f32), arrow.ListViewOf(i64)} {
		reads(t, v[[2]float32](), "[[1 2] [3 4] [5 6]]", parse("v", dt, "[[1, 2], [3, 4], [5, 6]]"))
		reads(t, v[[]int8](), "[[1 2] [3 4] [5 6]]", parse("v", dt, "[[1, 2], [3, 4], [5, 6]]"))
		for _, bad := range []string{"null", "[5, null]", "[5, 600]"} {
			refuses(t, v[[2]int8](), core.ErrInvalid, `"v", row 2: `, parse("v", dt, "[[1, 2], [3, 4], "+bad+"]"))
			refuses(t, v[[]int8](), core.ErrInvalid, `"v", row 2: `, parse("v", dt, "[[1, 2], [3, 4], "+bad+"]"))
		}
	}
	refuses(t, v[[2]int8](), core.ErrInvalid, `"v", row 1: a list of 1`, parse("v", arrow.ListOf(i64), "[[1, 2], [3]]"))
	reads(t, v[[]int8](), "[[] []]", parse("v", arrow.ListOf(arrow.Null), "[[], []]"))
	points := arrow.ListOf(arrow.StructOf(arrow.Field{Name: "y", Type: f64}, arrow.Field{Name: "x", Type: i64}))
	reads(t, v[[]Position](), "[[] [{1 2} {3 4}]]", parse("v", points, `[[], [{"x": 1, "y": 2}, {"x": 3, "y": 4}]]`))
}

func TestWrongTypes(t *testing.T) {
	refuses(t, v[int](), core.ErrSchema, `column "v": utf8 cannot be read as int`, parse("v", text, `["1"]`))
	refuses(t, v[string](), core.ErrSchema, `column "v"`, parse("v", i64, "[]"))
	refuses(t, v[bool](), core.ErrSchema, `column "v"`, parse("v", i64, "[1]"))
	refuses(t, v[[]int](), core.ErrSchema, `column "v"`, parse("v", i64, "[1]"))
	refuses(t, v[[3]int](), core.ErrSchema, `column "v"`, parse("v", arrow.FixedSizeListOf(2, i64), "[[1, 2]]"))
	refuses(t, v[[]Position](), core.ErrSchema, `column "v"`, parse("v", arrow.ListOf(arrow.StructOf(arrow.Field{Name: "X", Type: f32})), "[[]]"))
	refuses(t, tag, core.ErrSchema, `column "tag"`, parse("tag", i64, "[1]"))
}

func TestColumnsAreFoundByName(t *testing.T) {
	one := func(name string, value int) col { return parse(name, i64, fmt.Sprint([]int{value})) }
	reads(t, Pos, "[{1 2}]", one("POS.y", 2), one("__index_level_0__", 7), parse("note", text, "[null]"), one("position", 3), one("Pos.X", 1))
	reads(t, Pos, "[{1 0}]", one("pos.X", 1), parse("entity", text, `["not needed"]`))
	reads(t, v[Position](core.Default(Position{8, 9})), "[{8 2}]", one("v.Y", 2))
	refuses(t, Pos, core.ErrSchema, `columns "pos.X" and "pos.x"`, one("pos.X", 1), one("pos.x", 2))
	refuses(t, Pos, core.ErrSchema, `columns "pos.X" and "pos.X"`, one("pos.X", 1), one("pos.X", 2))
	refuses(t, Pos, core.ErrSchema, `column "Pos.Z" names no field`, one("pos.X", 1), one("Pos.Z", 2))
	refuses(t, Pos, core.ErrSchema, `"pos.X", "pos.Y"`, one("X", 1))
	refuses(t, tag, core.ErrSchema, "no column", one("X", 1))

	type twins struct{ Ab, AB int }
	reads(t, v[twins](), "[{1 2}]", one("v.AB", 2), one("v.Ab", 1))
	refuses(t, v[twins](), core.ErrSchema, `"v.ab" could be "v.Ab" or "v.AB"`, one("v.ab", 2))
}

func TestNamesThatAreAlike(t *testing.T) {
	w := newWorld(t)
	var defs []*core.Component[Position]
	var terms []core.Term
	e := must(w.Spawn(core.Define[int](core.Name("Entity")).Default()))
	for i, name := range []string{"a", "A", "a.b", "a.X.c"} {
		def := core.Define[Position](core.Name(name))
		check(w.Add(e, def.Of(Position{X: float32(i)})))
		defs, terms = append(defs, def), append(terms, core.Read(def))
	}
	upper := must(w.FindDef("Entity"))
	file := written(w.Query(append(terms, core.Read(upper))...))
	for i, def := range defs {
		alone, all := must(arrowio.Read(w, bytes.NewReader(file), def)), must(arrowio.Read(w, bytes.NewReader(file), defs[3], defs[2], def, defs[1], defs[0], upper))
		if a, b := must(def.Get(w, alone[0])), must(def.Get(w, all[0])); a != b || a.X != float32(i) {
			t.Errorf("%s is %v alone and %v with the others, want X = %d", def.Name(), a, b, i)
		}
	}
}

func TestNulls(t *testing.T) {
	x, y := parse("pos.X", f32, "[1, null, 3]"), parse("pos.Y", f64, "[4, null, 6]")
	reads(t, Pos, "[{1 4} absent {3 6}]", x.optional(), y.optional())
	refuses(t, Pos, core.ErrInvalid, `"pos.X", row 1: the value is null`, x, y)
	refuses(t, Pos, core.ErrInvalid, `"pos.X", row 1: the value is null`, x.optional(), y)
	refuses(t, Pos, core.ErrInvalid, `"pos.X", row 1: the value is null`, x.optional(), parse("pos.Y", f32, "[4, 5, 6]").optional())
	refuses(t, Pos, core.ErrInvalid, `"pos.Y", row 2: the value is null`, x.optional(), parse("pos.Y", f32, "[4, null, null]").optional())
	refuses(t, Pos, core.ErrInvalid, `"pos.Y", row 2: `, x.optional(), parse("pos.Y", f32, `[4, null, "NaN"]`).optional())
	refuses(t, Pos, core.ErrInvalid, `"pos.Y", row 0: the value is null`, parse("pos.X", f32, "[1]"), parse("pos.Y", arrow.Null, "[null]"))
	reads(t, sparse, "[{} absent absent]", parse("sparse", boolean, "[true, false, null]").optional())
	refuses(t, tag, core.ErrInvalid, `"tag", row 2: the value is null`, parse("tag", boolean, "[true, false, null]"))
}

func TestRequires(t *testing.T) {
	w, other := newWorld(t), newWorld(t)
	needy := v[int](core.Requires(Pos, Vel, sparse))
	must(w.Spawn(needy.Default()))
	check(w.Remove(must(w.Spawn(needy.Default())), Pos, Vel))
	got := must(arrowio.Read(other, bytes.NewReader(written(w.Query(core.Read(needy), core.Optional(Pos)))), needy, Pos))
	for i, e := range got {
		// The file decides on Pos, and says nothing of the others.
		if has := [...]bool{other.Has(e, Pos), other.Has(e, Vel), other.Has(e, sparse)}; len(got) != 2 || has != [...]bool{i == 0, true, true} {
			t.Errorf("row %d of %d has Pos, Vel and sparse: %v", i, len(got), has)
		}
	}
}

func TestLinks(t *testing.T) {
	ids := func(json string) col { return parse("Entity", i64, json) }
	parents := func(json string) col { return parse("child.parent", i64, json) }
	for name, f := range formats {
		w := newWorld(t)
		got := must(arrowio.Read(w, bytes.NewReader(f.encode(batchOf(ids("[10, 20, 30]"), parents("[30, 0, 20]")))), child))
		for i, want := range []core.Entity{got[2], 0, got[1]} {
			if parent := must(child.Target(w, got[i])); parent != want {
				t.Errorf("%s: the parent of row %d is %v, want %v", name, i, parent, want)
			}
		}
	}
	refuses(t, child, core.ErrInvalid, `column "child.parent", row 1: `, ids("[1, 2]"), parents("[0, 3]"))
	refuses(t, child, core.ErrInvalid, `column "child.parent", row 1: `, parents("[0, 1]"))
	refuses(t, child, core.ErrCycle, `column "child.parent", row `, ids("[1, 2]"), parents("[2, 1]"))
	refuses(t, child, core.ErrInvalid, `column "child.parent", row 1: `, ids("[1, 2, 1]"), parents("[0, 1, 0]"))
	refuses(t, child, core.ErrInvalid, `column "Entity", row 0: `, ids("[0, 1]"), parents("[0, 0]"))
	refuses(t, v[[]core.Entity](), core.ErrInvalid, `column "v", row 1: `, ids("[1, 2]"), parse("v", arrow.ListOf(i64), "[[2], [1, 9]]"))
}

func TestAReadersErrorIsPassedOn(t *testing.T) {
	stream, ends := record(t)
	_, err := arrowio.Read(newWorld(t), io.MultiReader(bytes.NewReader(stream[:ends[2]]), iotest.ErrReader(io.ErrUnexpectedEOF)), Pos)
	wantError(t, err, io.ErrUnexpectedEOF)
}
