// Package cluster runs a program on several machines, through Open MPI. [Sweep] shares out many runs, and a [Split]
// cuts up one world that is too big. Both give the same results on any number of ranks.
//
// Build with -tags mpi, which needs cgo, and start the program with mpirun. Without the tag, or without mpirun, it runs as
// one rank.
//
// A call that is collective must be made by every rank, in the same order, and from one goroutine at a time. If one
// fails, all ranks end with its message, as they do when the function given to [Run] fails. With one rank, the error is returned.
package cluster
