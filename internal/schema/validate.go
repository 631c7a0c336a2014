package schema

import (
	"fmt"
	"reflect"
	"slices"
	"unsafe"
)

// Enum is the set of values that the scalars of one integer type may hold.
type Enum struct {
	Type   reflect.Type
	Values []uint64 // sorted; each is the scalar's bytes, zero-extended
}

// validator holds the checks on a component's values.
type validator struct {
	checks     [][]check // by field
	floats     Floats    // they are all of the checks unless slowChecks is set
	slowChecks bool
}

// Floats is the offsets of the floats that may not be NaN, in one Go value or in several that lie together.
type Floats struct{ narrow, wide []uintptr }

// Add includes the floats of a value of c at an offset. It reports false if c has other checks too.
func (f *Floats) Add(c *Component, offset uintptr) bool {
	for _, at := range c.floats.narrow {
		f.narrow = append(f.narrow, offset+at)
	}
	for _, at := range c.floats.wide {
		f.wide = append(f.wide, offset+at)
	}
	return !c.slowChecks
}

// HasNaN reports whether any of the floats, counted from p, is NaN.
func (f *Floats) HasNaN(p unsafe.Pointer) bool {
	for _, offset := range f.narrow {
		if x := *(*float32)(unsafe.Add(p, offset)); x != x {
			return true
		}
	}
	for _, offset := range f.wide {
		if x := *(*float64)(unsafe.Add(p, offset)); x != x {
			return true
		}
	}
	return false
}

// check covers one run of a field: no NaN, or only an Enum's values.
type check struct {
	Run
	size uintptr
	enum []uint64 // nil for floats
}

// SetChecks works out the checks for c.Fields. It returns the first Enum that no field uses, or nil.
func (c *Component) SetChecks(allowNaN bool, enums []Enum) (unused reflect.Type) {
	used := make([]bool, len(enums))
	c.checks = make([][]check, len(c.Fields))
	for i, f := range c.Fields {
		for _, r := range f.Runs {
			if k := r.Type.Kind(); !allowNaN && (k == reflect.Float32 || k == reflect.Float64) {
				c.addCheck(i, check{r, r.Type.Size(), nil})
			}
			for j, e := range enums {
				if e.Type == r.Type {
					used[j] = true
					c.addCheck(i, check{r, r.Type.Size(), e.Values})
				}
			}
		}
	}
	if j := slices.Index(used, false); j >= 0 {
		return enums[j].Type
	}
	return nil
}

func (c *Component) addCheck(field int, k check) {
	c.checks[field] = append(c.checks[field], k)
	switch offset := c.Fields[field].Offset + k.Offset; {
	case k.enum != nil || k.Count > 1 || c.Fields[field].Kind == Slice:
		c.slowChecks = true
	case k.size == 4:
		c.floats.narrow = append(c.floats.narrow, offset)
	default:
		c.floats.wide = append(c.floats.wide, offset)
	}
}

// Check is a quick test for the value of one field.
type Check uint8

// The quick tests.
const (
	CheckSlowly Check = iota // or the field is not plain
	CheckNothing
	CheckFloat
)

// CheckOf returns the quick test for a field.
func (c *Component) CheckOf(field int) Check {
	switch f, checks := &c.Fields[field], c.checks[field]; {
	case f.Kind != Plain:
	case len(checks) == 0:
		return CheckNothing
	case checks[0].enum == nil && checks[0].size == f.Size:
		return CheckFloat
	}
	return CheckSlowly
}

// Passes reports whether the value of a size at p is plain and surely valid.
func (k Check) Passes(p unsafe.Pointer, size uintptr) bool {
	switch {
	case k != CheckFloat:
		return k == CheckNothing
	case size == 4:
		x := *(*float32)(p)
		return x == x
	case size == 8:
		x := *(*float64)(p)
		return x == x
	}
	return false
}

// Valid reports whether the Go value at p is valid.
func (c *Component) Valid(p unsafe.Pointer) bool {
	if c.slowChecks {
		field, _ := c.Refusal(p)
		return field < 0
	}
	return !c.floats.HasNaN(p)
}

// Refusal returns the first field of the Go value at p that is invalid, and why; or -1.
func (c *Component) Refusal(p unsafe.Pointer) (field int, reason string) {
	for i := range c.Fields {
		if len(c.checks[i]) == 0 {
			continue
		}
		if reason := c.FieldRefusal(i, unsafe.Add(p, c.Fields[i].Offset)); reason != "" {
			return i, reason
		}
	}
	return -1, ""
}

// FieldRefusal says why the Go value of one field, at p, is invalid. It returns "" if it is not.
func (c *Component) FieldRefusal(field int, p unsafe.Pointer) string {
	if f := &c.Fields[field]; f.Kind == Slice {
		_, reason := c.StoredRefusal(field, f.SliceBytes(p))
		return reason
	}
	return c.elementRefusal(field, p)
}

// DefaultRefusal is FieldRefusal for the default.
func (c *Component) DefaultRefusal(field int) string {
	return c.FieldRefusal(field, unsafe.Add(c.Default, c.Fields[field].Offset))
}

// StoredRefusal is FieldRefusal for values as they are stored: rows of a plain column, or the elements of a slice.
// It also returns the index of the first that fails.
func (c *Component) StoredRefusal(field int, values []byte) (index int, reason string) {
	size := c.Fields[field].ElementSize()
	if checks := c.checks[field]; len(checks) == 1 && len(values) >= 8 {
		k := &checks[0]
		if onlyFloats := k.enum == nil && k.Count*k.size == uintptr(size); onlyFloats && !HasNaN(values, k.size) {
			return 0, ""
		}
	}
	for at := 0; at < len(values) && len(c.checks[field]) > 0; at += size {
		if reason := c.elementRefusal(field, unsafe.Pointer(&values[at])); reason != "" {
			return at / size, reason
		}
	}
	return 0, ""
}

func (c *Component) elementRefusal(field int, p unsafe.Pointer) string {
	for i := range c.checks[field] {
		if reason := c.checks[field][i].refusal(p); reason != "" {
			return reason
		}
	}
	return ""
}

func (k *check) refusal(p unsafe.Pointer) string {
	for i := range k.Count {
		bits := LoadBits(unsafe.Add(p, k.Offset+i*k.Stride), k.size)
		if k.enum == nil {
			if k.size == 4 && bits&^(1<<31) > 0xff<<23 || k.size == 8 && bits&^(1<<63) > 0x7ff<<52 {
				return "the value is NaN"
			}
		} else if _, ok := slices.BinarySearch(k.enum, bits); !ok {
			return k.outside(bits)
		}
	}
	return ""
}

func (k *check) outside(bits uint64) string {
	const format = "%d is not in the Enum of %s"
	if k.Type.Kind() <= reflect.Int64 {
		shift := 64 - 8*k.size
		return fmt.Sprintf(format, int64(bits<<shift)>>shift, k.Type)
	}
	return fmt.Sprintf(format, bits, k.Type)
}

// LoadBits returns the scalar of 1, 2, 4 or 8 bytes at p, zero-extended.
func LoadBits(p unsafe.Pointer, size uintptr) uint64 {
	switch size {
	case 8:
		return *(*uint64)(p)
	case 4:
		return uint64(*(*uint32)(p))
	case 2:
		return uint64(*(*uint16)(p))
	}
	return uint64(*(*uint8)(p))
}

// Addable reports whether any sum is a value of a number field, NaN aside. That rules out an Enum and a relation's target.
func (c *Component) Addable(field int) bool {
	return c.CheckOf(field) != CheckSlowly
}
