// Package mpitest starts programs under Open MPI's mpirun, on this machine only. It is for tests.
package mpitest

import (
	"context"
	"os"
	"os/exec"
	"strconv"
	"syscall"
	"testing"
	"time"
)

// Transport is how ranks reach each other.
type Transport string

// The transports.
const (
	SharedMemory Transport = "vader"
	Loopback     Transport = "tcp"
)

// Command returns mpirun with some ranks of a program, whatever the number of cores. It is stopped if it takes two minutes.
func Command(tb testing.TB, over Transport, ranks int, program ...string) *exec.Cmd {
	ctx, cancel := context.WithTimeout(tb.Context(), 2*time.Minute)
	tb.Cleanup(cancel)
	args := []string{
		"--host", "localhost:64", "--bind-to", "none", "--mca", "mpi_yield_when_idle", "1", "--mca", "odls_base_sigkill_timeout", "0",
		"--mca", "pml", "ob1", "--mca", "btl", "self," + string(over),
		"--mca", "btl_tcp_if_include", "lo", "--mca", "oob_tcp_if_include", "lo", "-np", strconv.Itoa(ranks),
	}
	if os.Geteuid() == 0 {
		args = append([]string{"--allow-run-as-root"}, args...)
	}
	cmd := exec.CommandContext(ctx, "mpirun", append(args, program...)...)
	cmd.Cancel = func() error { return cmd.Process.Signal(syscall.SIGTERM) } // so that it ends its ranks
	cmd.WaitDelay = 10 * time.Second
	return cmd
}
