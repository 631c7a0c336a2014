// Package ring is a bounded log that any number of readers follow, each with its own cursor. A cursor is the
// number of records that its reader has seen, so the first record has the sequence number 1.
package ring

// Record is one entry. It holds no pointer, so writing it needs no barrier.
type Record struct {
	Handle    uint64
	Component uint32
	Kind      uint32
}

// Ring keeps the newest records. The zero Ring has no room, and must not be written.
type Ring struct {
	records []Record
	at      int    // where the next record goes
	laps    uint64 // the cursor, less at
	floor   uint64 // no cursor before this can be served
}

// New returns an empty ring with room for so many records.
func New(capacity int) Ring { return Ring{records: make([]Record, capacity)} }

// Capacity returns the number of records that the ring keeps.
func (r *Ring) Capacity() int { return len(r.records) }

// Push adds a record, over the oldest if the ring is full.
func (r *Ring) Push(record Record) {
	if r.at == len(r.records) {
		r.at, r.laps = 0, r.laps+uint64(r.at)
	}
	r.records[r.at] = record
	r.at++
}

// PushEach adds a record of one kind for each of the components.
func (r *Ring) PushEach(handle uint64, components []uint32, kind uint32) {
	room := r.records[r.at:]
	if len(room) < len(components) {
		for _, c := range components {
			r.Push(Record{handle, c, kind})
		}
		return
	}
	r.at += len(components)
	for i, c := range components {
		room[i] = Record{handle, c, kind}
	}
}

// Lose counts n records without keeping them, so that every reader overflows.
func (r *Ring) Lose(n uint64) {
	r.laps += n
	r.floor = r.Cursor()
}

// Cursor returns the cursor of a reader that has seen every record.
func (r *Ring) Cursor() uint64 { return r.laps + uint64(r.at) }

// Oldest returns the lowest cursor that After serves.
func (r *Ring) Oldest() uint64 {
	return max(r.floor, r.Cursor()-min(r.Cursor(), uint64(len(r.records))))
}

// After returns the records after a cursor from Oldest to Cursor, in two parts, as views.
func (r *Ring) After(cursor uint64) (older, newer []Record) {
	n := int(r.Cursor() - cursor)
	if n <= r.at {
		return nil, r.records[r.at-n : r.at]
	}
	return r.records[len(r.records)-(n-r.at):], r.records[:r.at]
}
