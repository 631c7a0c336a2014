package pass

import "testing"

func TestASpareIsLentOnce(t *testing.T) {
	var spares Spares[int]
	spares.Give(make([]int, 3, 8))
	if first, second := spares.Take(), spares.Take(); len(first) != 0 || cap(first) != 8 || second != nil {
		t.Errorf("got %v with room for %d, and then %v; want it empty with room for 8, and then nil", first, cap(first), second)
	}
}
