package arrowio

import (
	"bufio"
	"bytes"
	"errors"
	"io"
	"iter"
	"math"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/ipc"

	"github.com/stoa-ecs/stoa/core"
)

const (
	// Smaller spans share a batch, since each batch costs every reader time for each column.
	smallSpan = 256 << 10
	// Some readers refuse a batch that is much larger.
	largeBatch = 16 << 20

	writeBuffer = 32 << 10
)

// Write writes an Arrow IPC file, also known as Feather, with a row for each entity that q matches, in the order of
// a pass. Its columns are the handles and the components that q reads or writes, whatever the rows are. A dead handle
// in a field is written as 0.
//
// Write makes a pass over q, so it works where [core.Query.Spans] does, and moves the cursor of a change filter.
// Two columns of one name are [core.ErrSchema], and a string that is not UTF-8 is [core.ErrInvalid]. After an error,
// what dst got is no valid file.
func Write(dst io.Writer, q *core.Query) error { return during("arrowio.Write", write(dst, q)) }

var errNilWriter = problem(core.ErrInvalid, "the writer is nil")

func write(dst io.Writer, q *core.Query) error {
	if dst == nil {
		return errNilWriter
	}
	f, err := newFrame(q)
	if err != nil {
		return err
	}
	if buffer, ok := dst.(*bytes.Buffer); ok && f.world.Err() == nil {
		reserve(buffer, int64(q.Count())*int64(f.width))
	}
	out := bufio.NewWriterSize(dst, writeBuffer)
	file, err := ipc.NewFileWriter(out, ipc.WithSchema(f.schema))
	if err != nil {
		return err
	}
	var waiting int64
	flush := func() error {
		if f.rows == 0 {
			return nil
		}
		defer f.reset()
		waiting = 0
		return file.Write(f.batch())
	}
	err = f.pass(q, largeBatch, func(s core.Span, size int64) error {
		if size >= smallSpan {
			if err := flush(); err != nil {
				return err
			}
		}
		if err := f.add(s); err != nil {
			return err
		}
		if waiting += size; waiting >= smallSpan {
			return flush()
		}
		return nil
	})
	if err == nil {
		err = flush()
	}
	if err != nil {
		return err
	}
	if err := file.Close(); err != nil {
		return err
	}
	return out.Flush()
}

// reserve saves a buffer from growing by steps, which would take longer than all the rest of Write.
func reserve(buffer *bytes.Buffer, size int64) {
	if size > int64(buffer.Available()) && size < math.MaxInt/4 {
		buffer.Grow(int(size + size/16))
	}
}

// Schema returns the schema of what [Write] and [Batches] give for q. It depends on the terms alone.
func Schema(q *core.Query) (*arrow.Schema, error) {
	f, err := newFrame(q)
	if err != nil {
		return nil, during("arrowio.Schema", err)
	}
	return f.schema, nil
}

// Batches returns a pass over q that yields what [Write] would write, as a record batch for each span, or for each
// GiB of it. An error ends the pass.
//
// Columns of numbers and of arrays of numbers are views of the world: they must not be written, show later writes,
// and are good until rows move. A batch needs no Release.
func Batches(q *core.Query) iter.Seq2[arrow.RecordBatch, error] {
	return func(yield func(arrow.RecordBatch, error) bool) {
		f, err := newFrame(q)
		if err == nil {
			err = f.pass(q, 1<<30, func(s core.Span, _ int64) error {
				defer f.abandon()
				if err := f.add(s); err != nil {
					return err
				} else if !yield(f.batch(), nil) {
					return errStopped
				}
				return nil
			})
		}
		if err != nil && err != errStopped {
			yield(nil, during("arrowio.Batches", err))
		}
	}
}

var errStopped = errors.New("the loop was left")
