//go:build !linux

package pages

// CanDiscard says whether Discard has an effect on this system.
const CanDiscard = false

// Discard does nothing on this system.
func Discard([]byte) {}

// Collapse does nothing on this system.
func Collapse([]byte) {}
