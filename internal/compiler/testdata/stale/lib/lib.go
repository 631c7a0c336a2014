package lib

import "example.com/Lib/deep"

type Step struct{}

func (Step) Size() float32 { return deep.Size }

func Twice[T interface{ Size() float32 }](v T) float32 { return 2 * v.Size() }
