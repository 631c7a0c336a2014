package kernelrt

import "math"

// tolerance is how far a guarded sum may be from its float64 twin, as a share of the
// sum of magnitudes. That sum is a float32 too, and may come out twice too large.
const tolerance = 4e-6

// Guard bounds the error of a float32 sum to which one row can add more than once.
type Guard struct {
	Wide float64 // the sum of the same terms
	Size float32 // the sum of their magnitudes
}

// Added tells g of a term that is added to its sum, and returns the term.
func Added[F ~float32](g *Guard, term F) F {
	g.Wide += float64(term)
	g.Size += float32(math.Abs(float64(term)))
	return term
}

// Subtracted is [Added] for a term that is subtracted.
func Subtracted[F ~float32](g *Guard, term F) F { return -Added(g, -term) }

// Pick returns sum, or the float64 twin if sum has strayed from it.
func (g *Guard) Pick(sum float32) float32 {
	if float64(float64(g.Size)*tolerance) < math.Abs(float64(sum)-g.Wide) {
		return float32(g.Wide)
	}
	return sum
}
