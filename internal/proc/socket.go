//go:build linux || darwin

package proc

import (
	"encoding/binary"
	"errors"
	"io"
	"os"
	"syscall"
	"time"

	"golang.org/x/sys/unix"
)

// socket is one end of a blocking socket pair. A blocking file stays out of the runtime's poller, which would add a
// thread switch to every wake-up.
type socket struct{ *os.File }

// message goes from the parent to a worker. Its kind is in the low bits, above which is a memory file's id.
type message uint64

const (
	wakeUp message = iota
	attach         // comes with the file's descriptor
	detach

	kindBits = 2
)

func about(kind message, memory uint64) message { return kind | message(memory<<kindBits) }

func (m message) encode(dst []byte) []byte { return binary.NativeEndian.AppendUint64(dst, uint64(m)) }

func (m message) kind() message  { return m & (1<<kindBits - 1) }
func (m message) memory() uint64 { return uint64(m >> kindBits) }

// socketPair returns the parent's end, on which a send gives up after timeout, and the worker's.
func socketPair(timeout time.Duration) (socket, *os.File, error) {
	syscall.ForkLock.RLock() // no other child may inherit the pair
	fds, err := unix.Socketpair(unix.AF_UNIX, unix.SOCK_STREAM, 0)
	if err == nil {
		unix.CloseOnExec(fds[0])
		unix.CloseOnExec(fds[1])
	}
	syscall.ForkLock.RUnlock()
	if err != nil {
		return socket{}, nil, os.NewSyscallError("socketpair", err)
	}
	ours, theirs := os.NewFile(uintptr(fds[0]), "socket to a worker"), os.NewFile(uintptr(fds[1]), "worker socket")
	limit := unix.NsecToTimeval(min(timeout, time.Hour).Nanoseconds())
	if err := unix.SetsockoptTimeval(fds[0], unix.SOL_SOCKET, unix.SO_SNDTIMEO, &limit); err != nil {
		return socket{}, nil, errors.Join(os.NewSyscallError("setsockopt", err), ours.Close(), theirs.Close())
	}
	return socket{ours}, theirs, nil
}

// uninterrupted repeats a system call until no signal cuts it short.
func uninterrupted(call func() (int, error)) (int, error) {
	for {
		if n, err := call(); err != unix.EINTR {
			return max(n, 0), err
		}
	}
}

// send sends an encoded message, with file unless that is nil.
func (s socket) send(data []byte, file *os.File) (err error) {
	sent := 0
	if file != nil {
		rights := unix.UnixRights(int(file.Fd()))
		sent, err = uninterrupted(func() (int, error) { return unix.SendmsgN(int(s.Fd()), data, rights, nil, 0) })
	}
	if err == nil {
		_, err = s.Write(data[sent:])
	}
	return err
}

// receive waits for a message. The descriptor is -1 if none came with it.
func (s socket) receive() (m message, fd int, err error) {
	var data [8]byte
	rights := make([]byte, unix.CmsgSpace(4))
	var rightsSize int
	n, err := uninterrupted(func() (n int, err error) {
		n, rightsSize, _, _, err = unix.Recvmsg(int(s.Fd()), data[:], rights, 0)
		return n, err
	})
	if err == nil {
		_, err = io.ReadFull(s, data[n:])
	}
	if err != nil {
		return 0, -1, err
	}
	m, fd = message(binary.NativeEndian.Uint64(data[:])), -1
	// A process that is out of descriptors gets the message without its file.
	if parts, _ := unix.ParseSocketControlMessage(rights[:rightsSize]); len(parts) == 1 {
		if fds, _ := unix.ParseUnixRights(&parts[0]); len(fds) == 1 {
			fd = fds[0]
			unix.CloseOnExec(fd)
		}
	}
	return m, fd, nil
}
