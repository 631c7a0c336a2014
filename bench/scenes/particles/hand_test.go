package particles

import (
	"bytes"
	"encoding/binary"
	"math"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"runtime"
	"strconv"
	"testing"

	"github.com/stoa-ecs/stoa/kernels/kerneltest"
)

func TestStepByHandOnEveryLevel(t *testing.T) {
	kerneltest.Check(t, StepByHand, kerneltest.Options{Reference: handPortable})

	// Slow particles that start on a wall end on it, or an ulp to either side.
	onWall := func(r *rand.Rand, _ int) float64 { return math.Copysign(wall, r.NormFloat64()) }
	slow := func(r *rand.Rand, _ int) float64 { return r.NormFloat64() / 500 }
	kerneltest.Check(t, StepByHand, kerneltest.Options{
		Values:  map[int]func(*rand.Rand, int) float64{0: onWall, 1: onWall, 2: slow, 3: slow},
		MaxRows: 32,
	})
}

func TestStepByHandWorkedValues(t *testing.T) {
	for _, c := range []struct{ from, want [4]float32 }{
		// r2 is 225, so the pull is 50/3375.
		{[4]float32{10, -10, 1, 2}, [4]float32{10.0136295, -9.96563, 0.85184333, 2.1481267}},
		// r2 is 10025 and the pull 4.9813e-5; x passes the wall.
		{[4]float32{100, 0, 10, 0}, [4]float32{100.15992, 0, -9.9949188, 0}},
	} {
		got := c.from
		StepByHand(got[0:1], got[1:2], got[2:3], got[3:4])
		for i, want := range c.want {
			if math.Abs(float64(got[i]-want)) > 1e-6*math.Abs(float64(want)) {
				t.Errorf("%v steps to %v, want %v", c.from, got, c.want)
			}
		}
	}
}

func TestStepByHandRefusesBadSlices(t *testing.T) {
	for i := range 4 {
		for j := range 4 {
			var store [4][16]float32
			store[i][0] = 1
			s := [4][]float32{store[0][:8], store[1][:8], store[2][:8], store[3][:8]}
			s[j] = store[i][7:15]
			if i == j {
				s[j] = store[i][:9]
			}
			before := store
			func() {
				defer func() {
					if recover() == nil || store != before {
						t.Errorf("slices %d and %d: want a panic before any write", i, j)
					}
				}()
				StepByHand(s[0], s[1], s[2], s[3])
			}()
		}
	}
}

func TestNEONWordsMatchBinutils(t *testing.T) {
	const as, objcopy = "aarch64-linux-gnu-as", "aarch64-linux-gnu-objcopy"
	if _, err := exec.LookPath(as); runtime.GOARCH == "wasm" || err != nil && os.Getenv("CI") != "true" {
		t.Skip("install binutils-aarch64-linux-gnu to check the encodings")
	}
	source, err := os.ReadFile("hand_arm64.s")
	if err != nil {
		t.Fatal(err)
	}
	words := regexp.MustCompile(`(?m)^\tWORD \$0x([0-9a-f]{8}) // (.+\n)`).FindAllSubmatch(source, -1)
	if all := bytes.Count(source, []byte("WORD $")); len(words) != all || all == 0 {
		t.Fatalf("%d of %d WORDs name their instruction", len(words), all)
	}
	var text bytes.Buffer
	for _, w := range words {
		text.Write(w[2])
	}
	object := filepath.Join(t.TempDir(), "words")
	for _, cmd := range []*exec.Cmd{exec.Command(as, "-o", object), exec.Command(objcopy, "-O", "binary", object)} {
		cmd.Stdin = &text
		if out, err := cmd.CombinedOutput(); err != nil {
			t.Fatalf("%v: %v\n%s", cmd, err, out)
		}
	}
	code, err := os.ReadFile(object)
	if err != nil || len(code) != 4*len(words) {
		t.Fatalf("%d bytes of code for %d instructions, error %v", len(code), len(words), err)
	}
	for i, w := range words {
		got, _ := strconv.ParseUint(string(w[1]), 16, 32)
		if want := binary.LittleEndian.Uint32(code[4*i:]); uint32(got) != want {
			t.Errorf("%s is %#08x, not %#08x", bytes.TrimSpace(w[2]), want, got)
		}
	}
}
