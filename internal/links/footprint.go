package links

import "unsafe"

// NodeSize is the overhead of an entity that takes part in a relation.
const NodeSize = int64(unsafe.Sizeof(node{}))

// ForecastBytes is about the most that a Forecast needs for a command.
const ForecastBytes = 256

// Overhead returns the bytes that the indexes hold beside their lists.
func (s *Set) Overhead() (bytes int64) {
	for _, x := range s.Indexes {
		bytes += x.made*pageNodes*NodeSize + int64(cap(x.pages))*int64(unsafe.Sizeof(x.pages[0]))
	}
	return bytes
}

// Lacks returns about how much overhead so many more holders would add, in a world that then has so many slots.
func (x *Index) Lacks(holders, slots int64) int64 {
	return max(min(holders, slots-x.made*pageNodes), 0) * NodeSize
}

// Shrink frees the scratch of searches, and the pages of each relation that has no link.
func (s *Set) Shrink() {
	s.below = nil
	for _, x := range s.Indexes {
		if x.lists == 0 {
			x.pages, x.made = nil, 0
		}
	}
}

// Unbuffered returns how many lists are not empty and have no buffer in the pool.
func (s *Set) Unbuffered() (lists int) {
	for _, x := range s.Indexes {
		lists += x.lists - x.buffers
	}
	return lists
}
