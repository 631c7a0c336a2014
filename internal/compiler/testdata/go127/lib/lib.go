package lib

type Number interface{ ~float32 | ~float64 | ~int32 }

type Box[T Number] struct{ V T }

func (b Box[T]) Times[K Number](k K) K { return K(b.V) * k }

func (b *Box[T]) Add[K, L Number](k K, l L) { b.V += T(b.Times(k)) + T(l) }

func (b Box[T]) As[K Number]() Box[K] { return Box[K]{K(b.V)} }
