package space

// A builder is one worker's scratch for making groups and lists.
type builder[F Float] struct {
	splitter[F]
	sieve[F]
	path  []*candidates[F] // those of each part on the way down to a block
	chunk candidates[F]
	lists []uint32
}

// listTasks makes the lists of some tasks.
func (l *lists[F]) listTasks(lo, hi int) {
	b := l.builders.get()
	defer l.builders.put(b)
	for task := lo; task < hi; task++ {
		first, end := l.taskRange(task)
		l.listPart(b, first, end, &l.root, 0)
	}
}

// listPart makes the lists of the items from lo up to hi, which are whole blocks. All their neighbours are among around.
func (l *lists[F]) listPart(b *builder[F], lo, hi int, around *candidates[F], depth int) {
	if !l.allowance.take(0) {
		return
	}
	if depth == len(b.path) {
		b.path = append(b.path, new(candidates[F]))
	}
	items, near := l.items[lo:hi], b.path[depth]
	b.nearBox(l.shape, near, around, l.bound(items), l.reach)
	if len(items) <= l.sizes.block {
		l.listBlock(b, &l.blocks[lo/l.sizes.block], items, near)
		return
	}
	each := l.sizes.child(len(items))
	for first := lo; first < hi; first += each {
		l.listPart(b, first, min(first+each, hi), near, depth+1)
	}
}

// entryBytes is what a block keeps for an image or an entry of a list, with the room that resize adds.
const entryBytes = 5

func (l *lists[F]) listBlock(b *builder[F], dst *block, items []item[F], near *candidates[F]) {
	images, moved := near.ids[:near.count], 0
	for _, image := range images {
		moved += int(min(image%numShifts, 1))
	}
	if !l.allowance.take(entryBytes * (len(images) + 2*moved)) {
		return
	}
	dst.near, dst.shifted = resize(dst.near, len(images)), resize(dst.shifted, moved)[:0]
	for i, image := range images {
		dst.near[i], images[i] = int32(image>>shiftBits), uint32(i)
		if shift := uint8(image % numShifts); shift != 0 {
			dst.shifted = append(dst.shifted, shifted{int32(i), shift})
		}
	}
	dst.starts, b.lists = append(dst.starts[:0], 0), b.lists[:0]
	for lo := 0; lo < len(items); lo += l.sizes.chunk {
		chunk, before := items[lo:min(lo+l.sizes.chunk, len(items))], len(b.lists)
		b.nearBox(l.shape, &b.chunk, near, l.bound(chunk), l.reach)
		for first := 0; first < len(chunk); first += l.sizes.group {
			group := chunk[first:min(first+l.sizes.group, len(chunk))]
			b.lists = b.appendNear(l.compiled, b.lists, &b.chunk, group, l.reach, l.exact)
			dst.starts = append(dst.starts, len(b.lists))
		}
		if !l.allowance.take(entryBytes * (len(b.lists) - before)) {
			return
		}
	}
	dst.lists = resize(dst.lists, len(b.lists))
	copy(dst.lists, b.lists)
}
