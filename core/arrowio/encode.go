package arrowio

import (
	"reflect"
	"slices"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"
	"github.com/apache/arrow-go/v18/arrow/bitutil"
	"github.com/apache/arrow-go/v18/arrow/memory"

	"github.com/stoa-ecs/stoa/core"
)

// nulls says which values of an array are null. The zero value is none.
type nulls struct {
	valid []byte // a bit for each value
	count int
}

// encode returns an array of the n values in data, a Go slice of t, whose arrowType is dt. Numbers, and arrays
// of them, are not copied.
func encode(w *core.World, t reflect.Type, dt arrow.DataType, data []byte, n int, absent nulls) arrow.ArrayData {
	switch dt := dt.(type) {
	case *arrow.BooleanType:
		bits := make([]byte, bitutil.BytesForBits(int64(n)))
		for i, b := range data[:n] {
			bits[uint(i)/8] |= b << (uint(i) % 8)
		}
		data = bits
	case *arrow.FixedSizeListType:
		return newArray(dt, n, absent, nil, encode(w, t.Elem(), dt.Elem(), data, n*t.Len(), nulls{}))
	case *arrow.StructType:
		var children []arrow.ArrayData
		for i, f := range members(t) {
			size, stride := int(f.Type.Size()), int(t.Size())
			values := make([]byte, n*size)
			for k := range n {
				copy(values[k*size:][:size], data[k*stride+int(f.Offset):])
			}
			children = append(children, encode(w, f.Type, dt.Field(i).Type, values, n, nulls{}))
		}
		return newArray(dt, n, absent, nil, children...)
	default:
		if t == entityType {
			data = arrow.GetBytes(withoutDead(w, arrow.GetData[core.Entity](data)))
		} else if id := inMemory(t); id != dt.ID() { // an int or a uint of 32 bits
			wide := make([]int64, n)
			for i := range wide {
				wide[i] = index(id, data, i)
			}
			data = arrow.GetBytes(wide)
		}
	}
	return newArray(dt, n, absent, [][]byte{data})
}

// withoutDead returns the handles with zero for each dead one, which no row of a file could stand for.
// It copies them only if there is one.
func withoutDead(w *core.World, entities []core.Entity) []core.Entity {
	dead := func(e core.Entity) bool { return e != 0 && !w.Alive(e) }
	if slices.ContainsFunc(entities, dead) {
		entities = slices.Clone(entities)
		for i, e := range entities {
			if dead(e) {
				entities[i] = 0
			}
		}
	}
	return entities
}

func newArray(dt arrow.DataType, n int, absent nulls, contents [][]byte, children ...arrow.ArrayData) arrow.ArrayData {
	buffers := make([]*memory.Buffer, 1+len(contents))
	if absent.count > 0 {
		buffers[0] = memory.NewBufferBytes(absent.valid)
	}
	for i, b := range contents {
		buffers[1+i] = memory.NewBufferBytes(b)
	}
	return array.NewData(dt, n, buffers, children, absent.count, 0)
}
