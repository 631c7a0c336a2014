// This program runs each random kernel beside its reference, on every level.
package main

import (
	"fmt"
	"math"
	"math/rand/v2"
	"os"
	"reflect"

	"github.com/stoa-ecs/stoa/kernels"
)

type program struct {
	seed              int
	kernel, reference any
}

// What the kernels call.

type pair struct {
	x float32
	y float64
}

func rotate(x uint32, n uint) uint32 { return x<<n | x>>(32-n) }

func lower(x *float32, limit float32) {
	if *x > limit {
		*x = limit
	}
}

// keep adds x to total, unless one NaN would then hide all the other terms.
func keep[F float32 | float64](total, x F) F {
	if x-x != 0 {
		return total + 1
	}
	return total + x
}

// The rules of the kernel language, for the references.

func saturated(f, lo, hi float64) float64 {
	if math.IsNaN(f) {
		return 0
	}
	return math.Max(lo, math.Min(hi, math.Trunc(f)))
}

func to_int32[F float32 | float64](f F) int32 {
	return int32(saturated(float64(f), math.MinInt32, math.MaxInt32))
}

func to_uint32[F float32 | float64](f F) uint32 {
	return uint32(saturated(float64(f), 0, math.MaxUint32))
}

func to_int[F float32 | float64](f F) int {
	if f >= 0x1p63 {
		return math.MaxInt64
	}
	return int(saturated(float64(f), -0x1p63, 0x1p63))
}

func copysign(x, y float64) float64 {
	if y < 0 || y == 0 && 1/y < 0 {
		return -math.Abs(x)
	}
	return math.Abs(x)
}

func canonicalBits(x float32) uint32 {
	if math.IsNaN(float64(x)) {
		return 0x7FC00000
	}
	return math.Float32bits(x)
}

func fold[F float32 | float64](p []F) F {
	for half := len(p) / 2; half > 0; half /= 2 {
		for i := range half {
			p[i] += p[i+half]
		}
	}
	return p[0]
}

var specials = []float64{
	math.NaN(), -math.NaN(), 0, math.Copysign(0, -1), math.Inf(1), math.Inf(-1), 1, -1, 0.5, -2.5,
	0x1p31, -0x1p31, 0x1p31 - 128, 0x1p31 - 1, -0x1p31 - 1, 0x1p32, 0x1p32 - 256, 0x1p32 - 1, 3e9, 1e20, 0x1p24 + 1, 1e-40, -1e-310, math.MaxFloat32,
}

// inputs returns the arguments of a kernel. With wild, many are special values.
func inputs(kernel reflect.Type, rows int, seed uint64, wild bool) (args []reflect.Value) {
	r := rand.New(rand.NewPCG(seed, uint64(rows)))
	set := func(v reflect.Value) {
		x := math.Round(r.NormFloat64()*40) / 8 * []float64{1, 1, 1.0001}[r.IntN(3)]
		if wild && r.IntN(3) == 0 {
			x = specials[r.IntN(len(specials))]
		}
		n := int64(to_int32(x))
		if wild && r.IntN(3) == 0 {
			n = int64(r.Uint32())
		}
		switch v.Kind() {
		case reflect.Float32, reflect.Float64:
			v.SetFloat(x)
		case reflect.Int32:
			v.SetInt(n)
		case reflect.Uint32:
			v.SetUint(uint64(max(n, -n)))
		case reflect.Int:
			v.SetInt(int64(r.IntN(6)))
		default:
			v.SetBool(r.IntN(2) == 0)
		}
	}
	const firstTable, lo, hi = 9, 14, 15
	for i := range kernel.NumIn() {
		v := reflect.New(kernel.In(i)).Elem()
		if args = append(args, v); v.Kind() != reflect.Slice {
			set(v)
			continue
		}
		n := rows
		if firstTable <= i && i < lo {
			n += 40
		}
		v.Set(reflect.MakeSlice(v.Type(), n, n))
		for j := range n {
			switch i {
			case lo:
				v.Index(j).SetInt(int64(r.IntN(30)))
			case hi:
				v.Index(j).SetInt(args[lo].Index(j).Int() + int64(r.IntN(9)-2))
			default:
				set(v.Index(j))
			}
		}
	}
	return args
}

// run returns all that a call leaves behind, even one that panics. Printing keeps
// every bit but those of a NaN.
func run(f any, rows int, seed uint64, wild bool) (outcome []string, panicked bool) {
	args := inputs(reflect.TypeOf(f), rows, seed, wild)
	defer func() {
		p := recover()
		outcome, panicked = append(outcome, fmt.Sprint("panic ", p)), p != nil
		for i, column := range args[:6] {
			outcome = append(outcome, fmt.Sprintf("parameter %d %v", i, column))
		}
	}()
	for i, result := range reflect.ValueOf(f).Call(args) {
		outcome = append(outcome, fmt.Sprintf("result %d %v", i, result))
	}
	return
}

func main() {
	calls, panics, failures := 0, 0, 0
	for _, p := range programs {
	trials:
		for trial, rows := range []int{0, 5, 8, 8, 17, 24, 43, 43, 80, 131} {
			seed, wild := uint64(100*p.seed+trial), trial%2 == 1
			want, panicked := run(p.reference, rows, seed, wild)
			if calls++; panicked {
				panics++
			}
			for _, level := range kernels.Available() {
				if _, err := kernels.Force(level); err != nil {
					panic(err)
				}
				got, _ := run(p.kernel, rows, seed, wild)
				for i := range want {
					if got[i] != want[i] {
						fmt.Printf("seed %d, %v, %d rows:\n got %s\nwant %s\n", p.seed, level, rows, got[i], want[i])
						failures++
						break trials
					}
				}
			}
		}
	}
	fmt.Printf("%d programs on %v: %d failed; %d of %d inputs panic\n", len(programs), kernels.Available(), failures, panics, calls)
	if failures > 0 || 4*panics > calls {
		os.Exit(1)
	}
}
