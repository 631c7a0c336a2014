package language

// These kernels have a count that decides whether it grows.

//stoa:kernel BoundedCompaction
func boundedCompaction(out, in []int32, room uint8) (n, dropped int) {
	out = out[:min(len(out), int(room))]
	for _, v := range in {
		if v > 0 && n < len(out) {
			out[n] = v*v/7 + v/3
			n++
		} else if v > 0 {
			dropped++
		}
	}
	return n, dropped
}

//stoa:kernel Budget
func budget(served []bool, wants []int32, left int8) int8 {
	for i, v := range wants {
		if left <= 0 {
			continue
		}
		if v&1 == 0 {
			served[i] = true
			left--
		}
	}
	return left
}

//stoa:kernel Greedy
func greedy(taken, weights []int32, most uint8) (used int32) {
	for i, w := range weights {
		if w &= 7; used+w <= int32(most) {
			used += w
			taken[i] = used
		}
	}
	return used
}

// What decides is read only while there is room.
//
//stoa:kernel RoomFirst
func roomFirst(out, in []int32) (n int32) {
	for i := 1; i < len(in); i++ {
		if int(n) != len(out)/4 && in[i-1] < in[i] && flat[in[i]&3] > 1 {
			out[n] = in[i]
			n++
		}
	}
	return n
}
