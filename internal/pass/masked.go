package pass

import (
	"bytes"

	"github.com/stoa-ecs/stoa/columns"
	"github.com/stoa-ecs/stoa/internal/budget"
	"github.com/stoa-ecs/stoa/internal/fault"
	"github.com/stoa-ecs/stoa/internal/schema"
	"github.com/stoa-ecs/stoa/internal/table"
)

// MaskedEpoch is the least Origin.Epoch of a span with a mask. No store gets that far, so whatever does not know of
// masks finds that it has no right to such a span, and ordinary spans pay nothing for that.
const MaskedEpoch = 1 << 63

// A mask is the rows of one table that a pass of a masked query takes.
type mask struct {
	Match  // what its spans point to, with no grants
	whole  *Match
	rows   table.Mask
	serial uint64 // the epoch of its spans, which advances when the mask is done with
}

// fill makes m the mask of a table, and returns how many rows it covers: all of the table's, or none.
func (m *mask) fill(whole *Match, start table.Stamp) int {
	q := whole.query
	m.serial = (m.serial + 1) | MaskedEpoch
	m.Store, m.state, m.Table, m.mask, m.whole = whole.Store, whole.state, whole.Table, m, whole
	m.rows = q.filter.AppendMask(m.rows[:0], whole.Table, q.cursor, start)
	return min(len(m.rows)<<6, whole.Table.Len)
}

// release ends the mask's spans, and forgets the query.
func (m *mask) release() {
	m.serial++
	m.Table, m.whole = nil, nil
}

func (m *mask) span(lo, hi int, offset uint32) Span {
	return Span{&m.Match, m.rows.Trim(lo, hi), Origin{Epoch: m.serial, Offset: offset}}
}

// visitMasked is visit for spans with masks. A table is one span, but for whole blocks of rows that have no match.
func (q *Query) visitMasked(k *walk, yield func(Span) bool) bool {
	masks := q.state.spareMasks.Take()
	m := lend(&masks)
	defer func() {
		m.release()
		q.state.spareMasks.Give(masks)
	}()
	for i, whole := range q.matches {
		end := m.fill(whole, k.start)
		for lo := m.rows.Next(true, 0, end); lo < end; {
			lo -= lo % DefaultGrain
			hi, next := lo, lo
			for next < end && next-hi < DefaultGrain {
				hi = min(hi+DefaultGrain, end)
				next = m.rows.Next(true, hi, end)
			}
			k.unguard()
			more := yield(m.span(lo, hi, k.offset))
			if k.guard(); !more {
				return false
			}
			if next < end || i+1 < len(q.matches) { // or else nothing needs the count
				k.offset += uint32(m.rows.Count(lo, hi))
			}
			lo = next
		}
	}
	return true
}

// cutMasked makes one span of each block that has a match. The blocks are those that the query has without the term.
func (p *State) cutMasked(q *Query) (err error) {
	for _, whole := range q.matches {
		m := lend(&p.masks)
		end := m.fill(whole, p.start)
		for lo := m.rows.Next(true, 0, end); lo < end; {
			if p.Spans, err = budget.Room(&p.store.Account, p.Spans, 1); err != nil {
				return err
			}
			lo -= lo % q.grain
			hi := lo + min(q.grain, end-lo)
			s, matches := m.span(lo, hi, uint32(p.rows)), m.rows.Count(lo, hi)
			s.Origin.Block = uint32(len(p.Spans) + 1)
			p.Starts, p.Spans = append(p.Starts, len(p.Spans)), append(p.Spans, s)
			p.rows, p.leftOut = p.rows+matches, p.leftOut+hi-lo-matches
			lo = m.rows.Next(true, hi, end)
		}
	}
	return nil
}

func (p *State) releaseMasks() {
	if len(p.masks) == 0 {
		return
	}
	for _, m := range p.masks {
		m.release()
	}
	p.masks, p.leftOut = p.masks[:0], 0
}

