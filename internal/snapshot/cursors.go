package snapshot

import (
	"slices"

	"github.com/stoa-ecs/stoa/columns"
	"github.com/stoa-ecs/stoa/internal/budget"
	"github.com/stoa-ecs/stoa/internal/cursors"
	"github.com/stoa-ecs/stoa/internal/table"
)

// This file writes and reads the change cursors of the fixed systems.

func (e *Encoder) cursorList() {
	m := &e.cursors
	e.count(len(m.Uses))
	for _, use := range m.Uses {
		e.text(use.System)
		e.text(use.Terms)
		if e.file != nil { // a rank counts other queries too, which the hash must not depend on
			e.u32(use.Rank.Before)
			e.u32(use.Rank.Total)
		}
		e.count(use.First)
		e.count(use.Hi - use.Lo)
		for topic := use.Lo; topic < use.Hi; topic++ {
			e.topic(m.Topics[topic], m.RowsOf(topic))
		}
	}
}

func (e *Encoder) topic(topic table.Topic, all []cursors.Rows) {
	e.text(topic.Name)
	e.u32(uint32(flag(topic.Added)))
	e.count(len(all))
	for _, rows := range all {
		e.count(rows.Table)
		e.bytes(columns.Bytes(e.cursors.Words[rows.Lo:rows.Hi]))
	}
}

// useBytes is what a use or a topic is charged beside its text, so that the limit ends a long list of empty ones.
const useBytes = 16

// cursorList reads the cursors of an image whose entities have so many slots.
func (d *decoder) cursorList(slots int64) {
	m := &d.image.cursors
	for n := d.u32(); n > 0 && d.err == nil; n-- {
		use := cursors.Use{Key: cursors.Key{System: d.string(), Terms: d.string()}, Lo: len(m.Topics)}
		use.Rank = cursors.Rank{Before: d.u32(), Total: d.u32()}
		first := d.u32()
		d.chargeCursors(useBytes + int64(len(use.System)+len(use.Terms)))
		for topics := d.u32(); topics > 0 && d.err == nil; topics-- {
			d.topic(use.Lo, slots)
		}
		use.First, use.Hi = int(first), len(m.Topics)
		if !follows(m.Uses, use) {
			d.fail(corrupt("a cursor of system %q is out of order, or cannot be the one that it says it shares", use.System))
		}
		m.Uses = append(m.Uses, use)
	}
}

// follows reports whether a use may come after the others.
func follows(uses []cursors.Use, use cursors.Use) bool {
	n := len(uses)
	switch {
	case n > 0 && use.Compare(uses[n-1].Key) < 0 || use.First < 0 || use.First > n:
		return false
	case use.First == n:
		return use.Hi > use.Lo
	}
	for _, twin := range slices.Backward(uses) {
		if twin.Key != use.Key {
			break
		}
		if twin.First == use.First {
			return false
		}
	}
	first := uses[use.First]
	return use.Hi == use.Lo && first.System != "" && first.First == use.First && first.Terms == use.Terms
}

// topic reads a topic of the cursor whose topics begin at lo.
func (d *decoder) topic(lo int, slots int64) {
	m := &d.image.cursors
	name, kind := d.string(), d.u32()
	topic := table.Topic{Name: name, Added: kind == 1}
	if n := len(m.Topics); kind > 1 || n > lo && table.CompareTopics(m.Topics[n-1], topic) >= 0 {
		d.fail(corrupt("a cursor's entry for %q is out of order, or of no known kind", name))
	}
	d.chargeCursors(useBytes + int64(len(name)) + slots/8)
	for n, before := d.u32(), int64(-1); n > 0 && d.err == nil; n-- {
		number := int64(d.u32())
		if number <= before || number >= int64(len(d.image.tables)) {
			d.fail(corrupt("a cursor's table number %d is out of order or out of range", number))
			return
		}
		before = number
		d.words = d.rowBits(d.words, len(d.image.tables[number].entities), "a cursor's bit for", name)
		m.Rows = append(m.Rows, cursors.Rows{Table: int(number), Lo: len(m.Words), Hi: len(m.Words) + len(d.words)})
		m.Words = append(m.Words, d.words...)
	}
	m.Topics, m.Ends = append(m.Topics, topic), append(m.Ends, len(m.Rows))
}

// chargeCursors bounds the memory of all cursors by the limit, or by a frame under the smallest of limits.
func (d *decoder) chargeCursors(bytes int64) {
	if d.cursorBytes += bytes; d.cursorBytes > max(d.w.Account.Limit, maxFrame) {
		d.fail(outOfMemory(budget.Exceeded{Need: d.cursorBytes, Limit: d.w.Account.Limit}))
	}
}
