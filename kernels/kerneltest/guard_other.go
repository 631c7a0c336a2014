//go:build !unix

package kerneltest

// guarded returns at least size bytes. There are no guard pages here, so only
// stray writes are noticed, by the margins around each slice.
func guarded(size int) (mem []byte, free func() error, err error) {
	return make([]byte, (size/64+1)*64), func() error { return nil }, nil
}