// Masked reports whether the span has a mask.
func (s Span) Masked() bool { return s.Origin.Epoch >= MaskedEpoch }

// Whole returns the span without its mask, and the mask, which is by the table's rows. That is nil if there is none.
func (s Span) Whole(op string) (Span, table.Mask) {
	if !s.Masked() {
		s.InUse(op)
		return s, nil
	}
	m := s.Match.mask
	if m.serial != s.Origin.Epoch {
		panic(fault.New(fault.ErrStale, op, "the span has a mask, and its pass has moved on").Advise("keep the spans from its Runs instead").Err())
	}
	s.Match, s.Origin.Epoch = m.whole, m.Store.Epoch()
	return s, m.rows
}

// HasMask returns the error for a call that would take the rows which a mask leaves out for matches.
func HasMask(op string) *fault.Report {
	return fault.New(fault.ErrInvalid, op, "the span has a mask, so some of its rows may not match").
		Advise("walk its runs with `for run := range s.Runs()`, give it to a row kernel, or drop the core.Masked term")
}

// Runs yields the spans that the query has for these rows without its Masked term.
func (s Span) Runs(yield func(Span) bool) {
	whole, rows := s.Whole("Runs")
	if rows == nil {
		if s.Len() > 0 {
			yield(s)
		}
		return
	}
	filter, run := &whole.Match.query.filter, whole
	for lo := rows.Next(true, s.Lo(), s.Hi()); lo < s.Hi(); {
		hi := rows.Next(false, lo, s.Hi())
		for lo < hi {
			end := filter.RunEnd(whole.Match.Table, lo, hi)
			run.Rows = table.Run{Lo: uint32(lo), Hi: uint32(end)}
			if !yield(run) {
				return
			}
			run.Origin.Offset += uint32(end - lo)
			lo = end
		}
		lo = rows.Next(true, hi, s.Hi())
	}
}

// allHave is Has for a span with a mask.
func (s Span) allHave(c *schema.Component) (has bool) {
	whole, _ := s.Whole("Has")
	if !c.Sparse {
		return whole.Has(c)
	}
	for run := range s.Runs {
		if has = run.Has(c); !has {
			break
		}
	}
	return has
}

// DespawnWhere records a despawn for each row whose flag is set, unless the mask leaves it out.
func (s Span) DespawnWhere(dead []bool) {
	whole, rows := s.Whole("DespawnWhere")
	buffer, entities, from := whole.Commands(), whole.Entities(), 0
	for flags, i := columns.Bytes(dead), 0; rows != nil; i++ {
		gap := bytes.IndexByte(flags[i:], 1)
		if gap < 0 {
			break
		}
		if i += gap; !rows.Has(s.Lo() + i) {
			buffer.DespawnWhere(entities[from:i], dead[from:i])
			from = i + 1
		}
	}
	buffer.DespawnWhere(entities[from:], dead[from:])
}

// Tracked reports whether the changes of a component are being marked in the span's rows.
func (s Span) Tracked(id uint32) bool {
	if s.Masked() {
		s, _ = s.Whole("Tracked")
	}
	return s.InUse("Tracked") && s.Match.Store.Tracking() && s.Match.Table.Tracks(id)
}

// MustBeWritable panics if the world allows no write through the span.
func (s Span) MustBeWritable(op string) {
	if err := s.writable(op); err != nil {
		panic(err)
	}
}

// MarkSome marks a component in the rows of a mask, which starts with the span's first.
func (s Span) MarkSome(c *schema.Component, rows table.Mask) {
	const op = "MarkChanged"
	if !s.InUse(op) {
		return
	}
	if len(rows) < (s.Len()+63)/64 {
		panic(fault.New(fault.ErrInvalid, op, "%d words have too few bits for %d rows", len(rows), s.Len()).Err())
	}
	s.MustGrant(op, c, true)
	s.MustBeWritable(op)
	if s.Match.Store.Tracking() {
		s.cursor().MarkSome(s.Match.Table, c, s.Lo(), s.Hi(), rows)
	}
}
