package cmdbuf

import (
	"fmt"
	"math/rand/v2"
	"reflect"
	"runtime"
	"slices"
	"strings"
	"testing"
	"unsafe"

	"github.com/stoa-ecs/stoa/internal/alloctest"
	"github.com/stoa-ecs/stoa/internal/schema"
	"github.com/stoa-ecs/stoa/internal/table"
)

type mixed struct {
	A     uint8
	Name  string
	Bytes []uint8
	None  [0]int
	Reals []float64
	Z     [3]uint16
}

// maker registers T, and returns a function that makes values of it.
func maker[T any](fill func(n int) T) func(int) schema.Value {
	t := reflect.TypeFor[T]()
	c := &schema.Component{Type: t, Size: t.Size(), Default: unsafe.Pointer(new(T))}
	c.Fields, _ = schema.Flatten(t)
	for i, f := range c.Fields {
		if f.Kind.Managed() {
			c.Managed = append(c.Managed, i)
		}
	}
	schema.Register(c)
	return func(n int) schema.Value { return schema.Value{ID: c.ID, Data: unsafe.Pointer(new(fill(n)))} }
}

var makers = []func(int) schema.Value{
	maker(func(int) struct{} { return struct{}{} }),
	maker(func(n int) [3]uint8 { return [3]uint8{2: uint8(n)} }),
	maker(func(n int) [2]float32 { return [2]float32{1, float32(n)} }),
	maker(func(n int) [9]int { return [9]int{8: n} }),
	maker(func(n int) string { return strings.Repeat("s", n) }),
	maker(func(n int) mixed {
		return mixed{A: 1, Name: fmt.Sprint(n), Bytes: []byte(strings.Repeat("b", n)), Reals: []float64{1, 2}[:n%3], Z: [3]uint16{2: 3}}
	}),
}

func describe(kind Kind, e uint64, values []schema.Value) string {
	text := fmt.Sprint(kind, e)
	for _, v := range values {
		if text += fmt.Sprint(" ", v.ID); kind != Remove {
			text += fmt.Sprint("=", reflect.NewAt(schema.ByID(v.ID).Type, v.Data).Elem())
		}
	}
	return text
}

func TestBufferGivesBackCopiesInOrder(t *testing.T) {
	var b Buffer
	random := rand.New(rand.NewPCG(1, 2))
	for range 30 {
		var want []string
		onlyDespawns := true
		for range random.IntN(40) {
			kind, e := Put+Kind(random.IntN(3)), random.Uint64()
			if kind == Despawn {
				b.Despawn(e)
				want = append(want, describe(kind, e, nil))
				continue
			}
			var values []schema.Value
			for _, i := range random.Perm(len(makers))[:random.IntN(len(makers)+1)] {
				if values = append(values, makers[i](random.IntN(20))); kind == Remove {
					values[len(values)-1].ID |= table.Removed
				}
			}
			b.Record(kind, e, values)
			want, onlyDespawns = append(want, describe(kind, e, values)), false
			for _, v := range values {
				original := reflect.NewAt(schema.ByID(v.ID&^table.Removed).Type, v.Data)
				if m, ok := original.Interface().(*mixed); ok {
					clear(m.Bytes)
				}
				original.Elem().SetZero()
			}
		}
		runtime.GC()
		if b.calls() != len(want) || b.unchecked == onlyDespawns {
			t.Fatalf("%d commands, want %d; unchecked is %v", b.calls(), len(want), b.unchecked)
		}
		var got []string
		for _, cmd := range b.commands {
			if cmd.kind != Despawn {
				got = append(got, describe(cmd.kind, cmd.entity, b.decode(&cmd)))
				continue
			}
			for _, e := range b.doomed(&cmd) {
				got = append(got, describe(Despawn, e, nil))
			}
		}
		if !slices.Equal(got, want) {
			t.Fatalf("got  %s\nwant %s", got, want)
		}
		b.reset()
	}
}

func TestWarmBufferAllocatesNothing(t *testing.T) {
	var b Buffer
	var values []schema.Value
	for _, value := range makers {
		values = append(values, value(5))
	}
	if n := alloctest.PerRun(10, func() {
		b.Record(Put, 1, values)
		b.decode(&b.commands[0])
		b.reset()
	}); n != 0 {
		t.Errorf("%v allocations", n)
	}
}

func TestAPlaceholderResolvesOnlyInItsOwnBlock(t *testing.T) {
	const blocks, spawns = 3, 4
	for _, used := range []uint64{0, placeholderBit - 5, 1 << 62} {
		var all [blocks]placeholders
		var issued [blocks][spawns]uint64
		for block := range uint64(blocks) {
			all[block] = placeholders{first: used + block, step: blocks}
			for i := range uint64(spawns) {
				issued[block][i] = all[block].nextPlaceholder()
				all[block].real = append(all[block].real, 100*block+i)
			}
		}
		later := placeholders{first: used + blocks*spawns, step: 1, real: make([]uint64, 100)}
		for from, handles := range issued {
			for i, h := range handles {
				for in, p := range append(all[:], later) {
					want := h
					if in == from {
						want = uint64(100*from + i)
					}
					if got := p.resolve(h); got != want {
						t.Errorf("spawn %d of block %d, in block %d: got %#x, want %#x", i, from, in, got, want)
					}
				}
			}
		}
	}
}
