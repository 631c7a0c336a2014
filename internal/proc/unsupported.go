//go:build !linux && !darwin

package proc

import (
	"errors"
	"time"

	"github.com/stoa-ecs/stoa/columns"
)

// Pool is a set of worker processes. This system has none.
type Pool struct{}

// Start returns errors.ErrUnsupported.
func Start(int, time.Duration, Catalog) (*Pool, error) { return nil, errors.ErrUnsupported }

// Run returns errors.ErrUnsupported.
func (*Pool) Run(*Job) (Outcome, error) { return Outcome{}, errors.ErrUnsupported }

// Forget does nothing.
func (*Pool) Forget(*columns.Mapped) {}

// Close does nothing.
func (*Pool) Close() error { return nil }

// Serve returns at once.
func Serve(func() Catalog, func(*Memory) Runner) {}

// Memory is a worker's mapping of a memory file.
type Memory struct{}

// Bytes returns errors.ErrUnsupported.
func (*Memory) Bytes(offset, size int64) ([]byte, error) { return nil, errors.ErrUnsupported }
