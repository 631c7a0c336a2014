package kerneltest

import (
	"bytes"
	"errors"
	"reflect"
	"unsafe"
)

const (
	margin     = 128  // bytes watched on each side of a slice
	canary     = 0xA5 // what they hold
	maxRegions = 100  // further slices of one input, as in a slice of slices, get no guard pages
)

var canaries = bytes.Repeat([]byte{canary}, margin)

// A region is memory between guard pages, which holds one slice or one pointer's target.
type region struct {
	mem    []byte
	free   func() error
	lo, hi int // the bytes in use
	owner  int // the argument that they belong to
}

func (r *region) margins() (before, after []byte) {
	return r.mem[max(r.lo-margin, 0):r.lo], r.mem[r.hi:min(r.hi+margin, len(r.mem))]
}

// An arena holds the arguments of one call.
type arena struct {
	regions []*region
	used    int
	offset  int // of the present trial
	owner   int
	size    int // the bytes that were copied
	copies  map[pointer]reflect.Value
	err     error
}

type pointer struct {
	to  unsafe.Pointer
	typ reflect.Type
}

// load returns deep copies of values, which replace those from before.
func (a *arena) load(values []reflect.Value, offset int) ([]reflect.Value, error) {
	a.used, a.offset, a.size, a.copies = 0, offset, 0, map[pointer]reflect.Value{}
	copies := make([]reflect.Value, len(values))
	for i, v := range values {
		a.owner, copies[i] = i, addressable(v)
		a.detach(copies[i])
	}
	return copies, a.err
}

// detach gives v its own copy of all that it refers to, but for functions, channels and interfaces.
func (a *arena) detach(v reflect.Value) {
	switch t := v.Type(); t.Kind() {
	case reflect.Struct:
		for i := range t.NumField() {
			a.detach(field(v, i))
		}
	case reflect.Slice:
		if !v.IsNil() {
			own := a.slice(t.Elem(), v.Len())
			reflect.Copy(own, v)
			v.Set(own)
		}
		fallthrough
	case reflect.Array:
		if !isFlat(t.Elem()) {
			for i := range v.Len() {
				a.detach(v.Index(i))
			}
		}
	case reflect.Pointer:
		if v.IsNil() || isOpaque(t.Elem()) {
			return
		}
		key := pointer{v.UnsafePointer(), t}
		if _, known := a.copies[key]; !known {
			own := a.slice(t.Elem(), 1).Index(0)
			own.Set(v.Elem())
			a.copies[key] = own.Addr()
			a.detach(own)
		}
		v.Set(a.copies[key])
	case reflect.Map:
		if !v.IsNil() {
			own := reflect.MakeMap(t)
			for key, value := range v.Seq2() {
				value = addressable(value)
				a.detach(value)
				own.SetMapIndex(key, value)
			}
			v.Set(own)
		}
	}
}

// slice returns room for n elements. The collector must see those that hold pointers.
func (a *arena) slice(elem reflect.Type, n int) reflect.Value {
	size := int(elem.Size())
	a.size += n * size
	if size == 0 || !isFlat(elem) || a.used == maxRegions || !a.grow((n+16)*size) {
		return reflect.MakeSlice(reflect.SliceOf(elem), n, n)
	}
	r := a.regions[a.used]
	switch a.offset {
	case atEnd:
		r.lo = len(r.mem) - n*size
	case 0:
		r.lo = 0
	default: // each slice gets another alignment
		r.lo = (a.offset + 5*a.used) % 16 * size
	}
	r.hi, r.owner = r.lo+n*size, a.owner
	a.used++
	before, after := r.margins()
	copy(before, canaries)
	copy(after, canaries)
	return reflect.SliceAt(elem, unsafe.Pointer(unsafe.SliceData(r.mem[r.lo:r.hi])), n)
}

// grow gives the next region at least so many bytes, and reports whether it could.
func (a *arena) grow(size int) bool {
	if a.used < len(a.regions) && len(a.regions[a.used].mem) >= size {
		return true
	}
	mem, free, err := guarded(2 * size)
	if err != nil {
		a.err = err
		return false
	}
	if a.used == len(a.regions) {
		a.regions = append(a.regions, nil)
	} else {
		a.err = errors.Join(a.err, a.regions[a.used].free())
	}
	a.regions[a.used] = &region{mem: mem, free: free}
	return true
}

// trampled returns an argument beside which memory was written, if there is one.
func (a *arena) trampled() (owner int, found bool) {
	for _, r := range a.regions[:a.used] {
		if before, after := r.margins(); !bytes.HasPrefix(canaries, before) || !bytes.HasPrefix(canaries, after) {
			return r.owner, true
		}
	}
	return 0, false
}

func (a *arena) close() (err error) {
	for _, r := range a.regions {
		err = errors.Join(err, r.free())
	}
	return err
}
