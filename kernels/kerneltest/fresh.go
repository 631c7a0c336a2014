package kerneltest

import "testing"

// Fresh fails the test. Only files from an older kernelgen call it, and it tells their
// owner to regenerate them.
//
// Deprecated: A program checks its own kernels when it starts.
func Fresh(t testing.TB, _ ...string) {
	t.Helper()
	t.Fatal("this test is from an older kernelgen; run go generate to regenerate it")
}
