//go:build stoadebug

package pages

// Debug says whether this is a stoadebug build.
const Debug = true
