package cpu

import (
	"os"
	"os/exec"
	"strings"
	"testing"
)

func TestChoose(t *testing.T) {
	available := []Level{Portable, AVX2}
	for name, want := range map[string]Level{"": AVX2, "avx2": AVX2, "portable": Portable} {
		if got, err := choose(name, available); got != want || err != nil {
			t.Errorf("choose(%q) = %v, %v; want %v", name, got, err, want)
		}
	}
	for _, name := range []string{"neon", "sse9", "AVX2", " "} {
		if _, err := choose(name, available); err == nil || !strings.Contains(err.Error(), name+`" is not`) {
			t.Errorf("choose(%q): error %v, want one that names it", name, err)
		}
	}
}

func TestStartsAtTheChosenLevel(t *testing.T) {
	if want, _ := choose(os.Getenv("STOA_CPU"), Available()); Active() != want {
		t.Errorf("%v is active, want %v", Active(), want)
	}
}

func TestEnvironment(t *testing.T) {
	if testing.Short() {
		t.Skip("starts the test binary again, which fails under emulation")
	}
	for value, want := range map[string]string{"portable": "PASS", "sse9": `STOA_CPU="sse9" is not a level`} {
		cmd := exec.Command(os.Args[0], "-test.run=TestStartsAtTheChosenLevel")
		cmd.Env = append(os.Environ(), "STOA_CPU="+value)
		out, err := cmd.CombinedOutput()
		if !strings.Contains(string(out), want) || (err == nil) != (want == "PASS") {
			t.Errorf("STOA_CPU=%s: error %v and output %q, want %q", value, err, out, want)
		}
	}
}
