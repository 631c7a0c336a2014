package cluster

import (
	"cmp"
	"crypto/sha256"
	"errors"
	"fmt"
	"io"
	"os"
	"runtime"
	"runtime/debug"
	"time"

	"github.com/stoa-ecs/stoa/core/cluster/internal/mpi"
	"github.com/stoa-ecs/stoa/core/internal/errs"
)

// Run calls main on this rank. Under mpirun, it can be called once.
//
// With several ranks, an error or a panic on any ends all of them with its message and status 1, and so do ranks that
// differ in their collective calls. It also refuses ranks that are different builds, and lowers GOMAXPROCS to this
// rank's share of the cores. With one rank, it returns what main does.
func Run(main func(c *Cluster) error) error {
	// Launchers tell a process its rank. With no MPI built in, it is for the ranks after the first to complain.
	rank := cmp.Or(os.Getenv("PMIX_RANK"), os.Getenv("PMI_RANK"), os.Getenv("OMPI_COMM_WORLD_RANK"))
	if rank == "" || rank == "0" && !mpi.Built {
		return main(new(Cluster))
	}
	place, err := mpi.Init()
	if err != nil {
		return fmt.Errorf("cluster: %w", err)
	}
	if place.Size == 1 && rank != "0" { // each process would make the whole run, and write the same files
		return errs.Invalid("Run", "start it with Open MPI's mpirun", "the launcher says that this is rank %s, but Open MPI finds no other", rank)
	}
	if os.Getenv("GOMAXPROCS") == "" {
		const rounding = 1e-9
		runtime.GOMAXPROCS(min(max(int(place.Cores+rounding), 1), runtime.GOMAXPROCS(0)))
	}
	c := &Cluster{rank: place.Rank, others: place.Size - 1, link: &mpiLink{start: time.Now()}}
	return c.run(main)
}

func (c *Cluster) run(main func(c *Cluster) error) (err error) {
	returned := false
	defer func() {
		if !returned && c.others > 0 {
			c.Abort(escaped(recover()))
		}
	}()
	if err = c.compareBuilds(); err == nil {
		err = main(c)
	}
	returned = true
	c.fail(err)
	c.begin("the end of Run", 0)
	c.barrier()
	c.link.finish()
	return err
}

// escaped describes what a deferred function has recovered from a call that did not return.
func escaped(value any) error {
	if value == nil {
		return errors.New("runtime.Goexit was called")
	}
	return fmt.Errorf("panic: %v\n\n%s", value, debug.Stack())
}

func (c *Cluster) compareBuilds() error {
	if c.others == 0 {
		return nil
	}
	c.begin("the start of Run", 0)
	path, err := os.Executable()
	if err != nil {
		return err
	}
	program, err := os.Open(path)
	if err != nil {
		return err
	}
	defer program.Close()
	hash := sha256.New()
	if _, err := io.Copy(hash, program); err != nil {
		return err
	}
	if !c.same(hash.Sum(nil)) {
		return errs.Invalid("Run", "give every machine the same file", "the ranks are different builds: this one is %s, with the SHA-256 %x", path, hash.Sum(nil))
	}
	return nil
}
