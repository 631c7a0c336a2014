package columns

import "golang.org/x/sys/unix"

// adviseHuge asks for huge pages under the whole ones that b covers, which makes their first touch cheaper.
func adviseHuge(b []byte) {
	b = b[min(padding(b, hugePage), len(b)):]
	if n := len(b) &^ (hugePage - 1); n > 0 {
		_ = unix.Madvise(b[:n], unix.MADV_HUGEPAGE) // only advice: a kernel without huge pages refuses it
	}
}

// collapseHuge asks for one huge page in place of the small ones under b, of which there must be at least one.
// Unlike advice, it works on memory files under the settings that most systems have.
func collapseHuge(b []byte) {
	_ = unix.Madvise(b, unix.MADV_COLLAPSE) // small pages do the same job, more slowly
}
