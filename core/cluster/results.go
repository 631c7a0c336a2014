package cluster

import (
	"bufio"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"hash/crc32"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/stoa-ecs/stoa/core"
	"github.com/stoa-ecs/stoa/core/internal/errs"
)

// resultsHeader is the first line of a sweep's file. Each other line is a record, as JSON.
const resultsHeader = `{"stoa":"sweep","version":1}` + "\n"

type record struct {
	Run    int    `json:"run"`
	Key    uint64 `json:"key,string"`
	Result []byte `json:"gob"`
	CRC    uint32 `json:"crc"`
}

func (r *record) checksum() uint32 {
	return crc32.Update(crc32.ChecksumIEEE(fmt.Append(nil, r.Run, r.Key)), crc32.IEEETable, r.Result)
}

// A resultFile takes the results of a sweep. A nil one drops them.
//
// Appends from two machines can overwrite each other on NFS, so a job appends only to a file that it has made. With its first
// result, it replaces the file with a copy, unless another job has written since it read.
type resultFile struct {
	path  string
	keys  []uint64
	seen  fs.FileInfo // of the file that was read, and then of the copy
	whole int64       // the bytes of the whole lines that were read
	draft draft
	copy  *os.File
}

// openResults puts the results that the file has in outcomes, and readies it for more.
func openResults(path string, keys []uint64, outcomes []outcome) (*resultFile, error) {
	if path == "" {
		return nil, nil
	}
	file, err := os.OpenFile(path, os.O_RDWR|os.O_CREATE, 0o666)
	if err != nil {
		return nil, fmt.Errorf("cluster: Sweep: %w", err)
	}
	defer file.Close()
	f := &resultFile{keys: keys}
	if f.seen, err = file.Stat(); err != nil {
		return nil, err
	}
	if !f.seen.Mode().IsRegular() {
		return nil, errs.Invalid("Sweep", "", "%s is not a regular file", path)
	}
	if f.whole, err = readResults(io.LimitReader(file, f.seen.Size()), keys, outcomes); err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	if !slices.ContainsFunc(outcomes, func(o outcome) bool { return o.Result == nil }) {
		return nil, nil
	}
	if path, err = filepath.EvalSymlinks(path); err != nil {
		return nil, err
	}
	if f.path, err = filepath.Abs(path); err != nil {
		return nil, err
	}
	if f.draft, err = newDraft("Sweep", filepath.Dir(f.path), filepath.Base(f.path)); err != nil {
		return nil, fmt.Errorf("cluster: Sweep: %w", err)
	}
	return f, nil
}

// readResults returns the length of the whole lines.
func readResults(src io.Reader, keys []uint64, outcomes []outcome) (whole int64, err error) {
	lines := bufio.NewReader(src)
	for number := 1; ; number++ {
		line, err := lines.ReadString('\n')
		if err != nil && err != io.EOF {
			return 0, err
		}
		if number == 1 && !strings.HasPrefix(resultsHeader, strings.Replace(line, "\r\n", "\n", 1)) {
			return 0, errs.Invalid("Sweep", "give the sweep a file of its own", "it is not a file of results that this release can read")
		}
		if err == io.EOF {
			return whole, nil
		}
		if whole += int64(len(line)); number == 1 || strings.TrimSpace(line) == "" {
			continue
		}
		var r record
		if json.Unmarshal([]byte(line), &r) != nil || r.CRC != r.checksum() || r.Run < 0 || len(r.Result) == 0 {
			return 0, &core.Error{Kind: core.ErrCorrupt, Op: "Sweep", Detail: fmt.Sprintf("line %d is damaged", number), Hint: "delete that line, and its run is made again"}
		}
		if r.Run >= len(keys) {
			continue
		}
		if r.Key != keys[r.Run] {
			return 0, errs.Invalid("Sweep", "give the sweep a file of its own", "run %d was made with other parameters, or had another type of result", r.Run)
		}
		outcomes[r.Run] = outcome{Index: r.Run, Result: r.Result}
	}
}

// add returns when the result is on the disk.
func (f *resultFile) add(o outcome) error {
	if f == nil {
		return nil
	}
	r := record{Run: o.Index, Key: f.keys[o.Index], Result: o.Result}
	r.CRC = r.checksum()
	if f.copy == nil {
		err := f.takeOver(r)
		if err != nil && f.copy == nil && f.draft.lost() {
			return contested("Sweep", f.path)
		}
		return err
	}
	err := errors.Join(json.NewEncoder(f.copy).Encode(r), f.copy.Sync())
	// If the file has been replaced, then that is the cause of any error.
	return cmp.Or(f.checkCurrent(), err)
}

// takeOver replaces the file with its whole lines and a new one.
func (f *resultFile) takeOver(r record) error {
	const name = "copy"
	d := f.draft
	var made fs.FileInfo
	return inTurn(
		f.checkCurrent, // first, so that a job that has lost leaves the drafts alone
		d.exclude,
		func() error {
			return writeFile(d.path(name), func(out io.Writer) error {
				if err := os.Chmod(d.path(name), f.seen.Mode().Perm()); err != nil {
					return err
				}
				return cmp.Or(f.copyLines(out), json.NewEncoder(out).Encode(r))
			})
		},
		func() (err error) {
			made, err = identify(d.path(name))
			return err
		},
		f.checkCurrent,
		func() error { return d.publish(name, filepath.Base(f.path)) },
		func() (err error) { // only now, since Windows renames no open file
			f.seen = made
			f.copy, err = os.OpenFile(f.path, os.O_WRONLY|os.O_APPEND, 0)
			return err
		},
		f.checkCurrent,
		func() error { return syncDir(d.dir) },
		func() error { return d.end(nil) },
	)
}

// copyLines leaves out a line that a kill has cut short.
func (f *resultFile) copyLines(out io.Writer) error {
	if f.whole == 0 {
		_, err := io.WriteString(out, resultsHeader)
		return err
	}
	old, err := os.Open(f.path)
	if err != nil {
		return err
	}
	defer old.Close()
	_, err = io.CopyN(out, old, f.whole)
	return err
}

// checkCurrent fails if another job has replaced the file, or has added to the one that this job read.
func (f *resultFile) checkCurrent() error {
	now, err := identify(f.path)
	if err != nil {
		return fmt.Errorf("cluster: Sweep: %w", err)
	}
	if !os.SameFile(now, f.seen) || f.copy == nil && now.Size() != f.seen.Size() {
		return contested("Sweep", f.path)
	}
	return nil
}

// identify opens the file, since NFS may answer a mere Stat from its cache.
func identify(path string) (fs.FileInfo, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	return file.Stat()
}

func (f *resultFile) close() error {
	if f == nil {
		return nil
	}
	err := f.draft.end(nil)
	if f.copy != nil {
		err = errors.Join(err, f.copy.Close())
	}
	return err
}
