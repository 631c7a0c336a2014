package language

// Nests that go down the columns of a matrix, and sums under a condition in an inner loop.

//stoa:kernel ColumnSums
func columnSums(sums, terms *[18][300]float32) {
	for i := range 300 {
		for j := 1; j < 18; j++ {
			sums[j][i] = sums[j-1][i] + terms[j][i]
		}
	}
}

//stoa:kernel SomeColumns
func someColumns(grid *[18][283]float64, weight float64, from uint8) {
	for i := int(from); i < 283; i++ {
		for j := range 17 {
			if x, y := grid[j][i], grid[j+1][i]; x > 0 {
				grid[j+1][i] = y + x*weight
			}
		}
	}
}

//stoa:kernel NumberedColumns
func numberedColumns(grid *[18][270]int32) {
	for i := 2; i < 270; i++ {
		for j := range 17 {
			grid[j+1][i] = grid[j][i] + int32(j)
		}
	}
}

//stoa:kernel SumsIf
func sumsIf(x, y []float32, z []float64, terms []float32, flags *[4]bool) {
	for i := range x {
		// A sum that starts at -0 keeps it unless +0 is added.
		a, b, c := -(x[i] * 0), y[i], z[i]
		for j, term := range terms {
			if term > y[i] || flags[j&3] {
				a += term * 0
				c -= float64(term)
			} else {
				b += term * x[i]
			}
		}
		x[i], y[i], z[i] = a, b, c
	}
}
