package language

// Loops whose first call of assembly depends on how many rows seem to be left.

//stoa:kernel ShortDown
func shortDown(x []int32) (last int) {
	for last = len(x) - 1; 0 <= last; last -= 3 {
		x[last]++
	}
	return last
}

//stoa:kernel ShortNarrow
func shortNarrow(x []float32) {
	for i := int8(-100); i < int8(min(len(x), 200)-100); i++ {
		x[int(i)+100] *= 2
	}
}

//stoa:kernel ShortLabelled
func shortLabelled(x []float32) (at int) {
rows:
	for at = 0; at < len(x); at++ {
		switch {
		case x[at] > 100:
			break rows
		}
		x[at]++
	}
	return at
}

//stoa:kernel ShortLoadedBound
func shortLoadedBound(x []float32, ends []int32) {
	for i := 0; i < int(ends[1])+len(x)/2; i++ {
		x[i]--
	}
}

//stoa:kernel ShortProduct
func shortProduct(x []float64) float64 {
	product := 3.0
	for i := 1; i < len(x); i += 2 {
		product *= x[i]
	}
	return product
}

//stoa:kernel ShortDistance
func shortDistance(x []int32, k int) {
	for i := len(x) - 21; i >= 20; i-- {
		x[i] = x[i+k%20] + 1
		x[i] += x[i-k%20]
	}
}

//stoa:kernel ShortColumns
func shortColumns(grid *[6][40]float32, x []float32) {
	for i := range 40 {
		for j := 1; j < min(len(x), 6); j++ {
			grid[j][i] = grid[j-1][i] + x[j]
		}
	}
}

//stoa:kernel ShortFrom
func shortFrom(x []float32, from int64, n uint8) {
	for i := from; i < from+int64(n); i++ {
		x[i-from]++
	}
}
