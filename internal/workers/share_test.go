package workers

import "testing"

func TestSharesCoverEachBlockOnce(t *testing.T) {
	for n := 1; n <= 9; n++ {
		for blocks := range 40 {
			next := 0
			for i := range n {
				var s Share
				if s.Deal(blocks, i, n); s.Empty() != (i >= blocks) {
					t.Fatalf("%d blocks, share %d of %d: Empty is %v", blocks, i, n, s.Empty())
				}
				first := next
				for block, ok := s.Take(true); ok; block, ok = s.Take(true) {
					if block != next {
						t.Fatalf("%d blocks in %d shares: took %d, want %d", blocks, n, block, next)
					}
					next++
				}
				if got := next - first; got < blocks/n || got > blocks/n+1 {
					t.Fatalf("%d blocks in %d shares: one has %d", blocks, n, got)
				}
			}
			if next != blocks {
				t.Fatalf("%d shares cover %d of %d blocks", n, next, blocks)
			}
		}
	}
}

func TestThievesTakeFromTheBack(t *testing.T) {
	var s Share
	s.Deal(MaxBlocks, 0, 1)
	if block, _ := s.Take(false); block != MaxBlocks-1 {
		t.Errorf("stole block %d", block)
	}
	if left := s.Cancel(); left != MaxBlocks-1 || !s.Empty() {
		t.Errorf("cancelled %d blocks", left)
	}
}
