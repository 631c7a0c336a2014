//go:build unix

package kerneltest

import (
	"errors"

	"golang.org/x/sys/unix"
)

// guarded returns at least size bytes with an inaccessible page on each side.
func guarded(size int) (mem []byte, free func() error, err error) {
	page := unix.Getpagesize()
	size = (size/page + 1) * page
	all, err := unix.Mmap(-1, 0, size+2*page, unix.PROT_NONE, unix.MAP_ANON|unix.MAP_PRIVATE)
	if err != nil {
		return nil, nil, err
	}
	mem = all[page : page+size]
	if err := unix.Mprotect(mem, unix.PROT_READ|unix.PROT_WRITE); err != nil {
		return nil, nil, errors.Join(err, unix.Munmap(all))
	}
	return mem, func() error { return unix.Munmap(all) }, nil
}
