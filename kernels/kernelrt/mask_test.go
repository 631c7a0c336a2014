package kernelrt_test

import (
	"slices"
	"testing"

	"github.com/stoa-ecs/stoa/kernels/kernelrt"
)

func TestBorrowedMaskIsEmptyEachTime(t *testing.T) {
	for _, rows := range []int{1, 64, kernelrt.FlagRoom, 5 * kernelrt.FlagRoom, 3 * kernelrt.FlagRoom} {
		loan := kernelrt.Borrow(kernelrt.MaskWords(rows))
		mask := kernelrt.Mask(loan.Words)
		if want := make(kernelrt.Mask, kernelrt.MaskWords(rows)); !slices.Equal(mask, want) {
			t.Errorf("the mask of %d rows is %v, want %d zeros", rows, mask, len(want))
		}
		for row := 0; row < rows; row += 3 {
			mask.Set(row)
		}
		for row := range rows {
			if got := mask.Has(row); got != (row%3 == 0) {
				t.Fatalf("row %d of %d is %v, want every third set", row, rows, got)
			}
		}
		loan.End()
	}
}

func TestWatchSeesOnlyItsVariable(t *testing.T) {
	var rows [3][4]int32
	for i := range rows {
		pointer, slice, empty := kernelrt.NewWatch(&rows[1]), kernelrt.NewWatch(&rows[1]), kernelrt.NewWatch(&rows[1])
		*kernelrt.Through(pointer, &rows[i][3]) = 0
		clear(kernelrt.Into(slice, rows[i][:]))
		clear(kernelrt.Into(empty, rows[i][:0]))
		got, want := [3]bool{pointer.Written, slice.Written, empty.Written}, [3]bool{i == 1, i == 1, false}
		if got != want {
			t.Errorf("after writes to row %d the watches of row 1 say %v, want %v", i, got, want)
		}
	}
}
