package language

type point struct{ x, y int32 }

func (p point) plus(q point) point { return point{p.x + q.x, p.y + q.y} }
func (p *point) flip()             { p.x, p.y = p.y, p.x }

type body struct {
	kind uint8
	point
	_     int16
	trail [3]point
	alive bool
}

type pair[T any] struct{ a, b T }

func (p pair[T]) swapped() pair[T] {
	type both struct{ first, second T }
	t := both{p.b, p.a}
	return pair[T]{t.first, t.second}
}

//stoa:kernel Structs
func structs(bodies []body, step point) {
	for i := range bodies {
		b := &bodies[i]
		old := *b
		b.flip()
		b.trail[b.kind%3] = point.plus(b.point, step)
		move := old.plus
		b.point = pair[point]{move(step), old.trail[1]}.swapped().b
		b.alive = b.trail != old.trail && b.point != (point{y: 1})
	}
}

//stoa:kernel SmallArrays
func smallArrays(out, in []int32) {
	for i, v := range in {
		grid := [2][3]int32{{1, v}, 1: {2: -v}}
		grid[v&1][uint32(v)%3] += 5
		before := grid
		for r := range grid {
			for c, e := range grid[r] {
				grid[r][2-c] = e + int32(r)
			}
		}
		p := &grid[v>>1&1]
		p[0]++
		row := p[1:]
		copy(p[:], row)
		if before == grid {
			clear(row)
		}
		out[i] = grid[0][0] + 3*grid[1][v&1] + 7*row[1] + before[1][2]
	}
}

//stoa:kernel LargeArrays
func largeArrays(out, in []int32) {
	for i, v := range in {
		var cells [5][4]point
		var counts [40]int16
		for j := range v & 15 {
			cells[j%5][j&3] = point{j, v}
			counts[uint32(v*j)%40]++
		}
		kept := counts
		clear(counts[:v&31])
		out[i] = cells[v&3][v>>2&3].x + cells[4][0].y + weigh(kept) - weigh(counts)
	}
}

func weigh(counts [40]int16) (s int32) {
	for j, n := range counts {
		s += int32(j) * int32(n)
	}
	return s
}

var (
	primes = [8]int32{2, 3, 5, 7, 11, 13, 17, 19}
	kinds  = []body{{kind: 1, point: point{3, 4}}, {kind: 9, trail: [3]point{1: {5, 6}}}}
	origin = point{-3, 8}
	ragged = [][]int32{{1, 2, 3, 4}, {5, 6, 7, 8, 9}, {4, 3, 2, 1}}
	prices = map[string]int32{"tea": 3}
	mode   = "fast"
)

//stoa:kernel Tables
func tables(out, in []int32, weights [4]int32) {
	for i, v := range in {
		squares := [20]int32{0, 1, 4, 9, 16, 19: 361}
		k := kinds[v&1]
		out[i] = primes[v&7] + k.trail[v>>1&1].y + k.plus(origin).x + weights[v>>2&3] + squares[uint32(v)%20]
	}
}

//stoa:kernel SubSlices
func subSlices(out, in []int32) {
	for i, v := range in {
		rest := primes[v&3:][1:]
		var s int32
		for len(rest) > 1 {
			s, rest = s*3+rest[0], rest[2:]
		}
		var best *int32
		for j := range v >> 2 & 7 {
			if best == nil || primes[j]^v < *best^v {
				best = &primes[j]
			}
		}
		if best != nil && best != &primes[2] {
			s += *best
		}
		out[i] = s + [2]int32(primes[v&3:])[1] + *element(primes[:], v)
	}
}

func element(s []int32, at int32) *int32 {
	if at < 0 {
		return &s[0]
	}
	return &s[int(at)%len(s)]
}

type table struct{ rows [][]int32 }

func (t *table) row(j int) []int32 { return t.rows[j] }

//stoa:kernel Invariants
func invariants(out, in []int32, which uint8) {
	t := table{ragged}
	for i, v := range in {
		j := int(which % 2)
		r := ragged[j][v&3] + t.row(j + 1)[v&1] + prices["tea"] + int32(len(mode)) + sum(primes[:]...)
		for d := range 3 {
			r += ragged[d][v>>2&3]
		}
		switch mode {
		case "slow":
			r = 0
		case "fast":
			r++
		}
		out[i] = r
	}
}

//stoa:kernel Shifted
func shifted(x []int32) {
	for i, v := range x[min(1, len(x)):] {
		x[i] = v + 1
	}
}

// A slice that the kernel cuts may be longer than the others.
//
//stoa:kernel Cut
func cut(x, y []int32) {
	tail := y[len(y)/2:]
	for i := range min(len(x), len(tail)) {
		x[i] = y[i] - tail[i]
	}
}

//stoa:kernel TwoNames
func twoNames(x []int32) {
	same := x
	pull(x, same)
}

func pull(to, from []int32) {
	for i := range len(to) - 1 {
		to[i] = from[i+1] * 3
	}
}

// The check of out[n] needs n, which needs a load that comes after that check.
//
//stoa:kernel CountThenLook
func countThenLook(out, x, k []int32, table []bool) (n int) {
	for i := range x {
		if x[i] > 0 {
			out[n]++
			n += 2
		} else if table[k[i]] {
			continue
		}
		n++
	}
	return n
}
