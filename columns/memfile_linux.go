package columns

import (
	"os"

	"golang.org/x/sys/unix"
)

func createMemoryFile() (*os.File, error) {
	const name = "stoa" // only a label in /proc
	fd, err := unix.MemfdCreate(name, unix.MFD_CLOEXEC|unix.MFD_ALLOW_SEALING)
	if err != nil {
		return nil, os.NewSyscallError("memfd_create", err)
	}
	// A process that cut the file short would make every other one fault.
	if _, err := unix.FcntlInt(uintptr(fd), unix.F_ADD_SEALS, unix.F_SEAL_SHRINK|unix.F_SEAL_SEAL); err != nil {
		unix.Close(fd)
		return nil, os.NewSyscallError("fcntl", err)
	}
	return os.NewFile(uintptr(fd), "memfd:"+name), nil
}

func reservePages(f *os.File, offset, size int64) error { return fallocate(f, 0, offset, size) }

func releasePages(f *os.File, offset, size int64) error {
	return fallocate(f, unix.FALLOC_FL_PUNCH_HOLE|unix.FALLOC_FL_KEEP_SIZE, offset, size)
}

func fallocate(f *os.File, mode uint32, offset, size int64) error {
	for {
		if err := unix.Fallocate(int(f.Fd()), mode, offset, size); err != unix.EINTR {
			return os.NewSyscallError("fallocate", err)
		}
	}
}
