package p

//stoa:kernel Runaway
func runawayKernel(x, y []float32, k []int32) {
	for i := range x {
		x[i] = twice20(x[i])
	}
}

//stoa:kernel Nested
func nestedKernel(x, y []float32, k []int32) {
	for i := range x {
		x[i] = - - - - - - - - - - - - - - - - - - - - - - - - - - - - - - - - - - - - - - - - - - - - - - - - - - - - - - - - - - - - - - - - - - - - - - - - - - - - - - - - - - - - - - - - - - - - - - - - - - - - - - - - - - - - - - - - - - - - - - - - - - - - - - - - - - - - - - - - - - - - - - - - - - - - - - - - - - - - - - - - - - - - - - - - - - - - - - - - - - - - - - - - - - - - - - - - - - - - - - - - -x[i]
	}
}

func twice0(x float32) float32  { return x + 1 }
func twice1(x float32) float32  { return twice0(twice0(x)) }
func twice2(x float32) float32  { return twice1(twice1(x)) }
func twice3(x float32) float32  { return twice2(twice2(x)) }
func twice4(x float32) float32  { return twice3(twice3(x)) }
func twice5(x float32) float32  { return twice4(twice4(x)) }
func twice6(x float32) float32  { return twice5(twice5(x)) }
func twice7(x float32) float32  { return twice6(twice6(x)) }
func twice8(x float32) float32  { return twice7(twice7(x)) }
func twice9(x float32) float32  { return twice8(twice8(x)) }
func twice10(x float32) float32 { return twice9(twice9(x)) }
func twice11(x float32) float32 { return twice10(twice10(x)) }
func twice12(x float32) float32 { return twice11(twice11(x)) }
func twice13(x float32) float32 { return twice12(twice12(x)) }
func twice14(x float32) float32 { return twice13(twice13(x)) }
func twice15(x float32) float32 { return twice14(twice14(x)) }
func twice16(x float32) float32 { return twice15(twice15(x)) }
func twice17(x float32) float32 { return twice16(twice16(x)) }
func twice18(x float32) float32 { return twice17(twice17(x)) }
func twice19(x float32) float32 { return twice18(twice18(x)) }
func twice20(x float32) float32 { return twice19(twice19(x)) }

//stoa:kernel Branches
func branches(x []float32) {
	for i := range x {
		x[i] = branch1331(x[i])
	}
}

//stoa:kernel Loops
func loops(x []float32) {
	for i := range x {
		x[i] = loop121(x[i])
	}
}

func branch1(x float32) float32 {
	if x > 0 {
		x--
	}
	return x
}

func loop1(x float32) float32 {
	for x > 2 {
		x *= 0.5
	}
	return x
}

func branch11(x float32) float32 {
	return branch1(branch1(branch1(branch1(branch1(branch1(branch1(branch1(branch1(branch1(branch1(x)))))))))))
}

func branch121(x float32) float32 {
	return branch11(branch11(branch11(branch11(branch11(branch11(branch11(branch11(branch11(branch11(branch11(x)))))))))))
}

func branch1331(x float32) float32 {
	return branch121(branch121(branch121(branch121(branch121(branch121(branch121(branch121(branch121(branch121(branch121(x)))))))))))
}

func loop11(x float32) float32 {
	return loop1(loop1(loop1(loop1(loop1(loop1(loop1(loop1(loop1(loop1(loop1(x)))))))))))
}

func loop121(x float32) float32 {
	return loop11(loop11(loop11(loop11(loop11(loop11(loop11(loop11(loop11(loop11(loop11(x)))))))))))
}

//stoa:kernel Deep
func deepKernel(x, y []float32, k []int32) {
	for i := range x {
		for x[i] > 0 {
			for x[i] > 1 {
				for x[i] > 2 {
					for x[i] > 3 {
						for x[i] > 4 {
							for x[i] > 5 {
								for x[i] > 6 {
									for x[i] > 7 {
										for x[i] > 8 {
											x[i] /= 2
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
