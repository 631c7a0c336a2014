package space

import "github.com/stoa-ecs/stoa/core/space/pairrt"

// fetch gets the keys and the points of the chosen copies, and anchors them.
func (h *halo[F]) fetch(copies int) {
	h.other.setCopies(copies)
	keys, first := [1]pairrt.Buffer{pairrt.BufferOf(h.other.keys)}, len(h.other.entities)
	h.transfer(h.other.points, len(h.own.axes), keys[:], nil)
	copy(h.other.anchors[first:], h.other.points[first:])
	h.fetched = true
}

// update brings the copies' seats up to date for a pass: their points, and the columns that the kernel reads.
func (h *halo[F]) update(columns []pairrt.Buffer) {
	s, axes := h.other, len(h.own.axes)
	if h.fetched { // the points have just come
		first := len(s.entities)
		copy(s.seated[first:], s.points[first:])
		h.fetched, axes = false, 0
	}
	if axes > 0 || len(columns) > 0 {
		h.transfer(s.seated, axes, columns, s.seats)
	}
}

// transfer fills the copies' rows of some columns, and of the points unless axes is 0. It takes one message each way between
// two peers. The columns are by seat, or if seats is nil, by row. A copy's seat is its row.
func (h *halo[F]) transfer(points []pairrt.Point[F], axes int, columns []pairrt.Buffer, seats []int32) {
	size := pairrt.SizeOf[F]()
	perRow := axes * size
	for i := range columns {
		perRow += columns[i].Size()
	}
	floats := func(rows int) int { return ceilDiv(perRow*rows, size) }
	sending, receiving := 0, 0
	for rank, rows := range h.sent {
		sending, receiving = sending+floats(len(rows)), receiving+floats(h.sources[rank].copies)
	}
	h.out.Resize(sending, size)
	h.in.Resize(receiving, size)
	out, in := 0, 0
	for rank, rows := range h.sent {
		copies := h.sources[rank].copies
		h.send[rank], h.receive[rank] = h.out.Bytes(out, sending)[:perRow*len(rows)], h.in.Bytes(in, receiving)[:perRow*copies]
		if axes > 0 {
			h.packPoints(pairrt.View[F](&h.out)[out:], rows)
		}
		h.packColumns(h.send[rank][axes*size*len(rows):], columns, rows, seats)
		out, in = out+floats(len(rows)), in+floats(copies)
	}
	h.Exchange(h.send, h.receive)
	first, received := len(h.other.entities), pairrt.View[F](&h.in)
	for rank := range h.sources {
		n := h.sources[rank].copies
		if axes > 0 {
			h.unpackPoints(points[first:][:n], h.other.anchors[first:][:n], received, &h.sources[rank].frame)
		}
		rest := h.receive[rank][axes*size*n:]
		for i := range columns {
			rest = rest[copy(columns[i].Bytes(first, first+n), rest):]
		}
		first, received = first+n, received[floats(n):]
	}
}

// packPoints writes the coordinates of some rows, axis by axis.
func (h *halo[F]) packPoints(dst []F, rows []int32) {
	n, points := len(rows), h.other.points
	x, y, z := dst[:n], dst[n:][:n], dst[(len(h.own.axes)-1)*n:][:n] // in a plane, y overwrites z
	for i, row := range rows {
		p := &points[row]
		z[i] = p.Z
		x[i], y[i] = p.X, p.Y
	}
}

// unpackPoints sets each point to the image that is nearest to its anchor.
func (h *halo[F]) unpackPoints(dst, anchors []pairrt.Point[F], src []F, frame *rulers) {
	n := len(dst)
	x, y, z := src[:n], src[n:][:n], h.other.zeros
	if len(h.own.axes) == 3 {
		z = src[2*n:][:n]
	}
	h.other.placeColumns(dst, anchors, x, y, z, frame)
}

func (h *halo[F]) packColumns(dst []byte, columns []pairrt.Buffer, rows, seats []int32) {
	if seats != nil && len(columns) > 0 {
		h.seats = enlarge(h.seats, len(rows))
		for i, row := range rows {
			h.seats[i] = seats[row]
		}
		rows = h.seats
	}
	for i := range columns {
		h.packed.Gather(&columns[i], rows)
		dst = dst[copy(dst, h.packed.Bytes(0, len(rows))):]
	}
}
