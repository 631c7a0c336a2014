package cpu

import (
	"fmt"
	"os"
	"os/exec"
	"slices"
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
	for setting, best := range map[string]Level{
		"cpu.avx2=off": Portable, "cpu.avx=off": Portable, "cpu.fma=off": Portable, "gctrace=0,cpu.all=off": Portable,
		"cpu.avx512f=off": AVX2, "cpu.avx512bw=off": AVX2,
	} {
		levels := slices.DeleteFunc(Available(), func(l Level) bool { return l > best })
		want := fmt.Sprintln(levels[len(levels)-1], levels)
		cmd := exec.Command(os.Args[0], "-test.run=TestGODEBUG")
		cmd.Env = append(os.Environ(), "STOA_PRINT_LEVELS=1", "STOA_CPU=", "GODEBUG="+setting)
		if out, err := cmd.Output(); err != nil || !strings.HasPrefix(string(out), want) {
			t.Errorf("GODEBUG=%s: error %v and output %q, want %q", setting, err, out, want)
		}
	}
}
