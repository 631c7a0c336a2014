package columns

import "golang.org/x/sys/unix"

const hugePage = 2 << 20

// adviseHuge asks for huge pages under the whole ones that b covers, which makes their first touch cheaper.
func adviseHuge(b []byte) {
	b = b[min(padding(b, hugePage), len(b)):]
	if n := len(b) &^ (hugePage - 1); n > 0 {
		_ = unix.Madvise(b[:n], unix.MADV_HUGEPAGE) // only advice: a kernel without huge pages refuses it
	}
}
