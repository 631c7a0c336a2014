// This module is a user's. It calls its kernels before they are generated, and
// takes names that the generator would like.
package main

import "fmt"

//go:generate go run github.com/stoa-ecs/stoa/kernels/kernelgen

var math, kernelrt, testing, rand, stoaLevel, stoaIntegrateSIMD = 1, 2, 3, 4, 5, 6

func min(a, b string) string { return a + b }

func main() {
	x := make([]float32, 9)
	Integrate(x, []float32{1, 2, 3, 4, 5, 6, 7, 8, 9}, 2)
	fmt.Println(x, math+kernelrt+testing+rand+stoaLevel+stoaIntegrateSIMD, min("o", "k"))
}
