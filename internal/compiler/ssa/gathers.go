package ssa

import "slices"

// ShareGathers makes one of two gathers that differ only in their masks, as those in the arms of a branch do.
func ShareGathers(f *Func) {
	Walk(f.Body, func(v *Value) {
		r := v.Region
		if r == nil {
			return
		}
		for i := 0; i < len(r.Body); i++ {
			first := r.Body[i]
			if first.Op != Gather {
				continue
			}
			before, second, after := twin(r.Body[i:min(i+reach, len(r.Body))])
			if second == nil {
				continue
			}
			end := i + len(before) + len(after) + 2
			b := NewBuilder(f)
			b.list = &before
			first.Args[2] = b.Do(MOr, first.Args[2], second.Args[2])
			r.Body = slices.Replace(r.Body, i, end, slices.Concat(before, []*Value{first}, after)...)
			replaceOperands(v, map[*Value]*Value{second: first})
			i--
		}
	})
}

// twin finds a gather of the same elements as the one that starts the list, which can wait for it.
// It sorts what is between them into the values that do not need the first, and those that do.
func twin(list []*Value) (before []*Value, second *Value, after []*Value) {
	first := list[0]
	needs := map[*Value]bool{first: true}
	for _, v := range list[1:] {
		needs[v] = slices.ContainsFunc(v.Args, func(a *Value) bool { return needs[a] })
		switch {
		case v.Region != nil, v.Op.Stores(), v.Bails() && needs[v]:
			return nil, nil, nil
		case needs[v]:
			after = append(after, v)
		case v.Op == Gather && v.Type == first.Type && v.Address() == first.Address():
			return before, v, after
		default:
			before = append(before, v)
		}
	}
	return nil, nil, nil
}

// replaceOperands makes a region and all in it read other values.
func replaceOperands(region *Value, with map[*Value]*Value) {
	Walk([]*Value{region}, func(v *Value) {
		for i, a := range v.Operands() {
			if with[a] != nil {
				v.Operands()[i] = with[a]
			}
		}
	})
}
