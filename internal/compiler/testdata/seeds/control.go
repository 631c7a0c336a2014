package p

import "math/bits"

type cell struct {
	kind uint8
	near [3]int16
}

type grid struct {
	cells []cell
	rows  [][]int32
	name  string
}

var weights = [4]int32{1, 2, 4, 8}

func (g *grid) at(i int) *cell { return &g.cells[i%len(g.cells)] }

func total(all ...int32) (s int32) {
	for _, v := range all {
		s += v
	}
	return s
}

//stoa:kernel K
func k(out []int32, g *grid, j int, found *int) (n uint64) {
	scale := func(v int32) int32 { return v << j }
rows:
	for i := 0; i < len(out); i++ {
		var counts [20]int32
		c, part := g.at(i), g.rows[j][i:]
		local := [2]cell{*c, {kind: 1}}
		switch c.kind {
		case 0, uint8(j):
			counts[c.near[i%3]]++
			fallthrough
		case 2:
			local[i&1].near = c.near
		default:
			if g.name == "skip" {
				continue rows
			}
			goto done
		}
		for k := len(part) - 1; k >= 0 && local[0] != local[1]; k -= 2 {
			part = part[1:]
			counts[k] = total(scale(part[0]), weights[k&3])
		}
		if copy(counts[:2], weights[:]); counts[1] < 0 {
			*found = i
			break
		}
	done:
		out[i] = counts[j] / int32(bits.Len8(local[1].kind))
		n += uint64(len(part))
	}
	return n
}
