package main

import (
	"errors"
	"os"
	"os/exec"
	"runtime"
	"strings"
	"testing"

	"github.com/stoa-ecs/stoa/bench/scenes/scenetest"
	"github.com/stoa-ecs/stoa/core"
)

// asSim is set in the environment of a test binary that is to act as the command.
const asSim = "STOA_TEST_AS_SIM"

func TestMain(m *testing.M) {
	if os.Getenv(asSim) != "" {
		main()
		return
	}
	core.ServeKernels()
	m.Run()
}

// simProcess runs the command in a new process, and returns all that it wrote.
func simProcess(t *testing.T, args ...string) (output string, err error) {
	t.Helper()
	if runtime.GOARCH == "wasm" {
		t.Skip("WebAssembly starts no process")
	}
	self, err := os.Executable()
	scenetest.Must(t, err)
	if thread, err := os.Readlink("/proc/thread-self/exe"); err == nil && thread != self {
		t.Skip("an emulated binary cannot start itself")
	}
	cmd := exec.Command(self, args...)
	cmd.Env = append(os.Environ(), asSim+"=1", "GORACE=atexit_sleep_ms=0")
	out, err := cmd.CombinedOutput()
	return string(out), err
}

func TestExitStatus(t *testing.T) {
	for args, want := range map[string]int{"-n 0": 2, "-load absent": 1} {
		output, err := simProcess(t, strings.Fields(args)...)
		if exit, ok := errors.AsType[*exec.ExitError](err); !ok || exit.ExitCode() != want || !strings.HasPrefix(output, "sim: ") {
			t.Errorf("%s: error %v and output %q, want status %d", args, err, output, want)
		}
	}
}
