package language

// These kernels write one slice through several names.

//stoa:kernel ShiftDown
func shiftDown(x []int32) {
	if len(x) > 0 {
		to, from := x[:len(x)-1], x[1:]
		for i := range to {
			to[i] = from[i] * 3
		}
	}
}

//stoa:kernel FarBehind
func farBehind(x []int32) {
	if gap := 17; len(x) >= gap {
		ahead := x[gap:]
		for i := range ahead {
			ahead[i] = x[i] + 1
		}
	}
}

//stoa:kernel AnyGap
func anyGap(x []int16, from, to uint8) {
	addTo(x[min(int(to&31), len(x)):], x[min(int(from&31), len(x)):])
}

func addTo(to, from []int16) {
	to = to[:min(len(to), len(from))]
	for i, v := range from[:len(to)] {
		to[i] += v
	}
}

type strip struct{ cells []point }

//stoa:kernel FieldViews
func fieldViews(s *strip) {
	if s != nil && len(s.cells) > 2 {
		next, after := s.cells[1:], s.cells[2:]
		for i := range after {
			s.cells[i] = point{next[i].y, after[i].x}
		}
	}
}

//stoa:kernel Halves
func halves(x []int32) {
	lo, hi := x[:len(x)/2], x[len(x)/2:]
	for i := range lo {
		hi[i] = hi[i]*hi[i]*hi[i]/7 + lo[i/2]/3
	}
}
