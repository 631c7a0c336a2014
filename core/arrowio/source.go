package arrowio

import (
	"bytes"
	"encoding/binary"
	"io"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/ipc"
	"github.com/apache/arrow-go/v18/arrow/memory"

	"github.com/stoa-ecs/stoa/core"
)

// continuation starts each message of a file or a stream.
const continuation = "\xff\xff\xff\xff"

// A source is an IPC file or stream whose sizes have been checked, and of which nothing is unpacked yet.
type source struct {
	volume
	data     []byte
	batches  int
	messages []message // of a stream; a file lists its own in its footer
}

type message struct{ metadata, body []byte }

func scan(data []byte) (s *source, err error) {
	defer catchDamage(&err)
	s = &source{data: data}
	switch {
	case bytes.HasPrefix(data, ipc.Magic):
		return s, s.scanFile()
	case bytes.HasPrefix(data, []byte(continuation)):
		return s, s.scanStream()
	}
	return nil, problem(core.ErrCorrupt, "this is no Arrow IPC file or stream: it has %d bytes, and starts with %q", len(data), data[:min(len(data), 6)])
}

// scanFile goes by the footer, since not every writer puts a valid stream before it.
func (s *source) scanFile() error {
	end := len(s.data) - len(ipc.Magic) - 4
	if end < len(ipc.Magic) || !bytes.HasSuffix(s.data, ipc.Magic) {
		return problem(core.ErrCorrupt, "the file is cut: it ends after %d bytes, with no footer", len(s.data))
	}
	unclaimed := int64(end) - int64(binary.LittleEndian.Uint32(s.data[end:]))
	if unclaimed < 0 {
		return damaged("its footer is longer than it")
	}
	contents, footer := s.data[:unclaimed], rootTable(s.data[unclaimed:end])
	if err := checkSchema(footer.child(footerSchema)); err != nil {
		return err
	}
	for _, list := range []struct{ slot, header int }{{footerDictionaries, headerDictionary}, {footerBatches, headerBatch}} {
		for blocks := footer.vector(list.slot, 24); len(blocks) > 0; blocks = blocks[24:] {
			offset := int64At(blocks, 0)
			m, size := nextMessage(contents[offset:])
			if unclaimed -= int64(size); m.metadata == nil || unclaimed < 0 || m.header() != list.header {
				return damaged("its footer lists a batch at byte %d that is not there", offset)
			}
			if err := s.add(m); err != nil {
				return err
			}
		}
	}
	return nil
}

// scanStream accepts a stream that ends between two messages, as that of a recorder does after a kill.
func (s *source) scanStream() error {
	for at := 0; at < len(s.data); {
		m, size := nextMessage(s.data[at:])
		switch {
		case size == 0:
			err := problem(core.ErrCorrupt, "the stream is cut after %d whole frames, which end at byte %d of %d", s.batches, at, len(s.data))
			err.Hint = "to read those, pass io.LimitReader(src, that byte)"
			return err
		case m.metadata == nil && at+size < len(s.data):
			return damaged("%d bytes follow the end of the stream", len(s.data)-at-size)
		case m.metadata == nil && at > 0:
			return nil
		case m.metadata == nil || (m.header() == headerSchema) != (at == 0):
			return damaged("a stream starts with its schema, and has only one")
		}
		if err := s.add(m); err != nil {
			return err
		}
		s.messages, at = append(s.messages, m), at+size
	}
	return nil
}

// nextMessage returns the message that data starts with, and its size, which is 0 if it is not all there. The mark
// at the end of a stream has no metadata.
func nextMessage(data []byte) (m message, size int) {
	const prefix = len(continuation) + 4
	if len(data) < prefix {
		return message{}, 0
	}
	if string(data[:len(continuation)]) != continuation {
		panic("a message does not start with the continuation mark")
	}
	length, rest := int64(binary.LittleEndian.Uint32(data[len(continuation):])), data[prefix:]
	if length == 0 {
		return message{}, prefix
	} else if length > int64(len(rest)) {
		return message{}, 0
	}
	m.metadata, rest = rest[:length:length], rest[length:]
	if length = rootTable(m.metadata).GetInt64Slot(entry(messageBodyLength), 0); length > int64(len(rest)) {
		return message{}, 0
	}
	m.body = rest[:length:length]
	return m, prefix + len(m.metadata) + len(m.body)
}

func (m message) header() int { return int(rootTable(m.metadata).GetByteSlot(entry(messageType), 0)) }

func (s *source) add(m message) error {
	root := rootTable(m.metadata)
	newWalk(root).pairs(root, messageMetadata)
	batch := root.child(messageHeader)
	switch m.header() {
	case headerSchema:
		return checkSchema(batch)
	case headerDictionary:
		batch = batch.child(dictionaryData)
	case headerBatch:
	default:
		return damaged("a message has the type %d, which is not that of a table", m.header())
	}
	v, err := measureBatch(batch, m.body)
	s.bytes, s.unpacked = s.bytes+v.bytes, s.unpacked+v.unpacked
	if m.header() == headerBatch {
		s.rows, s.batches = s.rows+v.rows, s.batches+1
	}
	return err
}

// A batchReader yields record batches, each good until the next, and then io.EOF. Their buffers stay good.
type batchReader interface {
	Schema() *arrow.Schema
	Read() (arrow.RecordBatch, error)
}

// open may unpack dictionaries. The buffers that are not packed are views of the source.
func (s *source) open(mem memory.Allocator) (batchReader, error) {
	if s.messages == nil {
		return ipc.NewMappedFileReader(s.data, ipc.WithAllocator(mem), ipc.WithBodySizeLimit(0), ipc.WithMetadataSizeLimit(0))
	}
	return ipc.NewReaderFromMessageReader(&messageQueue{s.messages}, ipc.WithAllocator(mem))
}

// A messageQueue is an ipc.MessageReader that copies nothing.
type messageQueue struct{ rest []message }

func (q *messageQueue) Message() (*ipc.Message, error) {
	if len(q.rest) == 0 {
		return nil, io.EOF
	}
	m := q.rest[0]
	q.rest = q.rest[1:]
	return ipc.NewMessage(memory.NewBufferBytes(m.metadata), memory.NewBufferBytes(m.body)), nil
}

func (*messageQueue) Retain()  {}
func (*messageQueue) Release() {}
