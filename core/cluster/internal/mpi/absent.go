//go:build !mpi

package mpi

import "errors"

// Built says whether this build has MPI. If not, only Init may be called.
const Built = false

// Init fails.
func Init() (Place, error) {
	return Place{}, errors.New("the program was started as one of several ranks, but was built without MPI; build it with -tags mpi")
}

func Finalize()                                       { panic(errAbsent) }
func Abort()                                          { panic(errAbsent) }
func Pass(_, _ []byte)                                { panic(errAbsent) }
func Max([]int64)                                     { panic(errAbsent) }
func Sum([]int64)                                     { panic(errAbsent) }
func Exchange(_, _ []byte, _, _ []int64)              { panic(errAbsent) }
func Send(int, []byte)                                { panic(errAbsent) }
func Poll() (from int, message []byte, received bool) { panic(errAbsent) }

var errAbsent = errors.New("mpi: this build has no MPI")
