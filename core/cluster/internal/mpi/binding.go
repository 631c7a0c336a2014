//go:build mpi

package mpi

// #cgo pkg-config: mpi-c
// #include "binding.h"
import "C"

import (
	"errors"
	"unsafe"
)

// Built says whether this build has MPI.
const Built = true

var place Place

// Init joins the ranks. A process can do so once.
func Init() (Place, error) {
	if place.Size > 0 {
		return Place{}, errors.New("MPI cannot be started twice in one process")
	}
	var rank, size C.int
	var cores C.double
	if C.stoa_init(&rank, &size, &cores) != 0 {
		return Place{}, errors.New("this MPI cannot be called from more than one thread, as Go does")
	}
	place = Place{int(rank), int(size), float64(cores)}
	return place, nil
}

// Finalize waits for all ranks to call it.
func Finalize() { C.stoa_finalize() }

// Abort ends all ranks with status 1.
func Abort() { C.stoa_abort() }

func first[To, E any](s []E) *To { return (*To)(unsafe.Pointer(unsafe.SliceData(s))) }

// Pass sends out to the next rank round the ring, and fills in, which is as long, from the one before.
func Pass(out, in []byte) { C.stoa_pass(first[C.char](out), first[C.char](in), C.int(len(in))) }

// Max replaces each value with the greatest on any rank.
func Max(values []int64) {
	C.stoa_max(first[C.int64_t](values), C.int(len(values)))
}

// Sum replaces each value with the sum over all ranks.
func Sum(values []int64) {
	C.stoa_sum(first[C.int64_t](values), C.int(len(values)))
}

// Exchange sends a part of send to each rank, and fills a part of receive from each. The parts lie in the order of the ranks, and end as given.
func Exchange(send, receive []byte, sendEnds, receiveEnds []int64) {
	C.stoa_exchange(first[C.char](send), first[C.char](receive), first[C.int64_t](sendEnds), first[C.int64_t](receiveEnds))
}

// Send sends a message of less than 2 GiB. If that is long, it waits for the other rank to poll.
func Send(to int, message []byte) {
	C.stoa_send(C.int(to), first[C.char](message), C.int(len(message)))
}

// Poll returns a message, if one has come.
func Poll() (from int, message []byte, received bool) {
	var rank, length C.int
	if C.stoa_probe(&rank, &length) == 0 {
		return 0, nil, false
	}
	message = make([]byte, length)
	C.stoa_receive(rank, first[C.char](message), length)
	return int(rank), message, true
}
