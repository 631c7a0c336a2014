//go:build !stoadebug

package table

// Debug says whether this is a stoadebug build.
const Debug = false
