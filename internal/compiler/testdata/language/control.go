// Package language has a kernel for each construct that the front end lowers. Outside
// panics.go, none panics or runs for long on any input, so that vector code runs its rows.
package language

//stoa:kernel Switch
func switchKernel(out, in []int32) {
	for i, v := range in {
		r := int32(1)
		switch k := v & 7; k {
		case 0, 1:
			r += 10
			fallthrough
		default:
			r *= 3
			if v&8 != 0 {
				break
			}
			fallthrough
		case 2:
			r -= v
		case 3:
			continue
		case v >> 4 & 7:
			r = -r
		}
		switch {
		case v < 0:
			r++
		case v&1 == 0:
			r--
		}
		out[i] = r
	}
}

//stoa:kernel Labels
func labels(out, in []int32) {
rows:
	for i := range in {
		var sum int32
	outer:
		for a := range in[i] & 7 {
			for b := a; b < 6; b++ {
				switch (in[i]>>3 + a*b) & 15 {
				case 0:
					continue rows
				case 1:
					continue outer
				case 2:
					break outer
				case 3:
					goto done
				}
				sum += b
			}
			sum *= 2
		}
		sum += 100
	done:
		if sum&1 == 0 {
			goto end
		}
		sum = -sum
	end:
		out[i] = sum
	}
}

//stoa:kernel Counters
func counters(out, in []int32) {
	for i, v := range in {
		var sum int32
		for j := uint8(v) & 15; j <= 20; j += 3 {
			sum += int32(j)
		}
		for j := v & 15; j >= -2; j -= 2 {
			sum = sum*3 + j
		}
		for j := uint64(v & 7); j > 0; j-- {
			sum ^= int32(j)
		}
		for j := int8(120); j > 0; j += 3 {
			sum++
		}
		for j := 0; j != int(v&3); j++ {
			sum <<= 1
		}
		n := v & 15
		for j := int32(0); j < n; j++ {
			n--
			sum += j
		}
		var k int
		for k = 0; sum&3 != 0 && k < 9; k++ {
			if sum += v; sum&4 != 0 {
				break
			}
		}
		for j := int32(1); j < v&63; j *= 2 {
			sum += j
		}
		for lo, hi := 0, int(v&7); lo < hi; lo, hi = lo+1, hi-1 {
			sum += int32(hi - lo)
		}
		for n = range v & 3 {
		}
		out[i] = sum + int32(k) + n
	}
}

//stoa:kernel Closures
func closures(out, in []int32, bias int32) (count int) {
	shifted := func(v int32) int32 {
		count++
		return v + bias
	}
	for i := range in {
		total := in[i]
		add := func(v int32) { total += v }
		times(2, func() { times(3, func() { add(shifted(in[i])) }) })
		out[i] = twice(negate, total) + adder(total)(5)
	}
	return count
}

func times(n int, f func()) {
	for range n {
		f()
	}
}

func twice[T any](f func(T) T, v T) T { return f(f(v)) }
func negate(v int32) int32            { return 1 - v*3 }
func adder(a int32) func(int32) int32 { return func(b int32) int32 { return a ^ b } }

//stoa:kernel Passed
func passed(out, in []int32) { mapInto(out, in, negate) }

func mapInto[S ~[]E, E any](out, in S, f func(E) E) {
	for i := range in {
		out[i] = f(in[i])
	}
}

//stoa:kernel Order
func order(out, in []int32) {
	for i, v := range in {
		a := v + bump(&v)
		b := min(v, 5) + bump(&v) + v
		v += bump(&v)
		if v > 0 && bump(&v) > 0 || bump(&a) < v {
			b++
		}
		a, b = b, a+v
		out[i] = a*3 + b
	}
}

func bump(p *int32) int32 {
	*p += 7
	return *p & 3
}

//stoa:kernel Results
func results(out, in []int32) {
	for i, v := range in {
		q, r := split(v)
		out[i] = sum(q, r, 3) + sum() + sum(split(q))
	}
}

func split(v int32) (q, r int32) {
	if q, r = v/7, v%7; r < 0 {
		return r, q
	}
	return
}

func sum(all ...int32) (s int32) {
	for _, v := range all {
		s = s*2 + v
	}
	return s
}
