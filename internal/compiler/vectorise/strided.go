package vectorise

import (
	"slices"

	"github.com/stoa-ecs/stoa/internal/compiler/flow"
	"github.com/stoa-ecs/stoa/internal/compiler/ir"
	"github.com/stoa-ecs/stoa/internal/compiler/ssa"
)

// This file reads and writes elements that are a few apart, such as the fields of a slice
// of structs, as whole vectors that are then shuffled.

// maxStride is the widest stride, in elements, at which that can pay.
const maxStride = 8

// A track is the accesses to one buffer that keep a fixed distance from each other.
type track struct {
	buffer *ir.Buffer
	base   *flow.Node // their index, but for a constant
	unit   int64
	size   int
}

// trackOf returns the track of a load or a store, and its place there in elements.
func trackOf(n *flow.Node) (t track, place int) {
	base, offset := n.Args[1], n.Place.Offset
	if base.Op == ir.Add && base.Args[1].Op == ir.Const {
		base, offset = base.Args[0], offset+base.Args[1].Int*n.Place.Unit
	}
	size := n.Place.Type.Size()
	return track{n.Place.Buffer, base, n.Place.Unit, size}, int(offset / int64(size))
}

// strideOf returns the stride of an access in elements, if it is one for this file, and otherwise 0.
func (v *vectoriser) strideOf(n *flow.Node) int {
	p := n.Place
	if v.single || v.active != nil || p.Buffer.Origin == nil || p.Type.Size() < 4 || !v.values[n.Args[0]].isTrue() {
		return 0
	}
	if stride := elementStride(p, v.values[n.Args[1]]); stride != 1 && max(stride, -stride) <= maxStride {
		return int(stride)
	}
	return 0
}

// loadsOn returns the places on a track that every row reads, and that are sure to be in range.
func (v *vectoriser) loadsOn(own track) (places []int) {
	for _, n := range v.graph.Rows.Body {
		if n.Op != flow.Load || !n.InRange {
			continue
		}
		if t, place := trackOf(n); t == own {
			places = append(places, place)
		}
	}
	return places
}

// window returns the first and the last place that are read together with a load.
func (v *vectoriser) window(n *flow.Node, stride int) (first, last, loads int) {
	own, place := trackOf(n)
	places := []int{place}
	if n.InRange {
		places = append(slices.DeleteFunc(v.loadsOn(own), func(other int) bool { return other == place }), place)
	}
	// Each window starts at the lowest place that the ones before it have left.
	slices.Sort(places)
	for {
		loads, _ = slices.BinarySearch(places, places[0]+max(stride, -stride))
		if place <= places[loads-1] {
			return places[0], places[loads-1], loads
		}
		places = places[loads:]
	}
}

// A chunk is a vector's worth of memory on a track.
type chunk struct {
	track
	start int
}

// loadStrided loads whole vectors, and picks each lane's element from them. It reads nothing
// before the first element of the window or after its last. It returns nil if a gather is cheaper.
func (v *vectoriser) loadStrided(n *flow.Node) *value {
	stride := v.strideOf(n)
	if stride == 0 {
		return nil
	}
	own, place := trackOf(n)
	first, last, loads := v.window(n, stride)
	each := 4 * v.lanes / own.size
	if max(stride, -stride) > each/2*loads+1 {
		return nil
	}
	var parts, woven []*ssa.Value
	for row := 0; row < v.lanes; row += each {
		lowest := min(row*stride, (row+each-1)*stride) + first
		length := (each-1)*max(stride, -stride) + last - first + 1
		var starts []int
		var sources []*ssa.Value
		for start := 0; start < length; start += each {
			starts = append(starts, min(start, length-each))
			c := chunk{own, lowest + starts[len(starts)-1]}
			if v.chunks[c] == nil || v.depth > 0 || len(v.sure) > 0 {
				at := v.address(n.Place, v.values[n.Args[1]].scalar)
				at.Offset += int64((c.start - place) * own.size)
				sources = append(sources, v.Access(ssa.Load, n.Type, at))
			} else {
				sources = append(sources, v.chunks[c])
			}
			if v.depth == 0 && len(v.sure) == 0 {
				v.chunks[c] = sources[len(sources)-1]
			}
		}
		woven = append(woven, sources...)
		parts = append(parts, v.pick(sources, own.size/4, 1, func(lane int) int {
			element := (row+lane)*stride + place - lowest
			return element/each*each + element - starts[element/each]
		})...)
	}
	if last-first+1 == stride && n.Scope == v.graph.Rows {
		v.strands[n] = strand{woven, place - first}
	}
	v.Strided = true
	return vector(n.Type, parts...)
}

// storeStrided makes the stores at the start of a list that fill one window, and returns
// how many those are. It makes none if they are cheaper lane by lane.
func (v *vectoriser) storeStrided(nodes []*flow.Node) int {
	stride := v.strideOf(nodes[0])
	if stride < 2 {
		return 0
	}
	own, _ := trackOf(nodes[0])
	var places []int
	for _, n := range nodes {
		if n.Op != flow.Store || v.strideOf(n) != stride {
			break
		}
		t, place := trackOf(n)
		if all := append(slices.Clip(places), place); t != own || slices.Contains(places, place) || slices.Max(all)-slices.Min(all) >= stride {
			break
		}
		places = append(places, place)
	}
	gaps := len(places) < stride
	if gaps && (!v.target.Masks || stride > 2*len(places)+1) {
		return 0
	}
	first, each := slices.Min(places), 4*v.lanes/own.size
	// A load that takes in part of the group before's store would have to wait for it.
	for _, place := range v.loadsOn(own) {
		if slices.Max(places)-place < stride {
			first = min(first, place)
		}
	}
	at := v.address(nodes[0].Place, v.values[nodes[0].Args[1]].scalar)
	at.Offset += int64((first - places[0]) * own.size)
	source := func(place int) int { return slices.Index(places, first+place) }
	t, values := nodes[0].Place.Type, argsOf(nodes[:len(places)], 2)
	if gaps {
		for i, x := range v.interleave(values, stride, source) {
			if x != nil {
				v.Access(ssa.MaskedStore, t, at, x, v.someLanes(t, func(lane int) bool { return source((i*each+lane)%stride) >= 0 }))
			}
			at.Offset += 4 * int64(v.lanes)
		}
	} else {
		fields := make([]*flow.Node, stride)
		for place := range fields {
			fields[place] = values[source(place)]
		}
		for _, x := range v.weave(fields) {
			v.Access(ssa.Store, t, at, x)
			at.Offset += 4 * int64(v.lanes)
		}
	}
	v.Strided, v.committed = true, true
	clear(v.chunks)
	return len(places)
}
