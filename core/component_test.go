package core_test

import (
	"math"
	"runtime"
	"strings"
	"testing"

	"github.com/stoa-ecs/stoa/core"
)

// roundTrip stores two values in neighbouring rows, by several paths, and moves them between tables.
func roundTrip[T any](r *rig, a, b T) {
	r.Helper()
	r = r.another(core.Options{})
	w, c, cmd := r.w, core.Define[T](), r.w.NewCommands()
	s := must(w.SpawnBatch(3, c.Of(a)))
	r.ok(c.SetAt(s, 1, b))
	equal(r, c.At(s, 0), a)
	equal(r, c.At(s, 1), b)
	equal(r, c.At(s, 2), a)
	es := append(ents{}, s.Entities()...)
	cmd.Put(es[2], cTag.Default(), c.Of(b))
	must(cmd.Flush())
	runtime.GC()
	r.ok(w.Query().Put(cPos.Default()))
	r.ok(w.Remove(es[0], cPos))
	equal(r, must(c.Get(w, es[0])), a)
	equal(r, must(c.Get(w, es[1])), b)
	equal(r, must(c.Get(w, es[2])), b)
}

func TestEveryKindOfFieldRoundTrips(t *testing.T) {
	type padded struct {
		A uint8
		B float64
	}
	type all struct {
		b    bool
		i8   int8
		u16  uint16
		i32  int32
		u    uint
		p    uintptr
		f    float32
		e    core.Entity
		none [0]int64
		odd  [3]uint8
		grid [2][2]padded
		in   padded
		s    string
		list []padded
		ref  core.SharedRef[int]
	}
	onDefaults(t, func(r *rig) {
		roundTrip(r, all{}, all{
			true, -1, 2, -3, 4, 5, 6, 7, [0]int64{}, [3]uint8{8, 9, 10}, [2][2]padded{1: {{11, 12}}}, padded{13, 14},
			strings.Repeat("é\x00", 9), []padded{{15, 16}}, core.BuiltinRef[int](17),
		})
		roundTrip(r, true, false)
		roundTrip(r, [3]uint16{1, 2, 3}, [3]uint16{4})
		roundTrip(r, [1000]float64{999: 1}, [1000]float64{2})
		roundTrip(r, strings.Repeat("a", 300_000), "")
		roundTrip(r, []byte{1}, make([]byte, 300_000))
	})
}

// gated wants every way in to admit one value and to refuse another.
func gated[T any](r *rig, good, bad T, opts ...core.DefOption) {
	r.Helper()
	r = r.another(core.Options{})
	c := core.Define[struct{ F T }](opts...)
	w, f, cmd := r.w, core.FieldOf[T](c, "F"), r.w.NewCommands()
	bare, s := r.spawn(), must(w.SpawnBatch(1, c.Of(struct{ F T }{good})))
	e, v := s.Entities()[0], c.Of(struct{ F T }{bad})
	r.refuses(core.ErrInvalid,
		func() error { return errOf(w.Spawn(v)) },
		func() error { return errOf(w.SpawnBatch(2, v)) },
		func() error { return w.Add(bare, cTag.Default(), v) },
		func() error { return w.Set(e, v) },
		func() error { return w.SetDerived(e, v) },
		func() error { return w.Put(e, v) },
		func() error { return w.Query().Put(v) },
		func() error { return c.SetAt(s, 0, struct{ F T }{bad}) },
		func() error { return f.Set(w, e, bad) },
		func() error { cmd.Put(e, v); return errOf(cmd.Flush()) },
		func() error { cmd.Spawn(v); return errOf(cmd.Flush()) },
		func() error { return w.Query(core.With(c)).Parallel(func(s core.Span) { s.Commands().Spawn(v) }) })
	equal(r, must(f.Get(w, e)), good)
}

func TestOneGateChecksEveryValue(t *testing.T) {
	type mode int8
	type metres float64
	nan, inf := float32(math.NaN()), float32(math.Inf(1))
	onDefaults(t, func(r *rig) {
		gated(r, inf, nan)
		gated(r, metres(-inf), metres(nan))
		gated(r, [2]xy{{inf, -inf}}, [2]xy{1: {Y: nan}})
		gated(r, []xy{{inf, 1}}, []xy{{}, {Y: nan}})
		gated[mode](r, -1, 1, core.Enum[mode](0, -1, 2))
		gated(r, [2]mode{2, 2}, [2]mode{2, -2}, core.Enum[mode](0, 2), core.AllowNaN())
		gated(r, []mode{2}, []mode{2, 3}, core.Enum[mode](2))
	})
}

func TestWhatTheGateLetsThrough(t *testing.T) {
	lax := core.Define[float64](core.AllowNaN())
	onWorlds(t, func(r *rig) {
		s := must(r.w.SpawnBatch(1, lax.Of(math.NaN()), cPos.Default()))
		fX.Mut(s)[0] = float32(math.NaN())
		e := s.Entities()[0]
		r.ok(r.w.Add(e, cTag.Default()))
		equal(r, math.IsNaN(must(lax.Get(r.w, e))), true)
		equal(r, math.IsNaN(float64(must(fX.Get(r.w, e)))), true)
		r.ok(fX.Set(r.w, e, 0)) // or Check reports it
	})
}

func TestPlainEntityFieldIsOnlyAValue(t *testing.T) {
	plain := core.Define[edgeTo]()
	onWorlds(t, func(r *rig) {
		target := r.spawn()
		before := r.spawn(plain.Of(edgeTo{target}))
		r.ok(r.w.Despawn(target))
		after := r.spawn(plain.Of(edgeTo{target}))
		equal(r, must(plain.Get(r.w, before)).To, target)
		equal(r, must(plain.Get(r.w, after)).To, target)
	})
}
