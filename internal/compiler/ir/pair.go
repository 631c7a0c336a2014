package ir

import "go/types"

// Pair is one //stoa:pair directive and the function that it marks. Its parameters are bound as in row form.
type Pair struct {
	*Kernel
	Offset    *Param
	Float     types.Type // of the offset's coordinates
	Axes      int
	Other     map[*Param]bool // the parameters that are the neighbour's
	Signature *types.Signature
}
