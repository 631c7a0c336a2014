package main

import "example.com/m/vec"

type tally struct {
	sum, weight float32
	n           int
	most        int32
}

func (t tally) with(v float32, k int32) tally {
	if v < -9 {
		v = -9
	}
	if t.weight > 1 {
		v += t.weight
	}
	t.sum += v
	v *= 2
	t.sum -= t.weight * v
	t.n++
	t.most = max(-k, t.most)
	return t
}

func plus[T float32 | int32](a, b T) (c T)  { c = b + a; return }
func greater(a, b float32) float32          { return max(a, b) }
func gather(p *vec.Vec[float32], v float32) { *p = p.Add(vec.Vec[float32]{Y: v}) }

func drain(s float32, x []float32, i int) (float32, float32) {
	s += x[i]
	x[i] = 1
	return s, lift(x[i])
}

func lift(v float32) float32 {
	if v > 0 {
		return v + 2
	}
	return 0
}

//stoa:kernel Gathered
func gathered(x []float32, k []int32) (at vec.Vec[float32], t tally, hi, rest float32, n int32) {
	t.weight, hi = 2, -99
	for i, v := range x {
		at = at.Add(vec.Vec[float32]{X: v, Y: 1}).Add(vec.Vec[float32]{X: lift(v + 5)})
		gather(&at, v)
		t = t.with(v, k[i])
		if k[i]&1 == 0 {
			continue
		}
		for j := range k[i] & 3 {
			hi, n = greater(hi, v), plus(1, plus(n, j))
		}
		rest, x[i] = drain(rest, x, i)
	}
	return
}
