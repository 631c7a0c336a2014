package target_test

import (
	"bytes"
	"encoding/gob"
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"testing"

	"github.com/stoa-ecs/stoa/kernels/kernelrt"

	"github.com/stoa-ecs/stoa/internal/compiler/avx2"
	"github.com/stoa-ecs/stoa/internal/compiler/avx512"
	"github.com/stoa-ecs/stoa/internal/compiler/ir"
	"github.com/stoa-ecs/stoa/internal/compiler/neon"
	"github.com/stoa-ecs/stoa/internal/compiler/ssa"
	"github.com/stoa-ecs/stoa/internal/compiler/target"
	"github.com/stoa-ecs/stoa/internal/compiler/toolchain"
)

// A call is the arguments of a function, or afterwards its results. The driver has the same type.
type call struct {
	Name   string
	Most   int
	Memory []byte
	Done   int
}

// A suite collects the functions for one level, and what each must give.
type suite struct {
	t           *testing.T
	level       *target.Level
	funcs       []target.Func
	calls, want []call
}

func (u *suite) compile(name, symbol string, f *ssa.Func) {
	program, _, err := u.level.Compile(f)
	if err != nil {
		u.t.Fatalf("%s: %v", name, err)
	}
	u.funcs = append(u.funcs, target.Func{Symbol: symbol, Program: program})
}

func (u *suite) add(s *sketch, c call) {
	u.compile(c.Name, fmt.Sprint("f", len(u.calls)), s.build())
	u.calls, u.want = append(u.calls, c), append(u.want, interpret(s, c))
}

// runner returns the flags with which the go command runs the level's code here.
func runner(t *testing.T, level *target.Level) []string {
	switch {
	case runtime.GOOS != "linux":
		t.Skip("the driver needs Linux")
	case level == neon.Level && runtime.GOARCH != level.Arch:
		return []string{"-exec", toolchain.Need(t, "qemu-aarch64-static")}
	case level == avx2.Level && !kernelrt.Has(kernelrt.AVX2):
		t.Skip("needs AVX2 and FMA3")
	case level == avx512.Level && !kernelrt.Has(kernelrt.AVX512):
		t.Skip("needs AVX-512, which no emulator runs")
	}
	return nil
}

func TestAssemblyAgreesWithGo(t *testing.T) {
	for _, level := range []*target.Level{avx2.Level, avx512.Level, neon.Level} {
		t.Run(level.Name, func(t *testing.T) {
			t.Parallel()
			toolchain.Need(t, "go")
			flags := runner(t, level)
			u := &suite{t: t, level: level}
			u.operations()
			u.accesses()
			u.fusions()
			u.programs()
			u.compile("mixed", "mixed", mixed())
			u.run(flags)
		})
	}
}

func (u *suite) run(flags []string) {
	t := u.t
	driver, err := os.ReadFile("testdata/driver.go")
	if err != nil {
		t.Fatal(err)
	}
	var calls bytes.Buffer
	if err := gob.NewEncoder(&calls).Encode(u.calls); err != nil {
		t.Fatal(err)
	}
	var declarations, list strings.Builder
	for i, c := range u.calls {
		fmt.Fprintf(&declarations, "func f%d(p0 int, p1 unsafe.Pointer, p2 int) (ret0 int) // %s\n", i, c.Name)
		fmt.Fprintf(&list, "f%d,", i)
	}
	m := toolchain.Module{T: t, Dir: t.TempDir()}
	m.Write(map[string]string{
		"go.mod":    "module example.com/m\n\ngo 1.26\n",
		"driver.go": string(driver),
		"funcs.go":  fmt.Sprintf("package main\n\nimport \"unsafe\"\n\n%s\nvar funcs = []func(int, unsafe.Pointer, int) int{%s}\n", &declarations, &list),
		"funcs.s":   "#include \"textflag.h\"\n#include \"funcdata.h\"\n" + u.level.Print(u.funcs, "yield"),
		"calls":     calls.String(),
	})
	arch := "GOARCH=" + u.level.Arch
	m.Run(arch, "go", "vet", "-asmdecl", "-framepointer", ".")
	if u.level.Arch == "amd64" { // this assembler knows where dynamic linking overwrites R15
		include := filepath.Join(strings.TrimSpace(m.Run("go", "env", "GOROOT")), "pkg", "include")
		m.Run(arch, "go", "tool", "asm", "-dynlink", "-p", "main", "-I", include, "funcs.s")
	}
	if got := m.Run(slices.Concat([]string{arch, "go", "run"}, flags, []string{"."})...); got != mixedResults {
		t.Errorf("mixed gives\n%swant\n%s", got, mixedResults)
	}
	var results []call
	if err := gob.NewDecoder(strings.NewReader(m.Read("results"))).Decode(&results); err != nil {
		t.Fatal(err)
	}
	for i, want := range u.want {
		got := results[i]
		if got.Done != want.Done {
			t.Errorf("%s (f%d) returns %d, want %d", want.Name, i, got.Done, want.Done)
		}
		for at := 0; at < len(want.Memory); at += 8 {
			if g, w := read(got.Memory[at:], ir.U64), read(want.Memory[at:], ir.U64); g != w {
				t.Errorf("%s (f%d) leaves %#016x at byte %d, want %#016x", want.Name, i, uint64(g), at, uint64(w))
				break
			}
		}
	}
}

// mixed returns the function that the driver declares by that name, with parameters and
// results of every size. It bails out at once if the most rows are 0.
func mixed() *ssa.Func {
	f := &ssa.Func{Signature: &ir.Signature{}}
	for _, t := range []ir.Type{ir.I8, ir.F32, ir.Bool, ir.U16, ir.None, ir.F64, ir.I32, ir.U32} {
		arg := ir.Arg{Var: &ir.Var{Type: t}}
		if t == ir.None {
			arg = ir.Arg{Buffer: &ir.Buffer{}}
		}
		f.Args = append(f.Args, arg)
	}
	for _, i := range []int{0, 5, 2, 1, 3} {
		f.Results = append(f.Results, f.Args[i].Var)
	}
	b := ssa.NewBuilder(f)
	b.Do(ssa.Bound, b.Int(0), b.Imm(ssa.Arg, ir.I64, 0))
	sum := b.Int(0)
	for i, t := range []ir.Type{1: ir.I8, 3: ir.Bool, 4: ir.U16, 6: ir.I64, 8: ir.I32, 9: ir.U32} {
		if t != ir.None {
			sum = b.Do(ssa.SAdd, sum, b.Imm(ssa.Arg, t, int64(i)))
		}
	}
	b.Imm(ssa.Result, ir.I64, 0, sum)
	b.Imm(ssa.Result, ir.I8, 1, b.Int(-100))
	b.Imm(ssa.Result, ir.F64, 2, b.Op(ssa.Mul, ir.F64, b.Imm(ssa.SplatArg, ir.F64, 7), b.Float(ir.F64, 3)))
	b.Imm(ssa.Result, ir.Bool, 3, b.Int(0))
	b.Imm(ssa.Result, ir.F32, 4, b.Op(ssa.Mul, ir.F32, b.Imm(ssa.SplatArg, ir.F32, 2), b.Float(ir.F32, 3)))
	b.Imm(ssa.Result, ir.U16, 5, b.Int(40000))
	return f
}

const mixedResults = "0 -3 -2.25 true 0.5 65535\n4000065535 -100 -6.75 false 1.5 40000\n"
