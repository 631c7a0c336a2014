//go:build race

package kernels_test

import (
	"os"
	"os/exec"
	"strings"
	"sync"
	"testing"

	"github.com/stoa-ecs/stoa/kernels"
)

// The race happens in a child process, since it fails the test that has it.
func TestRaceDetectorSeesAssembly(t *testing.T) {
	const variable = "STOA_TEST_RACE_ON"
	slices := map[string][]float32{"dst": make([]float32, 64), "src": make([]float32, 64)}
	if s := slices[os.Getenv(variable)]; s != nil {
		var wg sync.WaitGroup
		wg.Go(func() { s[9] = 1 })
		kernels.AddScaled(slices["dst"], slices["src"], 2)
		wg.Wait()
		return
	}
	for name := range slices {
		cmd := exec.Command(os.Args[0], "-test.run=^"+t.Name()+"$")
		cmd.Env = append(os.Environ(), variable+"="+name)
		if out, _ := cmd.CombinedOutput(); !strings.Contains(string(out), "DATA RACE") {
			t.Errorf("a race on %s went unnoticed:\n%s", name, out)
		}
	}
}
