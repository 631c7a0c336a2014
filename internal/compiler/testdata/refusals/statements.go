package p

//stoa:kernel Backward
func backwardKernel(x, y []float32, k []int32) {
	for i := range x {
	again:
		if x[i] > 1 {
			x[i] /= 2
			goto again
		}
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

//stoa:kernel TypeSwitch
func typeSwitchKernel(x []float32, all []any) {
	for i := range x {
		switch all[i].(type) {
		case int:
			x[i] = 0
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

//stoa:kernel RangeFunction
func rangeFunctionKernel(x, y []float32, k []int32) {
	for i := range x {
		for range twice {
			x[i]++
		}
	}
}

//stoa:kernel Unsigned
func unsigned(x []float32) {
	for i := uint(len(x)) - 1; i >= 0; i-- {
		x[i] = 0
	}
}

//stoa:kernel NoLoop
func noLoop(x float32) float32 { return x * 2 }

var results chan float32

func nothing(int) {}

func twice(yield func() bool) { _ = yield() && yield() }

//stoa:kernel TwoLiterals
func twoLiterals(x []float32) {
	total := func() (s float32) {
		for _, v := range x {
			s += v
		}
		return s
	}
	func() {
		for i := range x {
			x[i] = total()
		}
	}()
}
