package cluster

import (
	"cmp"
	"encoding/binary"
	"math/bits"
	"slices"

	"github.com/stoa-ecs/stoa/core"
	"github.com/stoa-ecs/stoa/core/internal/errs"
)

// A census orders the keys of all ranks without any rank holding them all. Each key goes to the rank that a hash of it
// picks, and the ranks' ranges of hashes ascend, so the order by hash is the same on any number of them.
type census struct {
	keys          []uint64 // this rank's, and then their places in the order
	homes         []int32  // the rank that each key goes to
	entries       []entry  // those that have come to this rank
	counts        []int64
	send, receive [][]byte
	in            []byte // the memory of receive
}

// An entry is key number index of those that a rank has sent.
type entry struct {
	hash        uint64
	rank, index int32
}

// scramble is one to one. Its factor is 2^64 over the golden ratio, which spreads consecutive numbers evenly.
func scramble(key uint64) uint64 { return key * 0x9E3779B97F4A7C15 }

// unscramble has the inverse of that factor, modulo 2^64.
func unscramble(hash uint64) uint64 { return hash * 0xF1DE83E19937733D }

// take replaces each key with its place among all, and returns how many there are. A rank's equal keys keep their order.
// If two ranks have one key, or twins is false and one has it twice, some rank returns that key as the clash.
func (s *census) take(c *Cluster, twins bool) (total int64, clash *uint64) {
	if s.send == nil {
		s.send, s.receive, s.counts = make([][]byte, c.Size()), make([][]byte, c.Size()), make([]int64, c.Size())
	}
	for rank := range s.send {
		s.send[rank] = s.send[rank][:0]
	}
	s.homes = resize(s.homes, len(s.keys))
	for i, key := range s.keys {
		home, _ := bits.Mul64(scramble(key), uint64(c.Size()))
		s.homes[i], s.send[home] = int32(home), binary.NativeEndian.AppendUint64(s.send[home], scramble(key))
	}
	s.in = c.deliver(s.send, s.receive, s.in)
	s.entries = s.entries[:0]
	for rank, hashes := range s.receive {
		for at := 0; at < len(hashes); at += 8 {
			s.entries = append(s.entries, entry{binary.NativeEndian.Uint64(hashes[at:]), int32(rank), int32(at / 8)})
		}
	}
	slices.SortFunc(s.entries, func(a, b entry) int { return cmp.Or(cmp.Compare(a.hash, b.hash), cmp.Compare(a.index, b.index)) })

	clear(s.counts)
	s.counts[c.rank] = int64(len(s.entries))
	c.sum(s.counts)
	var first int64
	for rank, n := range s.counts {
		if total += n; rank < c.rank {
			first += n
		}
	}
	for i, e := range s.entries {
		if i > 0 && e.hash == s.entries[i-1].hash && (!twins || e.rank != s.entries[i-1].rank) {
			key := unscramble(e.hash)
			return 0, &key
		}
		binary.NativeEndian.PutUint64(s.receive[e.rank][8*int(e.index):], uint64(first)+uint64(i))
	}
	c.exchange(s.receive, s.send)
	clear(s.counts)
	for i, home := range s.homes {
		s.keys[i] = binary.NativeEndian.Uint64(s.send[home][s.counts[home]:])
		s.counts[home] += 8
	}
	return total, nil
}

// checkIDs refuses an entity that has a position and no id, and an id that is repeated anywhere.
func (s *Split[F, I]) checkIDs() error {
	var all census // as large as the world's part, so it is not kept
	for span := range s.placed.Spans() {
		if !span.Has(s.id.Def()) {
			return &core.Error{Kind: core.ErrMissing, Op: "NewSplit", Entity: span.Entities()[0], Component: s.id.Def().Name(), Detail: "an entity with a position needs an id"}
		}
		for _, id := range s.id.Read(span) {
			all.keys = append(all.keys, uint64(id))
		}
	}
	if _, clash := all.take(s.cluster, false); clash != nil {
		err := errs.Invalid("NewSplit", "let each rank spawn only its Share of the ids", "several entities have the id %v", I(*clash))
		err.Component = s.id.Def().Name()
		return err
	}
	return nil
}

// nextID is a resource, so that it is saved and rolled back. No id from it on has been given out.
var nextID = core.DefineResource[uint64](core.Name("cluster.nextID"))

// NewIDs appends an id for each newborn of this rank, which is named by its parent's id. A parent may be listed several
// times. The ids follow the greatest that is in use, was so at the world's first [NewSplit], or has been given out. They do not
// depend on the split or on the order of the parents. It is collective, so a rank with no births calls it too.
//
// A newborn with no parent is named by any number that does not depend on the split, and that no other rank lists.
func (s *Split[F, I]) NewIDs(dst, parents []I) ([]I, error) {
	const op = "NewIDs"
	c := s.cluster
	c.begin(op, 0)
	if err := s.world.Err(); err != nil {
		return dst, c.fail(err)
	}
	s.census.keys = s.census.keys[:0]
	for _, id := range parents {
		s.census.keys = append(s.census.keys, uint64(id))
	}
	total, clash := s.census.take(c, true)
	if clash != nil {
		return dst, c.fail(errs.Invalid(op, "", "several ranks list the parent %v", I(*clash)))
	}
	first := s.firstFree()
	if last := first + uint64(total) - 1; total > 0 && (last < first || I(last) < 0 || uint64(I(last)) != last || last+1 == 0) {
		return dst, c.fail(errs.Invalid(op, "use a wider type", "the ids have outgrown a %T", I(0)))
	}
	if err := nextID.Set(s.world, first+uint64(total)); err != nil {
		return dst, c.fail(err)
	}
	for _, place := range s.census.keys {
		dst = append(dst, I(first+place))
	}
	return dst, nil
}

// firstFree returns the least id that is above all which any rank has or has given out.
func (s *Split[F, I]) firstFree() (first uint64) {
	if next, err := nextID.Get(s.world); err == nil {
		first = *next
	}
	for span := range s.named.Spans() {
		if greatest := slices.Max(s.id.Read(span)); greatest >= 0 {
			first = max(first, uint64(greatest), uint64(greatest)+1)
		}
	}
	s.census.counts = resize(s.census.counts, s.cluster.Size())
	all := s.census.counts
	clear(all)
	all[s.cluster.rank] = int64(first)
	s.cluster.sum(all)
	for _, theirs := range all {
		first = max(first, uint64(theirs))
	}
	return first
}
