package snapshot

import (
	"cmp"
	"slices"

	"github.com/stoa-ecs/stoa/internal/fault"
	"github.com/stoa-ecs/stoa/internal/schema"
	"github.com/stoa-ecs/stoa/internal/slots"
)

// Rows is some rows outside any world, in a fixed order. Each has one of several sets of components, and each field
// has the values of just those rows that have its component. The zero value is empty, and reuses its memory.
type Rows struct {
	Len      int
	Entities []uint64 // the handles by which the rows name each other: one for each row, or none
	Whole    bool     // the rows have all that their originals had, so nothing is added that they require
	Members  []Member
	Sets     [][]uint32 // indices of Members, in the order of their names
	Runs     []Run
	Loans    [][]byte // all that its Values refer to and have not copied

	Key     []*schema.Component // memory for the argument of Set
	numbers map[*schema.Component]uint32
	sets    map[uint64]uint32 // by a hash of the members, or the next free number after that
	listed  []listedField     // memory for Decode
}

// Run is consecutive rows with one set.
type Run struct{ Set, Rows uint32 }

// Member is a component that some of the rows have.
type Member struct {
	*schema.Component
	Count  int
	Values []Values // by field
}

// Values is the values of one field. If there are none, the rows get the default.
type Values struct {
	Count     int
	Data      []byte   // a column, after what is lent; or the bytes of all strings or slices
	Ends      []int    // of each string or slice in Data
	Positions []uint32 // of each link in its target's list, if those are known
	lent      []loan
}

// loan is a part of a column in the caller's memory, and the offset of its end in the column.
type loan struct {
	data []byte
	end  int
}

// leastLoan is the fewest bytes that are lent and not copied.
const leastLoan = 4096

// Reset empties r, and lets go of what was lent.
func (r *Rows) Reset() {
	for i := range r.Members {
		for j := range r.Members[i].Values {
			v := &r.Members[i].Values[j]
			clear(v.lent)
			*v = Values{0, v.Data[:0], v.Ends[:0], v.Positions[:0], v.lent[:0]}
		}
	}
	clear(r.Loans)
	r.Len, r.Whole, r.Loans = 0, false, r.Loans[:0]
	r.Entities, r.Members, r.Sets, r.Runs = r.Entities[:0], r.Members[:0], r.Sets[:0], r.Runs[:0]
	clear(r.numbers)
	clear(r.sets)
}

// Number returns the index of a component in Members, and adds it if it is new.
func (r *Rows) Number(c *schema.Component) uint32 {
	number, found := r.numbers[c]
	if !found {
		if r.numbers == nil {
			r.numbers = map[*schema.Component]uint32{}
		}
		number = uint32(len(r.Members))
		m := extend(&r.Members)
		*m, r.numbers[c] = Member{c, 0, sized(m.Values, len(c.Fields))}, number
	}
	return number
}

// Set returns the index in Sets of distinct components, which are sorted by name, and adds the set if it is new.
func (r *Rows) Set(components []*schema.Component) uint32 {
	var hash uint64
	for _, c := range components {
		hash = (hash + uint64(c.ID)) * 0x9e3779b97f4a7c15
	}
	is := func(number uint32, c *schema.Component) bool { return r.Members[number].Component == c }
	for ; ; hash++ {
		index, found := r.sets[hash]
		if !found {
			break
		}
		if slices.EqualFunc(r.Sets[index], components, is) {
			return index
		}
	}
	if r.sets == nil {
		r.sets = map[uint64]uint32{}
	}
	r.sets[hash] = uint32(len(r.Sets))
	set := extend(&r.Sets)
	*set = (*set)[:0]
	for _, c := range components {
		*set = append(*set, r.Number(c))
	}
	return r.sets[hash]
}

// Fits reports whether there can be n more rows.
func (r *Rows) Fits(n int64) bool { return n >= 0 && n <= int64(slots.Max-r.Len) }

// Add appends rows with a set. They must fit, and be at least one.
func (r *Rows) Add(set uint32, n int) {
	if last := len(r.Runs) - 1; last >= 0 && r.Runs[last].Set == set {
		r.Runs[last].Rows += uint32(n)
	} else {
		r.Runs = append(r.Runs, Run{set, uint32(n)})
	}
	r.Len += n
	for _, number := range r.Sets[set] {
		r.Members[number].Count += n
	}
}

// Append copies values of a field: any number with a fixed size, or one string or slice.
func (v *Values) Append(f *schema.Field, data []byte) {
	v.Data = append(v.Data, data...)
	if !f.Kind.Viewable() {
		v.Count, v.Ends = v.Count+1, append(v.Ends, len(v.Data))
	} else if f.Size > 0 {
		v.Count += len(data) / int(f.Size)
	}
}

