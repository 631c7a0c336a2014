//go:build stoadebug

package bench_test

func init() { stoadebug = true }
