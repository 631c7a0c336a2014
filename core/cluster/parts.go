package cluster

import (
	"bufio"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"
)

func partName(rank int, extension string) string { return fmt.Sprintf("part-%05d%s", rank, extension) }

// WriteParts has each rank write one file of a data set, such as part-00002.arrow, in a directory that all can reach. It makes
// the directory if need be. Once all files are whole, they replace the parts with that extension that were there. It is collective.
func (c *Cluster) WriteParts(dir, extension string, write func(io.Writer) error) error {
	c.begin("WriteParts", 0)
	return c.fail(c.writeParts("WriteParts", dir, extension, write))
}

func (c *Cluster) writeParts(op, dir, extension string, write func(io.Writer) error) error {
	if err := os.MkdirAll(dir, 0o777); err != nil {
		return err
	}
	// Readers of data sets pass over names that start with a dot.
	draft := func(rank int) string { return filepath.Join(dir, "."+partName(rank, extension)+".new") }
	if err := writeFile(draft(c.rank), write); err != nil {
		return err
	}
	c.barrier()
	for rank := 1; c.rank == 0 && rank < c.Size(); rank++ {
		if _, err := os.Stat(draft(rank)); err != nil {
			return invalid(op, "give all ranks one directory, on a file system that they share", "the part of rank %d is not where this one can see it: %v", rank, err)
		}
	}
	c.barrier()
	err := os.Rename(draft(c.rank), filepath.Join(dir, partName(c.rank, extension)))
	if err == nil && c.rank == 0 {
		err = removeWhere(dir, func(name string) bool {
			var rank int
			_, err := fmt.Sscanf(strings.TrimSuffix(name, extension), "part-%d", &rank)
			return err == nil && name == partName(rank, extension) && rank >= c.Size()
		})
	}
	if err != nil {
		return err
	}
	c.barrier()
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

func removeWhere(dir string, unwanted func(name string) bool) error {
	entries, err := os.ReadDir(dir)
	for _, entry := range entries {
		if unwanted(entry.Name()) {
			err = errors.Join(err, os.RemoveAll(filepath.Join(dir, entry.Name())))
		}
	}
	return err
}
