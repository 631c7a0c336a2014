package links

// overlay is a map that is emptied in time for what it holds. Go's clear takes time for the most that a map has
// ever held, which would make each small flush pay for one large one.
type overlay[K comparable, V any] struct {
	values map[K]V
	keys   []K
	most   int
}

func (o *overlay[K, V]) set(key K, value V) {
	if o.values == nil {
		o.values = map[K]V{}
	}
	o.values[key] = value
	if len(o.values) > len(o.keys) {
		o.keys = append(o.keys, key)
	}
}

func (o *overlay[K, V]) reset() {
	const deleteCost = 32 // about how many entries clear empties in the time of one delete
	o.most = max(o.most, len(o.keys))
	if len(o.keys)*deleteCost >= o.most {
		clear(o.values)
	} else {
		for _, key := range o.keys {
			delete(o.values, key)
		}
	}
	o.keys = o.keys[:0]
}
