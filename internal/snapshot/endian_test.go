package snapshot

import (
	"errors"
	"io"
	"testing"
)

func TestBigEndianMachinesNeitherHashNorSave(t *testing.T) {
	defer func(real bool) { bigEndian = real }(bigEndian)
	bigEndian = true
	var e Encoder
	_, hashErr := e.Hash(World{})
	for _, err := range []error{hashErr, e.Save(World{}, io.Discard)} {
		if failed, _ := errors.AsType[IOError](err); !errors.Is(failed.Err, errors.ErrUnsupported) {
			t.Errorf("got %v, want %v", err, errors.ErrUnsupported)
		}
	}
}
