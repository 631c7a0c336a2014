package p

//stoa:kernel Doubled
func doubledKernel(x []float32) (s, t float32) {
	for _, v := range x {
		s = add(s, s) + v
	}
	return s, t
}

//stoa:kernel Scaled
func scaledKernel(x []float32) (s, t float32) {
	for _, v := range x {
		s = add(s*2, v)
	}
	return s, t
}

//stoa:kernel Flipped
func flippedKernel(x []float32) (s, t float32) {
	for _, v := range x {
		s = sub(v, s)
	}
	return s, t
}

//stoa:kernel Mixed
func mixedKernel(x []float32) (s, t float32) {
	for _, v := range x {
		s = max(add(s, v), 0)
	}
	return s, t
}

//stoa:kernel Crossed
func crossedKernel(x []float32) (s, t float32) {
	for _, v := range x {
		s, t = add(t, v), add(s, v)
	}
	return s, t
}

//stoa:kernel Reset
func resetKernel(x []float32) (s, t float32) {
	for _, v := range x {
		s = reset(s, v)
	}
	return s, t
}

//stoa:kernel Prefix
func prefixKernel(x []float32) (s, t float32) {
	for _, v := range x {
		s, v = both(s, v)
		t += v
	}
	return s, t
}

//stoa:kernel Leaked
func leakedKernel(x []float32) (s, t float32) {
	for _, v := range x {
		s = leak(s, v, &v)
		t += v
	}
	return s, t
}

//stoa:kernel Tested
func testedKernel(x []float32) (s, t float32) {
	for _, v := range x {
		s = capped(s, v)
	}
	return s, t
}

//stoa:kernel Looped
func loopedKernel(x []float32) (s, t float32) {
	for _, v := range x {
		s = thrice(s, v)
	}
	return s, t
}

//stoa:kernel Grown
func grownKernel(x []float32) (s, t float32) {
	for _, v := range x {
		s = wide(wide(wide(wide(s)))) + v
	}
	return s, t
}

func add(a, b float32) float32              { return a + b }
func sub(a, b float32) float32              { return a - b }
func both(a, b float32) (float32, float32)  { return a + b, a }
func leak(a, b float32, p *float32) float32 { *p = a; return a + b }
func wide(a float32) float32                { a += a + a + a; a += a + a + a; a += a + a + a; return a }

func reset(a, b float32) float32 {
	if b < 0 {
		a = 0
	}
	return a + b
}

func capped(a, b float32) float32 {
	if a > 9 {
		b = 0
	}
	return a + b
}

func thrice(a, b float32) float32 {
	for range 3 {
		a += a * b
	}
	return a
}
