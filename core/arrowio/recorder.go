package arrowio

import (
	"bufio"
	"io"
	"math"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/ipc"
	"github.com/apache/arrow-go/v18/arrow/memory"

	"github.com/stoa-ecs/stoa/core"
)

// A Recorder appends frames to an Arrow IPC stream. A frame is one record batch of what [Write] would write, after a
// column "tick". It has reached the writer when [Recorder.Record] returns, so if the process is killed, a file is
// readable up to its last whole frame.
//
// A Recorder keeps memory for a copy of its largest frame. It is for one goroutine at a time.
type Recorder struct {
	out    *bufio.Writer // after a failure it fails for good, so nothing follows half a frame
	query  *core.Query
	frame  *frame
	ticks  []uint64
	closed bool
}

// NewRecorder starts a stream of what q reads, and writes its schema. Give it the file itself, with no buffer between.
func NewRecorder(dst io.Writer, q *core.Query) (*Recorder, error) {
	const op = "arrowio.NewRecorder"
	if dst == nil {
		return nil, during(op, errNilWriter)
	}
	f, err := newFrame(q, arrow.Field{Name: tickColumn, Type: arrow.PrimitiveTypes.Uint64})
	if err != nil {
		return nil, during(op, err)
	}
	r := &Recorder{out: bufio.NewWriterSize(dst, writeBuffer), query: q, frame: f}
	if err := r.send(ipc.GetSchemaPayload(f.schema, memory.DefaultAllocator)); err != nil {
		return nil, during(op, err)
	}
	return r, nil
}

// Record appends the rows that the query matches now, with the tick of [core.World.FixedTime]. It works and fails
// where [Write] does. A frame that is refused leaves the stream as it was. Once the writer has failed, every call does.
func (r *Recorder) Record() error { return during("Recorder.Record", r.record()) }

func (r *Recorder) record() error {
	if r.closed {
		return problem(core.ErrClosed, "the recorder is closed")
	}
	f := r.frame
	defer f.reset()
	if err := f.pass(r.query, math.MaxInt64, func(s core.Span, _ int64) error { return f.add(s) }); err != nil {
		return err
	}
	tick := f.world.FixedTime().Tick
	r.ticks = r.ticks[:0]
	for range f.rows {
		r.ticks = append(r.ticks, tick)
	}
	ticks := newArray(arrow.PrimitiveTypes.Uint64, f.rows, nulls{}, [][]byte{arrow.GetBytes(r.ticks)})
	payload, err := ipc.GetRecordBatchPayload(f.batch(ticks))
	if err != nil {
		return err
	}
	return r.send(payload)
}

func (r *Recorder) send(p ipc.Payload) error {
	defer p.Release()
	if _, err := p.WritePayload(r.out); err != nil {
		return err
	}
	return r.out.Flush()
}

// Close marks the end of the stream, and leaves the writer open. A second call writes nothing.
func (r *Recorder) Close() error {
	if !r.closed {
		r.closed, r.frame, r.ticks = true, nil, nil
		r.out.WriteString(continuation + "\x00\x00\x00\x00") // Flush reports a failure
	}
	return during("Recorder.Close", r.out.Flush())
}
