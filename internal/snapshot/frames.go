package snapshot

import (
	"cmp"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"strings"

	"github.com/zeebo/xxh3"

	"github.com/stoa-ecs/stoa/internal/fault"
)

const (
	magic   = "\x89STOA\r\n\x1a"
	version = 2 // that is written; all earlier ones are read
	// maxFrame is the longest payload of a frame. It is checked while it is still in the cache.
	maxFrame = 1 << 17
)

var le = binary.LittleEndian

// corrupt reports a file that is cut, damaged or inconsistent.
func corrupt(format string, args ...any) *fault.Report {
	return fault.New(fault.ErrCorrupt, "", format, args...)
}

// mismatch reports a file that does not fit the program. It copies the names, which may be views of the file.
func mismatch(name, field, format string, args ...any) *fault.Report {
	return &fault.Report{Kind: fault.ErrSchema, Component: strings.Clone(name), Field: strings.Clone(field), Detail: fmt.Sprintf(format, args...)}
}

func outOfMemory(cause error) *fault.Report { return fault.OutOfMemory("", 0, cause) }

var bigEndian = binary.NativeEndian.Uint16([]byte{1, 0}) != 1

// littleEndian returns an error on a machine whose columns are not in the file's byte order.
func littleEndian() *fault.Report {
	if bigEndian {
		return fault.Wrap(nil, "", fmt.Errorf("files and hashes on a big-endian machine: %w", errors.ErrUnsupported))
	}
	return nil
}

// frameWriter writes each payload as one frame. After an error it does nothing.
//
// Each checksum is seeded with the one before, so that frames cannot be reordered or mixed with another file's,
// as they are when a save over an older file is cut off.
type frameWriter struct {
	dst  io.Writer
	sum  uint64 // the latest checksum
	word [8]byte
	err  *fault.Report
}

func (f *frameWriter) header() {
	b := le.AppendUint32([]byte(magic), version)
	f.sum = xxh3.Hash(b)
	f.raw(le.AppendUint64(b, f.sum))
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
		f.err = fault.Wrap(nil, "", err)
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
	err    *fault.Report
}

func (f *frameReader) fail(err *fault.Report) { f.err = cmp.Or(f.err, err) }

func (f *frameReader) raw(b []byte) {
	if f.err != nil {
		return
	}
	switch _, err := io.ReadFull(f.src, b); err {
	case nil:
	case io.EOF, io.ErrUnexpectedEOF:
		f.err = corrupt("the file is cut short")
	default:
		f.err = fault.Wrap(nil, "", err)
	}
}

func (f *frameReader) header() {
	got := append([]byte(magic), make([]byte, 4+8)...) // so that a file that ends within the magic is only cut
	f.raw(got[:len(magic)])
	if string(got[:len(magic)]) != magic && (f.err == nil || f.err.Kind == fault.ErrCorrupt) {
		f.err = corrupt("it is not a Stoa snapshot, or was copied as text")
	}
	f.raw(got[len(magic):])
	f.sum = le.Uint64(got[len(got)-8:])
	f.format = le.Uint32(got[len(magic):])
	switch {
	case xxh3.Hash(got[:len(got)-8]) != f.sum:
		f.fail(corrupt("the header's checksum is wrong"))
	case f.format == 0 || f.format > version:
		f.fail(mismatch("", "", "the file has format version %d, and this release reads up to version %d", f.format, version).
			Advise("load it with a later release"))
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

func (f *frameReader) u32() uint32 {
	f.read(f.count[:4])
	return le.Uint32(f.count[:])
}

func (f *frameReader) u64() uint64 {
	f.read(f.count[:])
	return le.Uint64(f.count[:])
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
