//go:build !stoadebug

package columns

const debug = false
