package space

// Peers are the processes that each hold a part of one world. Package cluster provides them.
//
// A space with peers also meets the neighbours that they hold, through copies of the fields that a kernel reads.
// Each peer must have such a space, and run the same kernels in the same order; the totals are those of the whole world.
// The results do not depend on who holds what, though the speed does. A space with peers needs a [Key], and
// refuses what would need the handle of a copy: [Space.Search], and a kernel that takes its neighbour's handle.
//
// All peers make the same calls of Begin, Max, Sum and Exchange, in the same order. A call that fails ends the program.
type Peers interface {
	// Rank is this process's number, from 0 up to Size.
	Rank() int
	Size() int

	// Middle returns the middle of this peer's box on a periodic axis, if it has a box that covers only a part of that.
	Middle(axis int) (x float64, ok bool)

	// Begin comes before the other calls of a kernel's pass. State tells spaces apart. If peers differ in either, they
	// are out of step, and end at the next of those calls.
	Begin(kernel string, state uint64)

	// Lasting says that the lists will probably serve the next pass too, so a migration before it would cost a rebuild.
	Lasting()

	// Max and Sum replace each element with the greatest, or the sum, of that element on all peers.
	Max(values []float64)
	Sum(values []int64)

	// Exchange sends send[r] to each rank r, and fills receive[r] with what that rank sends. Both ends know
	// the length, and an empty slice means no message.
	Exchange(send, receive [][]byte)

	// Abort ends all peers with an error, since the others would wait for this one. It returns only if there are no others.
	Abort(error)
}
