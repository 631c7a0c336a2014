//go:build linux || darwin

package proc

import (
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"io"
	"maps"
	"os"
	"runtime/debug"
	"slices"
	"sync"
	"time"

	"golang.org/x/sys/unix"
)

const (
	// handshakeTime is how long a worker may take to initialise its packages and reach Serve.
	handshakeTime = 30 * time.Second
	maxHello      = 16 << 20
)

// hello is what a worker sends first. After it, a worker sends only bytes that wake the parent.
type hello struct {
	Build   string
	Kernels Catalog
}

// build identifies the running program by its file and by how it was built. Serve fixes the value early,
// before the file can have been replaced.
var build = sync.OnceValues(func() (string, error) {
	path, err := executable()
	if err != nil {
		return "", err
	}
	var file unix.Stat_t
	if err := unix.Stat(path, &file); err != nil {
		return "", &os.PathError{Op: "stat", Path: path, Err: err}
	}
	var settings string
	if info, ok := debug.ReadBuildInfo(); ok {
		settings = info.String()
	}
	return fmt.Sprintf("%d:%d:%d:%x", file.Dev, file.Ino, file.Size, sha256.Sum256([]byte(settings))), nil
})

func newHello(kernels Catalog) (hello, error) {
	id, err := build()
	return hello{Build: id, Kernels: kernels}, err
}

// accept reads a worker's hello, checks it against ours, and returns the worker's kernels.
func (ours hello) accept(r io.Reader) (Catalog, error) {
	var theirs hello
	if err := json.NewDecoder(io.LimitReader(r, maxHello)).Decode(&theirs); err != nil {
		return nil, noHandshake(err)
	}
	if theirs.Build != ours.Build {
		return nil, fmt.Errorf("%w: it is another build of the program", ErrMismatch)
	}
	for _, name := range slices.Sorted(maps.Keys(ours.Kernels)) {
		_, defined := theirs.Kernels[name] // one that is not is refused only when a job asks for it
		if err := theirs.Kernels.check(name, ours.Kernels[name]); err != nil && defined {
			return nil, err
		}
	}
	return theirs.Kernels, nil
}

// check reports why a worker with these kernels cannot run the given one.
func (c Catalog) check(name, schema string) error {
	switch theirs, ok := c[name]; {
	case !ok:
		return fmt.Errorf("%w: it lacks kernel %s, which must be defined before core.ServeKernels runs", ErrMismatch, name)
	case theirs != schema:
		return fmt.Errorf("%w: kernel %s has the schema %q there and %q here", ErrMismatch, name, theirs, schema)
	}
	return nil
}

func noHandshake(cause error) error {
	return fmt.Errorf("no handshake; core.ServeKernels must come first in main or TestMain: %w", cause)
}
