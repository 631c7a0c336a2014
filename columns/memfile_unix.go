//go:build linux || darwin

package columns

import (
	"os"
	"unsafe"

	"golang.org/x/sys/unix"
)

const addressesOnly = unix.MAP_PRIVATE | unix.MAP_ANON | unix.MAP_NORESERVE

// extendAndMap adds size bytes to a file of length offset, and maps them.
func extendAndMap(f *os.File, offset int64, size int) ([]byte, error) {
	// Linux aligns an anonymous range for huge pages, and a memory file's mapping only if it is set up to.
	p, err := unix.MmapPtr(-1, 0, nil, uintptr(size), unix.PROT_NONE, addressesOnly)
	if err != nil {
		return nil, os.NewSyscallError("mmap", err)
	}
	// Mapping comes first, because it can be undone and a sealed file cannot shrink.
	_, err = unix.MmapPtr(int(f.Fd()), offset, p, uintptr(size), unix.PROT_READ|unix.PROT_WRITE, unix.MAP_SHARED|unix.MAP_FIXED)
	if err = os.NewSyscallError("mmap", err); err == nil {
		err = f.Truncate(offset + int64(size))
	}
	if err != nil {
		_ = unix.MunmapPtr(p, uintptr(size)) // the first error is the one that matters
		return nil, err
	}
	return unsafe.Slice((*byte)(p), size), nil
}

// retireMapping replaces a mapping with addresses that fault and take no memory. The system merges such
// ranges where they touch, so they do not use up the process's mappings.
func retireMapping(mem []byte) error {
	_, err := unix.MmapPtr(-1, 0, unsafe.Pointer(unsafe.SliceData(mem)), uintptr(len(mem)), unix.PROT_NONE, addressesOnly|unix.MAP_FIXED)
	return os.NewSyscallError("mmap", err)
}
