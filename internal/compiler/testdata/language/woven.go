package language

// Kernels that do much the same to each field of their elements.

type triple[F float32 | float64] struct{ X, Y, Z F }

//stoa:kernel WovenFall32 F=float32
//stoa:kernel WovenFall64 F=float64
func wovenFall[F float32 | float64](p, v []triple[F], g triple[F], dt F) {
	for i := range p {
		v[i].X += g.X * dt
		v[i].Y += g.Y * dt
		v[i].Z += g.Z * dt
		p[i].X += v[i].X * dt
		p[i].Y += v[i].Y * dt
		p[i].Z += v[i].Z * dt
	}
}

//stoa:kernel WovenScale
func wovenScale(p []triple[float32], by []float32) {
	for i := range p {
		p[i] = triple[float32]{p[i].X * by[i], p[i].Y * by[i], p[i].Z * by[i]}
	}
}

//stoa:kernel WovenRotate
func wovenRotate(p, v []triple[float32]) {
	for i := range p {
		p[i].Z -= v[i].X
		p[i].X -= v[i].Y
		p[i].Y -= v[i].Z
	}
}

//stoa:kernel WovenUnlike
func wovenUnlike(p, v []triple[float64]) {
	for i := range p {
		p[i] = triple[float64]{p[i].X + v[i].X, p[i].Y - v[i].Y, p[i].Z + v[i].Z}
	}
}

//stoa:kernel WovenPairs
func wovenPairs(a, b []float32) {
	for i := 0; i < len(a)-3; i += 2 {
		a[i] = max(a[i+2], -b[i+1])
		a[i+1] = max(a[i+3], -b[i+2])
	}
}
