package p

import (
	"math"
	"math/bits"
)

type (
	real  float32
	list  []real
	alias = list
	box   struct {
		pair[real]
		_  int32
		ok bool
	}
	pair[T ~float32 | ~float64] struct{ x, y T }
)

const three, big = 3, 1 << 40

func (p *pair[T]) swap() (T, bool) {
	p.x, p.y = p.y, (*p).x
	return p.x * 2, p.x == p.y
}

func (r real) twice() real { return r + r }

func (l list) at(i int) real { return l[i] }

func double[T interface{ twice() T }](x T) T { return x.twice() }

func turn(x uint32, n uint) uint32 { return x<<n | x>>(32-n) }

func both(x real, ok bool) (y real) {
	if y = -x; !ok {
		return
	}
	return min(x, 1.5, y)
}

//stoa:kernel K
func k(a list, t alias, u []uint32, b box, n int) (sum real, c int, p pair[float64]) {
	if n > big {
		return 0, -1, pair[float64]{y: 1}
	}
	var first, _ = t[0], 0
	for i, v := range a {
		local, q := b, &a[i]
		var r *real = (*real)(q)
		*r = both(local.swap()) + double(v) + t.at(i+three) - first
		if (local == box{ok: true}) || u[i]>>three != 0 && local.pair != (pair[real]{1, 2}) {
			continue
		} else if x := (&box{}).y; x < real(math.Inf(-1)) {
			u[i] ^= turn(u[i], 7) &^ bits.RotateLeft32(math.Float32bits(float32(x)), three)
		}
		for j := n; j >= int(u[i]); j -= 2 {
			for range three {
				if c++; t[j] > 0 {
					break
				}
			}
		}
		type mine struct{ x, y real }
		m := mine(local.pair)
		sum = sum + m.x - real(math.Copysign(1, float64(m.y)))
		p.x = max(p.x, float64(i<<2), math.Floor(float64(len(t))))
		_ = list(t)[int(v)]
	}
	return sum / 2, c, p
}
