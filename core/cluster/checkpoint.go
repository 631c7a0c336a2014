package cluster

import (
	"bufio"
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/stoa-ecs/stoa/core"
	"github.com/stoa-ecs/stoa/core/internal/errs"
)

// A checkpoint is a directory. Its manifest names a generation, which is a directory with an ordinary snapshot of each rank.
const manifestName, snapshotExtension = "checkpoint.json", ".stoa"

// snapshotsName is that of a generation while it is in a draft.
const snapshotsName = "snapshots"

type manifest struct {
	Version    int   `json:"version"`
	Generation int64 `json:"generation"`
	Ranks      int   `json:"ranks"`
}

func generationName(n int64) string { return fmt.Sprintf("generation-%d", n) }

// readManifest returns the zero manifest if there is none.
func readManifest(op, dir string) (m manifest, err error) {
	path := filepath.Join(dir, manifestName)
	data, err := os.ReadFile(path)
	if errors.Is(err, fs.ErrNotExist) {
		return m, nil
	} else if err != nil {
		return m, err
	}
	if json.Unmarshal(data, &m) != nil || m.Version != 1 || m.Generation < 1 || m.Ranks < 1 {
		return m, &core.Error{Kind: core.ErrCorrupt, Op: op, Detail: path + " is damaged, or is from a later release"}
	}
	return m, nil
}

// readExpected is readManifest for a job that is about to replace the checkpoint. It fails if that is not the one that this job
// last read or wrote there.
func (c *Cluster) readExpected(op, dir string) (manifest, error) {
	m, err := readManifest(op, dir)
	if expected, known := c.checkpoints[absolute(dir)]; err == nil && known && m != expected && m != (manifest{}) {
		err = contested(op, dir)
	}
	return m, err
}

func (c *Cluster) expect(dir string, m manifest) {
	if c.checkpoints == nil {
		c.checkpoints = map[string]manifest{}
	}
	c.checkpoints[absolute(dir)] = m
}

func absolute(path string) string {
	whole, _ := filepath.Abs(path)
	return cmp.Or(whole, path)
}

// Checkpoint saves each rank's world in a directory that all can reach, and which it makes if need be. The checkpoint that
// was there is replaced only once the new one is whole. It is collective, and fails as [core.World.Save] does. It is
// [core.ErrInvalid] if the ranks differ in their resources or clocks, since another number of ranks could not resume from that.
// It is that too if another job has saved there since this one last resumed or saved, or starts to before this one is done.
func (c *Cluster) Checkpoint(w *core.World, dir string) error { return c.fail(c.checkpoint(w, dir)) }

func (c *Cluster) checkpoint(w *core.World, dir string) error {
	const op = "Checkpoint"
	c.begin(op, 0)
	var common bytes.Buffer
	if err := w.SaveResources(&common); err != nil {
		return errs.Renamed(err, op)
	}
	if !c.same(common.Bytes()) {
		return errs.Invalid(op, "add up what each rank counts with Sum or Total, or make it Transient", "the ranks differ in their resources or clocks")
	}
	if c.rank == 0 { // a job that has lost must not disturb the draft of the one that goes on
		if _, err := c.readExpected(op, dir); err != nil {
			return err
		}
	}
	return c.withDraft(op, dir, "checkpoint", func(d draft) (err error) {
		var last manifest
		if c.rank == 0 {
			if last, err = c.readExpected(op, dir); err != nil {
				return err
			}
			if err := prepare(d, last); err != nil {
				return err
			}
		}
		c.barrier()
		name := func(rank int) string { return filepath.Join(snapshotsName, partName(rank, snapshotExtension)) }
		if err := c.writeEach(d, name, w.Save); err != nil || c.rank > 0 {
			return err
		}
		return c.commit(d, manifest{1, last.Generation + 1, c.Size()})
	})
}

// prepare makes room for the generation after the last, which a job that was killed may have left.
func prepare(d draft, last manifest) error {
	if err := d.discardWhere(func(name string) bool { return name == generationName(last.Generation+1) }); err != nil {
		return err
	}
	return os.Mkdir(d.path(snapshotsName), 0o777)
}

