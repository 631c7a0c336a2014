package cluster_test

import (
	"errors"
	"testing"

	"github.com/stoa-ecs/stoa/core/cluster"
	"github.com/stoa-ecs/stoa/core/cluster/internal/mpi"
)

func TestWithoutALauncherThereIsOneRank(t *testing.T) {
	mine := errors.New("mine")
	err := cluster.Run(func(c *cluster.Cluster) error {
		if c.Rank() != 0 || c.Size() != 1 {
			t.Errorf("this is rank %d of %d", c.Rank(), c.Size())
		}
		return mine
	})
	if err != mine {
		t.Errorf("got %v, want the function's own error", err)
	}
}

// Otherwise each process would do all of the work, and write the same files.
func TestABuildWithoutMPIRefusesToBeASecondRank(t *testing.T) {
	if mpi.Built {
		t.Skip("this build has MPI")
	}
	t.Setenv("PMIX_RANK", "1")
	wantError(t, cluster.Run(func(*cluster.Cluster) error { return nil }), "-tags mpi")
}
