package space

import (
	"bytes"
	"encoding/binary"
	"math"
	"math/bits"

	"github.com/stoa-ecs/stoa/core/space/pairrt"
)

// A halo is the copies of the neighbours that peers hold. They are more rows of the neighbours' side, after its entities,
// and are chosen anew whenever the lists are built.
type halo[F Float] struct {
	Peers
	own, other *side[F]
	state      uint64 // a hash of the radius, the periods and all regions so far, which every peer has in common
	fetched    bool   // the copies have come since the last pass

	sent          [][]int32 // by rank, the rows that it has copies of
	sources       []source  // by rank
	send, receive [][]byte
	rows          []int32       // the memory of sent. It is one for all peers, since those that border this one change.
	out, in       pairrt.Buffer // likewise that of send and receive, which is aligned for coordinates
	headers       []header      // by rank, the messages that announce copies
	ends          []float64     // of every peer's two regions
	words         []int64
	seats         []int32
	flags         []uint8
	packed        pairrt.Buffer
}

// A source is a peer that copies come from.
type source struct {
	copies int
	frame  rulers // these place the points that it sends, which are measured from its origins
}

// headerBytes is the length of the message that announces copies: their number, and the sender's three origins.
const headerBytes = 4 * 8

// A header has room for that message, to one peer and from it.
type header struct{ out, in [headerBytes]byte }

// endsPerRank is the ends of two regions: that of the entities, and that of the neighbours.
const endsPerRank = 2 * 3 * 2

func newHalo[F Float](peers Peers, own, other *side[F]) *halo[F] {
	n := peers.Size()
	h := &halo[F]{
		Peers: peers, own: own, other: other, sent: make([][]int32, n), sources: make([]source, n),
		send: make([][]byte, n), receive: make([][]byte, n), headers: make([]header, n),
		ends: make([]float64, n*endsPerRank),
	}
	h.note(float64(own.radius), own.rulers.x.period, own.rulers.y.period, own.rulers.z.period)
	return h
}

// note adds to the state.
func (h *halo[F]) note(values ...float64) {
	for _, x := range values {
		h.state = bits.RotateLeft64(h.state^math.Float64bits(x), 29) * 0x9E3779B97F4A7C15
	}
}

// agree returns the most that the entities and the neighbours of any peer have drifted.
func (h *halo[F]) agree(own, other drift) (drift, drift) {
	all := append(h.ends[:0], own.moved, other.moved, 0)
	if own.changed || other.changed {
		all[2] = 1
	}
	h.Max(all)
	return drift{moved: all[0], changed: all[2] > 0}, drift{moved: all[1]}
}

// shareRegions tells every peer where the entities and the neighbours of each are.
func (h *halo[F]) shareRegions() {
	for i := range h.ends {
		h.ends[i] = math.Inf(-1)
	}
	own := regionOf(h.own)
	other := own
	if h.other != h.own {
		other = regionOf(h.other)
	}
	mine := h.ends[h.Rank()*endsPerRank:][:0]
	for _, r := range [2]region{own, other} {
		mine = append(mine, r.x.lo, r.x.hi, r.y.lo, r.y.hi, r.z.lo, r.z.hi)
	}
	h.Max(h.ends)
	h.note(h.ends...)
}

func (h *halo[F]) regions(rank int) (own, other region) {
	ends := h.ends[rank*endsPerRank:]
	read := func(e []float64) region {
		return region{interval{e[0], e[1]}, interval{e[2], e[3]}, interval{e[4], e[5]}}
	}
	return read(ends), read(ends[endsPerRank/2:])
}

// choose picks for each peer the neighbours that are within a distance of its region, and returns how many copies are to come here.
func (h *halo[F]) choose(distance float64) (copies int) {
	h.shareRegions()
	rulers := &h.own.rulers
	own, other := h.regions(h.Rank())
	h.rows = h.rows[:0]
	for rank := range h.sent {
		h.sent[rank], h.send[rank], h.receive[rank] = nil, nil, nil
		if rank == h.Rank() {
			continue
		}
		theirOwn, theirOther := h.regions(rank)
		if rulers.near(other, theirOwn, distance) {
			first := len(h.rows)
			h.rows = h.appendNear(h.rows, theirOwn, distance)
			h.sent[rank] = h.rows[first:]
			h.send[rank] = h.appendHeader(h.headers[rank].out[:0], len(h.sent[rank]))
		}
		if rulers.near(theirOther, own, distance) {
			h.receive[rank] = h.headers[rank].in[:]
		}
	}
	h.Exchange(h.send, h.receive)
	for rank, header := range h.receive {
		h.sources[rank] = h.readHeader(header)
		copies += h.sources[rank].copies
	}
	return copies
}

func (h *halo[F]) appendHeader(dst []byte, copies int) []byte {
	dst = binary.NativeEndian.AppendUint64(dst, uint64(copies))
	for _, r := range h.own.frame.all() {
		dst = binary.NativeEndian.AppendUint64(dst, math.Float64bits(r.origin))
	}
	return dst
}

func (h *halo[F]) readHeader(header []byte) source {
	if len(header) == 0 {
		return source{}
	}
	frame := h.own.frame.all()
	for axis, r := range frame {
		theirs := math.Float64frombits(binary.NativeEndian.Uint64(header[8+8*axis:]))
		frame[axis] = r.from(r.origin - theirs)
	}
	return source{int(binary.NativeEndian.Uint64(header)), rulers{frame[0], frame[1], frame[2]}}
}

func (h *halo[F]) appendNear(rows []int32, to region, distance float64) []int32 {
	points, r := h.other.local(), h.own.frame
	h.flags = enlarge(h.flags, len(points))
	h.own.nearRegion(h.flags, points, r, to.moved(-r.x.origin, -r.y.origin, -r.z.origin), distance)
	for row := 0; row < len(h.flags); row++ {
		if h.flags[row] == 0 { // most are, in long runs
			skipped := bytes.IndexByte(h.flags[row:], 1)
			if skipped < 0 {
				break
			}
			row += skipped
		}
		rows = append(rows, int32(row))
	}
	return rows
}

// total makes each sum that of all peers.
func (h *halo[F]) total(sums []pairrt.Sum) {
	if len(sums) == 0 {
		return
	}
	h.words = h.words[:0]
	for i := range sums {
		h.words = append(append(h.words, sums[i].Float.Words()...), sums[i].Integer)
	}
	h.Sum(h.words)
	words := h.words
	for i := range sums {
		words = words[copy(sums[i].Float.Words(), words):]
		sums[i].Integer, words = words[0], words[1:]
	}
}
