//go:build linux || darwin

package proc

import (
	"fmt"
	"os"
	"unsafe"

	"golang.org/x/sys/unix"
)

// Memory is a worker's mapping of a memory file.
type Memory struct {
	fd     int
	pieces [][]byte // end to end from offset 0; no slab crosses from one to the next
	size   int64
}

// extend maps the file up to size, which is a length that the file has had.
func (m *Memory) extend(size int64) error {
	if size <= m.size {
		return nil
	}
	// The file goes over an anonymous range, because Linux aligns those for huge pages.
	piece, err := unix.Mmap(-1, 0, int(size-m.size), unix.PROT_NONE, unix.MAP_PRIVATE|unix.MAP_ANON)
	if err != nil {
		return os.NewSyscallError("mmap", err)
	}
	const access, flags = unix.PROT_READ | unix.PROT_WRITE, unix.MAP_SHARED | unix.MAP_FIXED
	if _, err := unix.MmapPtr(m.fd, m.size, unsafe.Pointer(&piece[0]), uintptr(len(piece)), access, flags); err != nil {
		_ = unix.Munmap(piece) // the first error is the one that matters
		return os.NewSyscallError("mmap", err)
	}
	m.pieces, m.size = append(m.pieces, piece), size
	return nil
}

// Bytes returns a range of the file that lies within one slab. It is good while the Runner is.
func (m *Memory) Bytes(offset, size int64) ([]byte, error) {
	at := offset
	for _, piece := range m.pieces {
		if at >= 0 && size >= 0 && size <= int64(len(piece))-at {
			return piece[at : at+size : at+size], nil
		}
		at -= int64(len(piece))
	}
	return nil, fmt.Errorf("%d bytes at offset %d are not in one mapping of the memory file", size, offset)
}

// close fails only for a mapping or descriptor that does not exist, so it has no error to give.
func (m *Memory) close() {
	for _, piece := range m.pieces {
		_ = unix.Munmap(piece)
	}
	_ = unix.Close(m.fd)
	*m = Memory{fd: -1}
}
