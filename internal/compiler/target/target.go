// Package target describes a level to the compiler, and holds what the printers
// of all levels share.
package target

import (
	"fmt"
	"slices"
	"strings"

	"github.com/stoa-ecs/stoa/internal/compiler/ir"
	"github.com/stoa-ecs/stoa/internal/compiler/regalloc"
	"github.com/stoa-ecs/stoa/internal/compiler/ssa"
)

// Level is an instruction set.
type Level struct {
	Name  string // of its constant in package kernelrt
	Arch  string // GOARCH
	Lanes int    // 32-bit lanes in a register: 4 or 8

	// Legalise rewrites the operations that the printer has no instruction for.
	Legalise []ssa.Rule
	Machine  regalloc.Machine
	// Timing, if not nil, has long loop bodies pipelined.
	Timing *ssa.Timing

	// Print returns the functions in Go assembly. Yield is the Go function that they
	// call to let the runtime preempt them.
	Print func(funcs []Func, yield string) string
}

// Func is a function to print.
type Func struct {
	Symbol string
	*regalloc.Program
}

// Fuel is about how many instructions inner loops run between two yields.
const Fuel = 1 << 18

// MaxSlots is the most vectors that a function may spill. NEON could address no
// more with one instruction.
const MaxSlots = 4000

// ParamName returns the name of parameter i in the Go declaration. A name from the
// source might be that of a register.
func ParamName(i int) string { return fmt.Sprint("p", i) }

// Writer collects the text of one function.
type Writer struct {
	Func
	strings.Builder
	ArgBytes int // of the parameters and the result

	offsets []int
	stubs   []func()
	labels  int
}

// NewWriter lays out the arguments of f as ABI0 does.
func NewWriter(f Func) *Writer {
	w := &Writer{Func: f}
	for _, p := range append(slices.Clone(f.Params), ssa.Param{}) {
		size := 8
		if p.Var != nil {
			size = p.Var.Type.Size()
		}
		offset := (w.ArgBytes + size - 1) / size * size
		if w.offsets, w.ArgBytes = append(w.offsets, offset), offset+size; p.Whole {
			w.ArgBytes += 16
		}
	}
	return w
}

// Arg returns the operand that an Arg, Length or SplatArg reads.
func (w *Writer) Arg(op ssa.Op, i int64) string {
	name, offset := ParamName(int(i)), w.offsets[i]
	if op == ssa.Length {
		name, offset = name+"_len", offset+8
	} else if w.Params[i].Whole {
		name += "_base"
	}
	return fmt.Sprintf("%s+%d(FP)", name, offset)
}

// Result returns the operand that a Return writes.
func (w *Writer) Result() string { return fmt.Sprintf("ret+%d(FP)", w.offsets[len(w.Params)]) }

// Has reports whether the function has an instruction with this operation and type.
func (w *Writer) Has(op ssa.Op, t ir.Type) bool {
	return slices.ContainsFunc(w.Code, func(in *regalloc.Instr) bool { return in.Op == op && in.Type == t })
}

// Line writes one instruction.
func (w *Writer) Line(mnemonic string, operands ...string) {
	fmt.Fprintln(w, strings.TrimRight("\t"+mnemonic+" "+strings.Join(operands, ", "), " "))
}

// Bail is the label after the row loop.
const Bail = "done"

// LabelName returns the name of a label of the program.
func LabelName(n int64) string {
	switch {
	case n == 0:
		return Bail
	case n == 1:
		return "rows"
	case n%2 == 0:
		return fmt.Sprint("end", n/2)
	}
	return fmt.Sprint("loop", n/2)
}

// NewLabel returns a name for a label of the printer's own.
func (w *Writer) NewLabel(kind string) string {
	w.labels++
	return fmt.Sprint(kind, w.labels)
}

// Label places a label.
func (w *Writer) Label(name string) { fmt.Fprintf(w, "%s:\n", name) }

// Stub returns a label for rare code, which print writes after the function's end.
func (w *Writer) Stub(kind string, print func()) string {
	name := w.NewLabel(kind)
	w.stubs = append(w.stubs, func() {
		w.Label(name)
		print()
	})
	return name
}

// Body prints each instruction, and then the stubs.
func (w *Writer) Body(print func(*regalloc.Instr)) {
	for _, in := range w.Code {
		switch {
		case in.Op == ssa.Label:
			w.Label(LabelName(in.Imm))
		case in.Op != ssa.Move || in.Dst.Reg < 0 || in.Dst.Reg != in.Src[0].Reg:
			print(in)
		}
	}
	for _, stub := range w.stubs {
		stub()
	}
}

// AroundCall prints what keeps the live registers of a Yield across call. They go
// to the slots after those of the program. A pointer is read from the arguments
// again, since the stack that it points into may have moved.
func (w *Writer) AroundCall(in *regalloc.Instr, print func(*regalloc.Instr), call func()) {
	var restore []*regalloc.Instr
	for i, l := range in.Live {
		if v := l.Origin; v != nil {
			restore = append(restore, &regalloc.Instr{Op: v.Op, Type: v.Type, Imm: v.Imm, Dst: l})
			continue
		}
		slot := &regalloc.Loc{Scalar: l.Scalar, Reg: -1, Slot: w.Slots + i}
		print(&regalloc.Instr{Op: ssa.Move, Dst: slot, Src: []*regalloc.Loc{l}})
		restore = append(restore, &regalloc.Instr{Op: ssa.Move, Dst: l, Src: []*regalloc.Loc{slot}})
	}
	call()
	for _, in := range restore {
		print(in)
	}
}

// FrameSlots returns the slots that the program and its yields need.
func (w *Writer) FrameSlots() int {
	n := w.Slots
	for _, in := range w.Code {
		n = max(n, w.Slots+len(in.Live))
	}
	return n
}

// Unsupported stops the compiler, rather than let it guess an instruction.
func Unsupported(level string, in *regalloc.Instr) {
	panic(fmt.Sprintf("%s has no instruction for %v of %v", level, in.Op, in.Type))
}
