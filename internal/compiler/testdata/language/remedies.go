package language

import "github.com/stoa-ecs/stoa/kernels/kmath"

// These kernels follow the remedies in testdata/refusals.

//stoa:kernel MapCopied
func mapCopied(out, in []int32) {
	var table [4]int32
	for name, price := range prices {
		table[len(name)&3] = price
	}
	for i, v := range in {
		out[i] = table[v&3]
	}
}

//stoa:kernel Appended
func appended(in []int32) (last int32) {
	kept, n := make([]int32, len(in)), 0
	for _, v := range in {
		if v > 0 {
			kept[n] = v
			n++
		}
	}
	if kept = kept[:n]; n == 0 {
		return 0
	}
	return kept[n-1]
}

type sized interface{ size() int32 }

func (p point) size() int32 { return p.x * p.y }

func sizeOf[T sized](v T) int32 { return v.size() }

//stoa:kernel Generic
func generic(out, in []int32) {
	for i, v := range in {
		out[i] = sizeOf(point{v, 3})
	}
}

//stoa:kernel EachBranch
func eachBranch(a, b, in []int32) {
	for i, v := range in {
		if v > 0 {
			a[i] = v
		} else {
			b[i] = v
		}
	}
}

var flat, starts = []int32{1, 2, 3, 4, 5, 6}, []int{0, 1, 4, 4, 6}

//stoa:kernel Flattened
func flattened(out, in []int32) {
	for i, v := range in {
		if row := flat[starts[v&3]:starts[v&3+1]]; len(row) != 0 {
			out[i] = row[len(row)-1]
		}
	}
}

//stoa:kernel Position
func position(out []int32) {
	source, at := make([]int32, 2*len(out)), 0
	copy(source, out)
	for i := range out {
		out[i] = source[at]
		at += 2
	}
}

//stoa:kernel Signed
func signed(x []float32, seed uint32) {
	for i := len(x) - 1; i >= 0; i-- {
		x[i] = kmath.Uniform(seed, 0, uint32(i), 0)
	}
}

//stoa:kernel OwnPart
func ownPart(out, in []int32) {
	all := make([]int32, 3*len(in))
	for i, v := range in {
		scratch := all[3*i : 3*i+3]
		scratch[0], scratch[1] = v*v/7, v/3
		out[i] = scratch[0]/5 + scratch[1] + scratch[2]
	}
}

var text = []byte("onetwo")

//stoa:kernel OneText
func oneText(out, in []int32) {
	for i, v := range in {
		out[i] = int32(len(text[starts[v&3]:starts[v&3+1]]))
	}
}
