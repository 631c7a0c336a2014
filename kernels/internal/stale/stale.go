// Package stale tells a starting program whether its kernels were generated from the
// source that it was built from. A binary holds only hashes, so that takes the source
// on disk, and evidence that it has not changed since the build.
package stale

import (
	"bytes"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/stoa-ecs/stoa/internal/compiler/fingerprint"
)

// A worker process has this in its environment. Its parent has made the checks, and
// the source may have been edited since.
const workerVariable = "STOA_KERNEL_WORKER"

func isWorker() bool { return os.Getenv(workerVariable) != "" }

// Check returns an error that names the stale kernels, if there are any. File is the
// generated file that holds the records, as the binary names it.
func Check(version int, file string, packages []fingerprint.Package) error {
	if version != fingerprint.Version {
		return otherVersion(filepath.Dir(file))
	}
	if isWorker() {
		return nil
	}
	dirs := locate(file, packages)
	var changes []change
	for i, dir := range dirs {
		if dir != "" {
			changes = append(changes, compare(dir, packages[i], packages)...)
		}
	}
	if len(changes) == 0 || !holdsRecords(dirs[0], packages) {
		return nil
	}
	compiled := builtFrom()
	changes = slices.DeleteFunc(changes, func(c change) bool { return !compiled(c.when) })
	if len(changes) == 0 {
		return nil
	}
	return report(dirs[0], changes)
}

func otherVersion(dir string) error {
	return fmt.Errorf("stoa: the kernels in %s are from an older or newer kernelgen; run go generate there to regenerate them", dir)
}

// holdsRecords reports whether the generated file in dir has these very records. If
// not, the binary is from before the last go generate, or from another checkout.
func holdsRecords(dir string, packages []fingerprint.Package) bool {
	text, err := os.ReadFile(filepath.Join(dir, fingerprint.RecordFile))
	for _, p := range packages {
		for _, d := range p.Decls {
			if !bytes.Contains(text, []byte(d.Hash)) {
				return false
			}
		}
	}
	return err == nil
}

// builtFrom returns a test of whether an edit at some time went into the running binary.
func builtFrom() func(edit time.Time) bool {
	path, err := os.Executable()
	if err != nil && len(os.Args) > 0 {
		path = os.Args[0] // WebAssembly has only this
	}
	if startedByGo(path) {
		return func(time.Time) bool { return true }
	}
	info, err := os.Stat(path)
	return func(edit time.Time) bool { return err == nil && edit.Before(info.ModTime()) }
}

// startedByGo reports whether path is where go run and go test keep a binary: in
// go-build123/b001, or in the cache under a hash. Such a binary is up to date,
// however old it is.
func startedByGo(path string) bool {
	dir := filepath.Dir(path)
	if hash, ok := strings.CutSuffix(filepath.Base(dir), "-d"); ok && len(hash) == 64 {
		return true
	}
	if filepath.Base(dir) == "exe" {
		dir = filepath.Dir(dir)
	}
	inWorkDir, _ := filepath.Match("go-build[0-9]*", filepath.Base(filepath.Dir(dir)))
	return inWorkDir
}

func report(dir string, changes []change) error {
	var kernels []string
	var causes strings.Builder
	for _, c := range changes {
		kernels = append(kernels, strings.Fields(c.Kernels)...)
		fmt.Fprintf(&causes, "\n\t%s has changed, in %s", c.Name, c.path)
	}
	slices.Sort(kernels)
	kernels = slices.Compact(kernels)
	subject := "kernel " + kernels[0] + " is"
	if len(kernels) > 1 {
		subject = "kernels " + strings.Join(kernels, ", ") + " are"
	}
	return errors.New("stoa: " + subject + " out of date; run go generate in " + dir + causes.String())
}