// from returns at least one whole value of a column, from an offset on.
func (v *Values) from(offset int) []byte {
	if len(v.lent) == 0 {
		return v.Data[offset:]
	}
	i, _ := slices.BinarySearchFunc(v.lent, offset+1, func(l loan, end int) int { return cmp.Compare(l.end, end) })
	if i == len(v.lent) {
		return v.Data[offset-v.lent[i-1].end:]
	}
	l := v.lent[i]
	return l.data[len(l.data)-(l.end-offset):]
}

// Read fills dst with values of a fixed size, from one on.
func (v *Values) Read(f *schema.Field, first int, dst []byte) {
	for done := 0; done < len(dst); {
		done += copy(dst[done:], v.from(first*int(f.Size)+done))
	}
}

// At returns the bytes of one string or slice.
func (v *Values) At(i int) []byte {
	if i == 0 {
		return v.Data[:v.Ends[0]]
	}
	return v.Data[v.Ends[i-1]:v.Ends[i]]
}

// piece returns one of the len(v.lent)+1 parts that the bytes of the values are in.
func (v *Values) piece(i int) []byte {
	if i < len(v.lent) {
		return v.lent[i].data
	}
	return v.Data
}

// Refuse returns the error for value i of a member's field, which names its row.
func (r *Rows) Refuse(op string, m *Member, field, i int, reason string) *fault.Report {
	number, row := r.numbers[m.Component], 0
	for _, run := range r.Runs {
		if slices.Contains(r.Sets[run.Set], number) {
			if i < int(run.Rows) {
				break
			}
			i -= int(run.Rows)
		}
		row += int(run.Rows)
	}
	return fault.New(fault.ErrInvalid, op, "in row %d, %s", row+i, reason).In(m.Component, field)
}

// checkCounts refuses handles or values that are neither none nor one for each of their rows.
func (r *Rows) checkCounts(op string) *fault.Report {
	if n := len(r.Entities); n != 0 && n != r.Len {
		return fault.New(fault.ErrInvalid, op, "the batch has %d handles for %d rows", n, r.Len)
	}
	for _, m := range r.Members {
		for i := range m.Values {
			if n := m.Values[i].Count; n != 0 && n != m.Count {
				return fault.New(fault.ErrInvalid, op, "the batch has %d values for %d rows", n, m.Count).In(m.Component, i)
			}
		}
	}
	return nil
}

// Check refuses what no world could hold. With strict it also refuses a NaN and a value outside its Enum, which only
// a write through a view puts in a world.
func (r *Rows) Check(op string, strict bool) *fault.Report {
	if refusal := r.checkCounts(op); refusal != nil {
		return refusal
	}
	for i := range r.Members {
		m := &r.Members[i]
		for field := 0; field < len(m.Fields) && m.Count > 0; field++ {
			if index, reason := m.firstBad(field, strict); reason != "" {
				return r.Refuse(op, m, field, index, reason)
			}
		}
	}
	return nil
}

func (m *Member) firstBad(field int, strict bool) (index int, reason string) {
	f, v := &m.Fields[field], &m.Values[field]
	if v.Count == 0 {
		if reason = m.DefaultRefusal(field); reason != "" {
			reason = "the field has no value, and in its default " + reason
		}
		return 0, reason
	}
	size, before := f.ElementSize(), 0
	for i := 0; i <= len(v.lent) && f.Kind != schema.String; i++ {
		data := v.piece(i)
		if reason = impossible(f, data); reason != "" {
			for index = 0; impossible(f, data[index*size:][:size]) == ""; {
				index++
			}
		} else if strict {
			index, reason = m.StoredRefusal(field, data)
		}
		if reason != "" && !f.Kind.Viewable() {
			index, _ = slices.BinarySearch(v.Ends, index*size+1)
		}
		if reason != "" {
			return before + index, reason
		}
		before += len(data) / size
	}
	return 0, ""
}

// lend is Append for a field with a fixed size, but keeps data itself if it is long.
func (r *Rows) lend(v *Values, f *schema.Field, data []byte) {
	if len(data) < leastLoan {
		v.Append(f, data)
		return
	}
	end := v.Count * int(f.Size)
	if len(v.Data) > 0 {
		v.lent, r.Loans = append(v.lent, loan{v.Data, end}), append(r.Loans, v.Data)
		v.Data = v.Data[len(v.Data):]
	}
	v.lent, r.Loans = append(v.lent, loan{data, end + len(data)}), append(r.Loans, data)
	v.Count += len(data) / int(f.Size)
}
