package cluster

import (
	"bufio"
	"encoding/json"
	"errors"
	"fmt"
	"hash/crc32"
	"io"
	"os"
	"strings"

	"github.com/stoa-ecs/stoa/core"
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
type resultFile struct {
	file *os.File
	keys []uint64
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
	whole, err := readResults(file, keys, outcomes)
	if err == nil { // a line that a kill cut short goes
		err = file.Truncate(whole)
	}
	if err == nil {
		_, err = file.Seek(whole, io.SeekStart)
	}
	if err == nil && whole == 0 {
		_, err = file.WriteString(resultsHeader)
	}
	if err != nil {
		return nil, errors.Join(fmt.Errorf("%s: %w", path, err), file.Close())
	}
	return &resultFile{file, keys}, nil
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
			return 0, invalid("Sweep", "give the sweep a file of its own", "it is not a file of results that this release can read")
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
			return 0, invalid("Sweep", "give the sweep a file of its own", "run %d was made with other parameters, or had another type of result", r.Run)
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
	if err := json.NewEncoder(f.file).Encode(r); err != nil {
		return err
	}
	return f.file.Sync()
}

func (f *resultFile) close() error {
	if f == nil {
		return nil
	}
	return f.file.Close()
}
