package cluster

import (
	"bufio"
	"errors"
	"fmt"
	"io"
	"os"
	"runtime"
	"strings"

	"github.com/stoa-ecs/stoa/core/internal/errs"
)

func partName(rank int, extension string) string { return fmt.Sprintf("part-%05d%s", rank, extension) }

// unfinished stands in for the first part while the others are replaced. With its bytes that are not UTF-8 and
// its open quote, it is no valid Arrow, Parquet, JSON or CSV.
const unfinished = "\"\xff\x00 This data set is not whole: its parts were being replaced. Write it again.\n"

// WriteParts has each rank write one file of a data set, such as part-00002.arrow, in a directory that all can reach. It makes
// the directory if need be. Once all files are whole, they replace the parts with that extension that were there. Meanwhile the first
// part is a short note that is no valid file of data, so that after a kill the directory does not read as a mix of two sets.
//
// It is collective. It is [core.ErrInvalid] if the extension is neither empty nor a dot and a name,
// or if another job starts to write the same parts before it is done.
func (c *Cluster) WriteParts(dir, extension string, write func(io.Writer) error) error {
	const op = "WriteParts"
	c.begin(op, 0)
	if extension != "" && extension[0] != '.' || strings.ContainsAny(extension, `/\`) {
		return c.fail(errs.Invalid(op, `give one like ".arrow"`, "%q is not the extension of a file's name", extension))
	}
	return c.fail(c.withDraft(op, dir, "part"+extension, func(d draft) error {
		// Without the extension, no pattern that a reader gives finds these.
		if err := c.writeEach(d, func(rank int) string { return partName(rank, "") }, write); err != nil || c.rank > 0 {
			return err
		}
		return replaceParts(d, extension, c.Size())
	}))
}

func replaceParts(d draft, extension string, ranks int) error {
	const note = "unfinished"
	err := writeFile(d.path(note), func(out io.Writer) error {
		_, err := io.WriteString(out, unfinished)
		return err
	})
	if err != nil {
		return err
	}
	publish := func(rank int) error { return d.publish(partName(rank, ""), partName(rank, extension)) }
	return inTurn(
		func() error { return d.publish(note, partName(0, extension)) },
		func() error { return syncDir(d.dir) },
		func() (err error) {
			for rank := 1; rank < ranks && err == nil; rank++ {
				err = publish(rank)
			}
			return err
		},
		func() error {
			return d.discardWhere(func(name string) bool {
				var rank int
				_, err := fmt.Sscanf(strings.TrimSuffix(name, extension), "part-%d", &rank)
				return err == nil && name == partName(rank, extension) && rank >= ranks
			})
		},
		func() error { return syncDir(d.dir) },
		func() error { return publish(0) },
		func() error { return syncDir(d.dir) },
	)
}

// withDraft calls work on all ranks with one draft, which excludes other jobs. It returns when all are done.
func (c *Cluster) withDraft(op, dir, subject string, work func(draft) error) (err error) {
	if err := os.MkdirAll(dir, 0o777); err != nil {
		return err
	}
	d := draft{op: op, dir: dir, subject: subject}
	if c.rank == 0 {
		if d, err = newDraft(op, dir, subject); err != nil {
			return err
		}
		if err := d.exclude(); err != nil {
			return d.end(err)
		}
	}
	d.id = c.fromFirst(d.id)
	if c.rank == 0 {
		err = d.end(work(d))
	} else {
		err = work(d)
	}
	if err == nil {
		c.barrier()
	}
	return err
}

// writeEach has each rank write a file in the draft, and returns when all are on the disk.
func (c *Cluster) writeEach(d draft, name func(rank int) string, write func(io.Writer) error) error {
	if c.rank > 0 && d.lost() {
		return errs.Invalid(d.op, "give all ranks one directory, on a file system that they share, and each job its own",
			"the part of rank %d has no place in %s: rank 0 sees another directory there, or another job is writing to it", c.rank, d.dir)
	}
	if err := writeFile(d.path(name(c.rank)), write); err != nil {
		return d.explain(err)
	}
	c.barrier()
	return nil
}

// inTurn stops at the first step that fails.
func inTurn(steps ...func() error) error {
	for _, step := range steps {
		if err := step(); err != nil {
			return err
		}
	}
	return nil
}

// writeFile returns when the file is on the disk. After an error there is none.
func writeFile(path string, write func(io.Writer) error) error {
	file, err := os.Create(path)
	if err != nil {
		return err
	}
	out := bufio.NewWriter(file)
	if err = write(out); err == nil {
		err = errors.Join(out.Flush(), file.Sync())
	}
	if err = errors.Join(err, file.Close()); err != nil {
		os.Remove(path)
	}
	return err
}

// syncDir puts a directory's names on the disk. Windows has no such call.
func syncDir(path string) error {
	dir, err := os.Open(path)
	if err != nil {
		return err
	}
	if runtime.GOOS != "windows" {
		err = dir.Sync()
	}
	return errors.Join(err, dir.Close())
}