// commit makes the snapshots of a draft the checkpoint, and removes the one before.
func (c *Cluster) commit(d draft, m manifest) error {
	err := inTurn(
		func() error { return syncDir(d.path(snapshotsName)) },
		func() error {
			return writeFile(d.path(manifestName), func(out io.Writer) error { return json.NewEncoder(out).Encode(m) })
		},
		func() error { return d.publish(snapshotsName, generationName(m.Generation)) },
		func() error { return syncDir(d.dir) },
		func() error { return d.publish(manifestName, manifestName) },
	)
	if err != nil {
		return err
	}
	c.expect(d.dir, m)
	if err := syncDir(d.dir); err != nil {
		return err
	}
	if err := discardEarlier(d, m); err != nil && !d.lost() { // a job that has taken the draft does the same
		return err
	}
	return nil
}

func discardEarlier(d draft, m manifest) error {
	return d.discardWhere(func(name string) bool {
		var n int64
		_, err := fmt.Sscanf(name, "generation-%d", &n)
		return err == nil && name == generationName(n) && n < m.Generation
	})
}

// Resume is [core.World.Load] from a checkpoint of any number of ranks, or from one snapshot file. It reports false, and
// changes nothing, if there is nothing at path or no checkpoint in it. Call it before [NewSplit]: the first migration then
// spreads the entities out. It is collective, and calls no hook.
func (c *Cluster) Resume(w *core.World, path string) (found bool, err error) {
	c.begin("Resume", 0)
	files, err := c.snapshotsAt(path)
	if err == nil && len(files) > 0 {
		err = c.resume(w, files)
	}
	if errors.Is(err, fs.ErrNotExist) {
		if _, changed := c.readExpected("Resume", path); changed != nil {
			err = changed
		}
	}
	return err == nil && len(files) > 0, c.fail(err)
}

func (c *Cluster) snapshotsAt(path string) (files []string, err error) {
	var single int64
	if info, err := os.Stat(path); err == nil && !info.IsDir() {
		single = 1
	}
	if c.fromFirst(single) == 1 {
		return []string{path}, nil
	}
	var m manifest
	if c.rank == 0 {
		if m, err = readManifest("Resume", path); err != nil {
			return nil, err
		}
	}
	m.Version, m.Generation, m.Ranks = int(c.fromFirst(int64(m.Version))), c.fromFirst(m.Generation), int(c.fromFirst(int64(m.Ranks)))
	c.expect(path, m)
	for rank := range m.Ranks {
		files = append(files, filepath.Join(path, generationName(m.Generation), partName(rank, snapshotExtension)))
	}
	return files, nil
}

// resume gives rank r the files r, r+Size and so on. A rank that has none gets the resources and the clocks from rank 0.
func (c *Cluster) resume(w *core.World, files []string) error {
	// The later files are read first, so that a bad one leaves the world as it was.
	var later []*core.Batch
	for i := c.rank + c.Size(); i < len(files); i += c.Size() {
		rows, err := rowsOf(files[i], w.Inspect().MemoryLimit)
		if err != nil {
			return err
		}
		later = append(later, rows)
	}
	if c.rank < len(files) {
		if err := load(w, files[c.rank]); err != nil {
			return err
		}
	}
	for _, rows := range later {
		if _, err := rows.MoveIn(w, nil); err != nil {
			return err
		}
	}
	if len(files) >= c.Size() {
		return nil
	}
	var common bytes.Buffer
	if c.rank == 0 {
		if err := w.SaveResources(&common); err != nil {
			return err
		}
	}
	if data := c.broadcast(common.Bytes()); c.rank >= len(files) {
		return w.Load(bytes.NewReader(data))
	}
	return nil
}

func load(w *core.World, path string) error {
	file, err := os.Open(path)
	if err != nil {
		return err
	}
	defer file.Close()
	if err := w.Load(bufio.NewReader(file)); err != nil {
		return fmt.Errorf("%s: %w", path, err)
	}
	return nil
}

// rowsOf returns all the entities of a snapshot.
func rowsOf(path string, memoryLimit int64) (*core.Batch, error) {
	w, err := core.NewWorld(core.Options{Workers: 1, MemoryLimit: memoryLimit})
	if err != nil {
		return nil, err
	}
	defer w.Close()
	if err := load(w, path); err != nil {
		return nil, err
	}
	rows := new(core.Batch)
	return rows, rows.Copy(w, w.Query(core.Optional(core.Disabled)).AppendEntities(nil))
}
