package compiler

import (
	"bytes"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/stoa-ecs/stoa/internal/compiler/load"
)

// Generate brings the generated files of the package in dir up to date. If a
// kernel is refused, or a file cannot be written, it leaves them all as they were.
func Generate(dir string) error {
	files, stale, err := survey(dir)
	if err != nil {
		return err
	}
	// The go command ignores names that start with a dot.
	temps := map[string]string{}
	for _, name := range stale {
		if files[name] == nil {
			continue
		}
		temps[name] = filepath.Join(dir, fmt.Sprintf(".%s.%d", name, os.Getpid()))
		defer os.Remove(temps[name])
		if err := os.WriteFile(temps[name], files[name], 0o666); err != nil {
			return err
		}
	}
	for _, name := range stale {
		if files[name] == nil {
			err = errors.Join(err, os.Remove(filepath.Join(dir, name)))
		} else {
			err = errors.Join(err, os.Rename(temps[name], filepath.Join(dir, name)))
		}
	}
	return err
}

// Check fails if [Generate] would change a file. It writes nothing.
func Check(dir string) error {
	_, stale, err := survey(dir)
	if err == nil && len(stale) > 0 {
		return fmt.Errorf("out of date in %s: %s; run go generate", dir, strings.Join(stale, ", "))
	}
	return err
}

// survey returns the files that dir should have, and the names of those that it
// lacks, that differ or that are left over.
func survey(dir string) (files map[string][]byte, stale []string, err error) {
	entries, err := os.ReadDir(dir)
	if err != nil {
		return nil, nil, err
	}
	prog, err := load.Load(dir)
	if err != nil {
		return nil, nil, err
	}
	if files, err = Compile(prog); err != nil {
		return nil, nil, err
	}
	names := slices.Collect(maps.Keys(files))
	for _, e := range entries {
		if strings.HasPrefix(e.Name(), load.Prefix) && files[e.Name()] == nil && !e.IsDir() {
			names = append(names, e.Name())
		}
	}
	slices.Sort(names)
	for _, name := range names {
		path := filepath.Join(dir, name)
		old, err := os.ReadFile(path)
		switch {
		case err != nil && !errors.Is(err, fs.ErrNotExist):
			return nil, nil, err
		case len(old) > 0 && !load.Generated(old) && files[name] != nil:
			return nil, nil, fmt.Errorf("%s was not written by kernelgen, and would be overwritten; rename or delete it", path)
		case files[name] == nil && !load.Generated(old):
		case !bytes.Equal(bytes.ReplaceAll(old, []byte("\r\n"), []byte("\n")), files[name]): // git may have changed the line ends
			stale = append(stale, name)
		}
	}
	if len(files) == 0 && len(stale) == 0 {
		return nil, nil, fmt.Errorf("package %s has no kernels; put //stoa:kernel Name directly above a function, with no space after the slashes", prog.Root.Types.Name())
	}
	return files, stale, nil
}
