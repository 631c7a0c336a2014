//go:build !stoadebug

package table

const debug = false
