package cluster

import (
	"errors"
	"fmt"
	"io/fs"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strings"

	"github.com/stoa-ecs/stoa/core/internal/errs"
)

// A draft is a hidden directory in which one job prepares files, beside those that they are to replace.
//
// Drafts keep jobs apart without locks, which a cluster's file system may lack, or keep for a node that has died. A job changes
// what others can see only by renames out of its draft or into it, and before that it removes the drafts of the others. Their renames
// then fail, whether they are alive or not.
type draft struct {
	op, dir string
	subject string // drafts of different subjects replace different files
	id      int64
}

func (d draft) prefix() string { return "." + d.subject + ".draft-" }

func (d draft) name() string { return fmt.Sprintf("%s%016x", d.prefix(), d.id) }

// path returns that of a file in the draft.
func (d draft) path(names ...string) string {
	return filepath.Join(d.dir, d.name(), filepath.Join(names...))
}

func newDraft(op, dir, subject string) (draft, error) {
	d := draft{op, dir, subject, rand.Int64()}
	return d, os.Mkdir(d.path(), 0o777)
}

// exclude removes the other drafts of the subject. Of two jobs that call it at once, at most one keeps its draft.
func (d draft) exclude() error {
	return d.discardWhere(func(name string) bool {
		return name != d.name() && len(name) == len(d.name()) && strings.HasPrefix(name, d.prefix())
	})
}

// discardWhere removes files and directories beside the draft. Each vanishes from there at once.
func (d draft) discardWhere(unwanted func(name string) bool) error {
	entries, err := os.ReadDir(d.dir)
	if err != nil {
		return err
	}
	for _, entry := range entries {
		if !unwanted(entry.Name()) {
			continue
		}
		trash := d.path(entry.Name() + ".old")
		if err := rename(filepath.Join(d.dir, entry.Name()), trash); err != nil && !errors.Is(err, fs.ErrNotExist) {
			return err
		}
		if err := os.RemoveAll(trash); err != nil {
			return err
		}
	}
	_, err = os.Stat(d.path()) // if the draft is gone, so that nothing could move, the caller must not go on
	return err
}

// publish moves a file or a directory out of the draft, and gives it a name there.
func (d draft) publish(name, as string) error { return rename(d.path(name), filepath.Join(d.dir, as)) }

// rename is a variable so that tests can stop a job between two steps.
var rename = os.Rename

// lost reports whether the draft is not there.
func (d draft) lost() bool {
	_, err := os.Stat(d.path())
	return errors.Is(err, fs.ErrNotExist)
}

// explain replaces an error that comes from the loss of the draft.
func (d draft) explain(err error) error {
	if err != nil && d.lost() {
		return contested(d.op, d.dir)
	}
	return err
}

// end removes the draft, and explains the error of the work on it.
func (d draft) end(err error) error {
	if err != nil {
		err = d.explain(err)
		os.RemoveAll(d.path()) // other ranks may still be writing there, and the next job removes what is left
		return err
	}
	return os.RemoveAll(d.path())
}

func contested(op, path string) error {
	return errs.Invalid(op, "let that job go on, or give each job a path of its own", "another job is writing to %s", path)
}
