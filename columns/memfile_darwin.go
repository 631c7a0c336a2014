package columns

import (
	"os"

	"golang.org/x/sys/unix"
)

func createMemoryFile() (*os.File, error) {
	f, err := os.CreateTemp("", "stoa")
	if err != nil {
		return nil, err
	}
	if err := os.Remove(f.Name()); err != nil {
		f.Close()
		return nil, err
	}
	return f, nil
}

// reservePages writes zeros, because F_PREALLOCATE works only at the end of a file and cannot fill a hole.
func reservePages(f *os.File, offset, size int64) error {
	_, err := f.WriteAt(make([]byte, size), offset)
	return err
}

func releasePages(f *os.File, offset, size int64) error {
	// F_PUNCHHOLE takes an fpunchhole_t, which is laid out like the first four fields of an fstore_t.
	hole := unix.Fstore_t{Offset: offset, Length: size}
	return os.NewSyscallError("fcntl", unix.FcntlFstore(f.Fd(), unix.F_PUNCHHOLE, &hole))
}
