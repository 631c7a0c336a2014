package main

import (
	"errors"
	"fmt"
	"os"

	"github.com/stoa-ecs/stoa/core"
	"github.com/stoa-ecs/stoa/core/arrowio"
)

// everything matches each entity that is not disabled, and reads all that it has.
func (o *options) everything(w *core.World) *core.Query {
	return w.Query(core.Optional(o.scene.Components...))
}

// A recording is the file of -record. The nil recording records nothing.
type recording struct {
	file     *os.File
	recorder *arrowio.Recorder
}

// startRecording writes the state before the first step as the first frame.
func (o *options) startRecording(w *core.World) (*recording, error) {
	if o.record == "" {
		return nil, nil
	}
	file, err := os.Create(o.record)
	if err != nil {
		return nil, fmt.Errorf("-record: %w", err)
	}
	recorder, err := arrowio.NewRecorder(file, o.everything(w))
	if err == nil {
		err = recorder.Record()
	}
	r := &recording{file, recorder}
	if err != nil {
		return nil, r.named(errors.Join(err, file.Close()))
	}
	return r, nil
}

func (r *recording) frame() error {
	if r == nil {
		return nil
	}
	return r.named(r.recorder.Record())
}

func (r *recording) close() error {
	if r == nil {
		return nil
	}
	return r.named(errors.Join(r.recorder.Close(), r.file.Close()))
}

func (r *recording) named(err error) error {
	if err != nil {
		return fmt.Errorf("-record %s: %w", r.file.Name(), err)
	}
	return nil
}
