package snapshot

import (
	"encoding/binary"
	"errors"
	"fmt"
	"io"

	"github.com/zeebo/xxh3"
)

const (
	magic   = "\x89STOA\r\n\x1a"
	version = 2 // that is written; all earlier ones are read
	// maxFrame is the longest payload of a frame. It is checked while it is still in the cache.
	maxFrame = 1 << 17
)

var le = binary.LittleEndian

// Corrupt is the error for a file that is cut, damaged or inconsistent.
type Corrupt string

func (c Corrupt) Error() string { return string(c) }

func corrupt(format string, args ...any) error { return Corrupt(fmt.Sprintf(format, args...)) }

// IOError is an error of the caller's reader or writer.
type IOError struct{ Err error }

func (e IOError) Error() string { return e.Err.Error() }

var bigEndian = binary.NativeEndian.Uint16([]byte{1, 0}) != 1

// littleEndian returns an error on a machine whose columns are not in the file's byte order.
func littleEndian() error {
	if bigEndian {
		return IOError{fmt.Errorf("files and hashes on a big-endian machine: %w", errors.ErrUnsupported)}
	}
	return nil
}

func header() []byte {
	b := le.AppendUint32([]byte(magic), version)
	return le.AppendUint64(b, xxh3.Hash(b))
}

// frameWriter writes each payload as one frame. After an error it does nothing.
//
// Each checksum is seeded with the one before, so that frames cannot be reordered or mixed with another file's,
// as they are when a save over an older file is cut off.
type frameWriter struct {
	dst  io.Writer
	sum  uint64 // the latest checksum
	word [8]byte
	err  error
}

func (f *frameWriter) header() {
	b := header()
	f.raw(b)
	f.sum = le.Uint64(b[len(b)-8:])
}

func (f *frameWriter) raw(b []byte) {
	if f.err != nil || len(b) == 0 {
		return
	}
	n, err := f.dst.Write(b)
	if err == nil && n < len(b) {
		err = io.ErrShortWrite
	}
	if err != nil {
		f.err = IOError{err}
	}
}

func (f *frameWriter) frame(payload []byte) {
	if f.err == nil {
		f.raw(le.AppendUint32(f.word[:0], uint32(len(payload))))
		f.raw(payload)
		f.sum = xxh3.HashSeed(payload, f.sum)
		f.raw(le.AppendUint64(f.word[:0], f.sum))
	}
}

// frameReader yields only bytes whose checksum is good, and never reads past the last frame. After an error it
// yields nothing.
type frameReader struct {
	src    io.Reader
	format uint32 // the version of the file
	frames uint64
	sum    uint64 // the latest checksum
	taken  int64  // bytes of payload so far
	buffer []byte // has room for a frame
	rest   []byte // of the frame in buffer
	word   [8]byte
	count  [8]byte // for a number of the body, during which a frame may need word
	err    error
}

func (f *frameReader) fail(err error) {
	if f.err == nil {
		f.err = err
	}
}

func (f *frameReader) raw(b []byte) {
	if f.err != nil {
		return
	}
	switch _, err := io.ReadFull(f.src, b); err {
	case nil:
	case io.EOF, io.ErrUnexpectedEOF:
		f.err = corrupt("the file is cut short")
	default:
		f.err = IOError{err}
	}
}

func (f *frameReader) header() {
	got := header()
	f.raw(got[:len(magic)])
	if string(got[:len(magic)]) != magic && !errors.As(f.err, new(IOError)) {
		f.err = corrupt("it is not a Stoa snapshot, or was copied as text")
	}
	f.raw(got[len(magic):])
	f.sum = le.Uint64(got[len(got)-8:])
	f.format = le.Uint32(got[len(magic):])
	switch {
	case xxh3.Hash(got[:len(got)-8]) != f.sum:
		f.fail(corrupt("the header's checksum is wrong"))
	case f.format == 0 || f.format > version:
		f.fail(&Refusal{
			Reason: fmt.Sprintf("the file has format version %d, and this release reads up to version %d", f.format, version),
			Hint:   "load it with a later release",
		})
	}
}

// frame reads the next payload: into dst if it fits there, which saves a copy, and otherwise into f.rest. It
// returns the payload's length, and how much of it went into dst.
func (f *frameReader) frame(dst []byte) (length, direct int) {
	f.raw(f.word[:4])
	if f.err != nil {
		return 0, 0
	}
	if le.Uint32(f.word[:]) > maxFrame {
		f.err = corrupt("frame %d is longer than %d bytes", f.frames, maxFrame)
		return 0, 0
	}
	length = int(le.Uint32(f.word[:]))
	var payload []byte
	if length <= len(dst) {
		payload, direct = dst[:length], length
	} else {
		f.buffer = sized(f.buffer, length)
		payload, f.rest = f.buffer, f.buffer
	}
	f.raw(payload)
	f.sum = xxh3.HashSeed(payload, f.sum)
	f.raw(f.word[:])
	if f.sum != le.Uint64(f.word[:]) {
		f.fail(corrupt("the checksum of frame %d is wrong", f.frames))
	}
	f.frames++
	f.taken += int64(length)
	return length, direct
}

// read fills dst, with zeros after an error.
func (f *frameReader) read(dst []byte) {
	for rest := dst; len(rest) > 0 && f.err == nil; {
		n := copy(rest, f.rest)
		f.rest = f.rest[n:]
		if n == 0 {
			var length int
			if length, n = f.frame(rest); length == 0 {
				f.fail(corrupt("the file ends before its contents do"))
			}
		}
		rest = rest[n:]
	}
	if f.err != nil {
		clear(dst)
	}
}

// end reads the empty frame that ends a file.
func (f *frameReader) end() {
	if len(f.rest) == 0 {
		if length, _ := f.frame(nil); length == 0 {
			return
		}
	}
	f.fail(corrupt("the file goes on after its contents"))
}
