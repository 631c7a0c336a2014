// Package worlds lets package kerneltest count the worlds that package worldtest makes, without importing core.
package worlds

import "sync/atomic"

// Made is the number of worlds so far.
var Made atomic.Int64
