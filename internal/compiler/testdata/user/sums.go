package main

import "example.com/m/vec"

//stoa:kernel SumFrom
func sumFrom(x []float32, from int) (s float32) {
	for i := from; i < len(x); i++ {
		s += x[i]
	}
	return s
}

//stoa:kernel SumOfPairs
func sumOfPairs(x, y []float32) (s float32) {
	s = 3
	for i := range x {
		for j := range y {
			s += x[i] * y[j]
		}
	}
	return s
}

//stoa:kernel SumTwice
func sumTwice(x, y []float32) (s float32) {
	for i := range x {
		s += x[i]
		s += y[i]
	}
	return s
}

//stoa:kernel SumOfVectors
func sumOfVectors(x, y []float32) (s vec.Vec[float32], count, kept float32) {
	for i := range x {
		for j := range y {
			s = s.Add(vec.Vec[float32]{X: x[i] * y[j]})
			s.Y -= y[j]
			count++
			if more := kept + 1; j < 2 { // most of these additions are dropped
				kept = more
			}
		}
	}
	return s, count, kept
}
