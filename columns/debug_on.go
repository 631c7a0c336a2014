//go:build stoadebug

package columns

// debug makes Free fill a slab with a pattern and retire it, so that a kept view shows itself.
const debug = true
