package snapshot

import (
	"errors"
	"io"
	"testing"

	"github.com/stoa-ecs/stoa/internal/fault"
)

func TestBigEndianMachinesNeitherHashNorSave(t *testing.T) {
	defer func(real bool) { bigEndian = real }(bigEndian)
	bigEndian = true
	var e Encoder
	_, hashErr := e.Hash(World{})
	for _, err := range []*fault.Report{hashErr, e.Save(World{}, io.Discard)} {
		if err == nil || !errors.Is(err.Cause, errors.ErrUnsupported) {
			t.Errorf("got %v, want %v", err, errors.ErrUnsupported)
		}
	}
}
