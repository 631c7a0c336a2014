package slots

import (
	"math"
	"reflect"
	"slices"
	"testing"
)

func TestCopyAndRebuildGiveTheSameTable(t *testing.T) {
	var table, copied, rebuilt Table
	for range 6 {
		table.Acquire(7, 0)
	}
	table.Records[2].Generation = math.MaxUint32
	for _, slot := range []uint32{4, 2, 0, 5} {
		table.Release(slot)
	}
	pending := table.Acquire(Pending, 0)
	live, retired := []uint64{Handle(3, 1), Handle(1, 1)}, Handle(2, math.MaxUint32)
	table.Place(live, 7, 0)
	table.Cancel([]uint64{pending, live[0], pending})
	free, parked := slices.Collect(table.FreeHandles()), table.AppendRetired(nil)
	if !slices.Equal(free, []uint64{Handle(5, 3), Handle(0, 2), Handle(4, 2)}) || table.FreeCount() != 3 || !slices.Equal(parked, []uint64{retired}) {
		t.Fatalf("free %#x, retired %#x", free, parked)
	}
	copied.CopyFrom(&table)
	rebuilt.Rebuild(6)
	ok := rebuilt.Fill(live, 7) && rebuilt.Fill(free, Free) && rebuilt.Fill(parked, Retired)
	if !ok || !reflect.DeepEqual(rebuilt, table) {
		t.Errorf("rebuilt %v, want %v", rebuilt, table)
	}
	if table.Release(1); !reflect.DeepEqual(copied, rebuilt) {
		t.Errorf("copied %v, want %v", copied, rebuilt)
	}
}

func TestFillRefusesImpossibleHandles(t *testing.T) {
	for owner, handles := range map[uint32][]uint64{
		0: {Handle(2, 1)}, 1: {Handle(1, 0)}, Free: {Handle(1, 1), Handle(1, 2)}, Retired: {Handle(1, 5)},
	} {
		var table Table
		if table.Rebuild(2); table.Fill(handles, owner) {
			t.Errorf("%#x is accepted for the owner %#x", handles, owner)
		}
	}
}
