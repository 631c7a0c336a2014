package main

// Each kernel here is cut down from a random program that once failed. None depends on
// the floating-point rules, so it is its own reference. The names of its parameters
// tell the driver in package randprog what to pass.

func init() {
	programs = append(programs,
		program{-1, NeverChanged, neverChanged, "row_x hi one_all", "", false},
		program{-2, DividedUnderTwoIfs, dividedUnderTwoIfs, "row_x row_a row_b", "", false},
	)
}

//stoa:kernel NeverChanged
func neverChanged(x []uint32, hi []int32, all bool) bool {
	for i := range x {
		for range hi[i] {
			all = x[i]&5 <= x[i]&5 && all
		}
		x[i]++
	}
	return all
}

//stoa:kernel DividedUnderTwoIfs
func dividedUnderTwoIfs(x []int, a, b []int32) {
	for i := range x {
		p, q, quotient := a[i], b[i], 0
		if p < 9 {
			if q > 2 {
				quotient = int(p) / int(q|1)
			}
		}
		x[i] = quotient
	}
}
