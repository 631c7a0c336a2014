// Package mpi is a thin binding of MPI's world communicator. It needs the build tag mpi, without which [Init] fails.
//
// One goroutine at a time may call it, but for [Abort]. MPI's own errors end all ranks with MPI's message.
package mpi

// Place is where a process stands among the ranks.
type Place struct {
	Rank, Size int
	Cores      float64 // its share of the CPUs that it may run on, where ranks of one machine have some in common
}
