package cpu

import (
	"fmt"
	"os"
	"os/exec"
	"strings"
	"testing"
)

func TestGODEBUG(t *testing.T) {
	if os.Getenv("STOA_PRINT_LEVELS") != "" {
		fmt.Println(Active(), Available())
		return
	}
	if testing.Short() {
		t.Skip("starts the test binary again, which fails under emulation")
	}
	for _, setting := range []string{"cpu.avx2=off", "cpu.avx=off", "cpu.fma=off", "gctrace=0,cpu.all=off"} {
		cmd := exec.Command(os.Args[0], "-test.run=TestGODEBUG")
		cmd.Env = append(os.Environ(), "STOA_PRINT_LEVELS=1", "STOA_CPU=", "GODEBUG="+setting)
		if out, err := cmd.Output(); err != nil || !strings.HasPrefix(string(out), "portable [portable]\n") {
			t.Errorf("GODEBUG=%s: error %v and output %q, want only the portable level", setting, err, out)
		}
	}
}
