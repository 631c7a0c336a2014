package p

//stoa:kernel Switch
func switchKernel(x, y []float32, k []int32) {
	for i := range x {
		switch k[i] {
		case 1:
			x[i] = 0
		}
	}
}

//stoa:kernel Label
func labelKernel(x, y []float32, k []int32) {
	for i := range x {
	again:
		if x[i] > 1 {
			x[i] /= 2
			goto again
		}
	}
}

//stoa:kernel Goto
func gotoKernel(x, y []float32, k []int32) {
	for i := range x {
		if x[i] > 0 {
			goto end
		}
		x[i] = 1
	end:
	}
}

//stoa:kernel Defer
func deferKernel(x, y []float32, k []int32) {
	for i := range x {
		defer nothing(i)
	}
}

//stoa:kernel Go
func goKernel(x, y []float32, k []int32) {
	for i := range x {
		go nothing(i)
	}
}

//stoa:kernel Select
func selectKernel(x, y []float32, k []int32) {
	for i := range x {
		_ = i
		select {}
	}
}

//stoa:kernel Send
func sendKernel(x, y []float32, k []int32) {
	for i := range x {
		results <- x[i]
	}
}

//stoa:kernel Receive
func receiveKernel(x, y []float32, k []int32) {
	for i := range x {
		x[i] = <-results
	}
}

//stoa:kernel Break
func breakKernel(x, y []float32, k []int32) {
	for i := range x {
		if x[i] < 0 {
			break
		}
	}
}

//stoa:kernel Return
func returnKernel(x, y []float32, k []int32) {
	for i := range x {
		if x[i] < 0 {
			return
		}
	}
}

//stoa:kernel While
func whileKernel(x, y []float32, k []int32) {
	for i := range x {
		for x[i] > 1 {
			x[i] /= 2
		}
	}
}

//stoa:kernel FloatCounter
func floatCounterKernel(x, y []float32, k []int32) {
	for i := range x {
		for t := float32(0); t < 1; t += 0.1 {
			x[i] += t
		}
	}
}

//stoa:kernel Doubling
func doublingKernel(x, y []float32, k []int32) {
	for i := range x {
		for j := 1; j < 9; j *= 2 {
			x[i]++
		}
	}
}

//stoa:kernel NotEqual
func notEqualKernel(x, y []float32, k []int32) {
	for i := range x {
		for j := 0; j != 9; j++ {
			x[i]++
		}
	}
}

//stoa:kernel ChangedCounter
func changedCounterKernel(x, y []float32, k []int32) {
	for i := range x {
		for j := 0; j < 9; j++ {
			j++
			x[i]++
		}
	}
}

//stoa:kernel ChangedBound
func changedBoundKernel(x, y []float32, k []int32) {
	for i := range x {
		for j := int32(0); j < k[i]; j++ {
			k[i]--
		}
	}
}

//stoa:kernel OwnBound
func ownBoundKernel(x, y []float32, k []int32) {
	for i := range x {
		for j := 0; j < 9-j; j++ {
			x[i]++
		}
	}
}

//stoa:kernel OuterCounter
func outerCounterKernel(x, y []float32, k []int32) {
	for i := range x {
		var j int
		for j = range y {
			x[i] += y[j]
		}
	}
}

//stoa:kernel RangeString
func rangeStringKernel(x, y []float32, k []int32) {
	for i := range x {
		for range "abc" {
			x[i]++
		}
	}
}

//stoa:kernel TwoLoops
func twoLoopsKernel(x, y []float32, k []int32) {
	for i := range x {
		x[i] = 0
	}
	for i := range y {
		y[i] = 0
	}
}

//stoa:kernel DeepLoops
func deepLoopsKernel(x, y []float32, k []int32) {
	for i := range x {
		for range 2 {
			for range 2 {
				for range 2 {
					for range 2 {
						for range 2 {
							for range 2 {
								for range 2 {
									for range 2 {
										for range 2 {
											x[i]++
										}
									}
								}
							}
						}
					}
				}
			}
		}

	}
}

//stoa:kernel Stride
func stride(x []float32) {
	for i := 0; i < len(x); i += 2 {
		x[i] = 0
	}
}

//stoa:kernel NarrowRow
func narrowRow(x []float32, n int32) {
	for i := range n {
		x[i] = 0
	}
}

//stoa:kernel NoLoop
func noLoop(x float32) float32 { return x * 2 }

var results chan float32

func nothing(int) {}

//stoa:kernel Away
func away(x []float32) {
	for i := 0; len(x) < i; i++ {
		x[i] = 0
	}
}
