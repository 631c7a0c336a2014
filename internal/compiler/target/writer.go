package target

import (
	"fmt"
	"slices"
	"strings"

	"github.com/stoa-ecs/stoa/internal/compiler/ir"
	"github.com/stoa-ecs/stoa/internal/compiler/regalloc"
	"github.com/stoa-ecs/stoa/internal/compiler/ssa"
)

// Fuel is about how many instructions inner loops run between two yields.
const Fuel = 1 << 18

// ParamName returns the name of parameter i in the Go declaration, where a buffer may be
// two parameters. A name from the source might be that of a register.
func ParamName(i int) string { return fmt.Sprint("p", i) }

// ResultName returns the name of result i in the Go declaration.
func ResultName(i int) string { return fmt.Sprint("ret", i) }

// Place is a parameter or a result.
type Place struct {
	Operand string
	Size    int
}

// Writer collects the text of one function.
type Writer struct {
	Func
	strings.Builder

	Params, Results []Place
	ArgBytes        int // of both

	// The frame has the program's slots, then those of its yields, and from ScratchAt
	// on its scratch memory.
	ScratchAt, FrameBytes int64

	sources []Place // the parameter for each result but the first
	stubs   []func()
	labels  int
}

// NewWriter lays out the frame of f, and its arguments as ABI0 does.
func NewWriter(f Func) *Writer {
	w := &Writer{Func: f}
	place := func(name string, size int) Place {
		offset := (w.ArgBytes + size - 1) / size * size
		w.ArgBytes = offset + size
		return Place{fmt.Sprintf("%s+%d(FP)", name, offset), size}
	}
	param := func(size int) { w.Params = append(w.Params, place(ParamName(len(w.Params)), size)) }
	passed := map[*ir.Var]Place{}
	param(8)
	for _, arg := range f.Args {
		switch {
		case arg.Var != nil:
			param(arg.Var.Type.Size())
			passed[arg.Var] = w.Params[len(w.Params)-1]
		case arg.Buffer != nil:
			param(8)
			if f.HasLength(arg.Buffer) {
				param(8)
			}
		default:
			param(8)
			passed[arg.Sum] = Place{"$0", arg.Sum.Type.Size()}
		}
	}
	w.Results = []Place{place(ResultName(0), 8)}
	for i, v := range f.Program.Results {
		w.Results, w.sources = append(w.Results, place(ResultName(1+i), v.Type.Size())), append(w.sources, passed[v])
	}

	w.ScratchAt = f.Slots
	for _, in := range f.Code {
		w.ScratchAt = max(w.ScratchAt, f.Slots+int64(len(in.Live))*f.Vector)
	}
	w.FrameBytes = w.ScratchAt + f.Scratch
	return w
}

// Line writes one instruction.
func (w *Writer) Line(mnemonic string, operands ...string) {
	fmt.Fprintln(w, strings.TrimRight("\t"+mnemonic+" "+strings.Join(operands, ", "), " "))
}

// LabelName returns the name of a label of the program.
func LabelName(n int64) string {
	switch {
	case n == regalloc.Early:
		return "none"
	case n == regalloc.RowsEnd:
		return "done"
	case n == regalloc.RowsEnd+1:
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

// Printer is what a level writes for [Writer.Body].
type Printer interface {
	Instr(in *regalloc.Instr)
	Copy(from, to Place) // From may be the immediate 0
	Return()
}

// Body prints each instruction, the ways out of the function, and then the stubs.
func (w *Writer) Body(p Printer) {
	for _, in := range w.Code {
		if in.Op == ssa.Label {
			w.Label(LabelName(in.Imm))
		} else {
			p.Instr(in)
		}
	}
	p.Return()
	for _, stub := range w.Stubs {
		w.Label(LabelName(stub.Label))
		for _, in := range stub.Code {
			p.Instr(in)
		}
		w.Line("JMP", LabelName(stub.To))
	}
	if w.Fallback != "" {
		w.Label(LabelName(regalloc.Early))
		w.Line("RET", "·"+w.Fallback+"(SB)")
	} else if slices.ContainsFunc(w.Code, bailsEarly) {
		w.Label(LabelName(regalloc.Early))
		p.Copy(Place{"$0", 8}, w.Results[0])
		for i, from := range w.sources {
			p.Copy(from, w.Results[1+i])
		}
		p.Return()
	}
	for _, stub := range w.stubs {
		stub()
	}
}

func bailsEarly(in *regalloc.Instr) bool {
	return (in.Op == ssa.Check || in.Op == ssa.Bound) && in.Imm == regalloc.Early
}

// AroundCall prints what keeps the live registers of a Yield across call. They go
// to the slots after those of the program. A pointer is read from the arguments
// again, since the stack that it points into may have moved.
func (w *Writer) AroundCall(in *regalloc.Instr, p Printer, call func()) {
	var restore []*regalloc.Instr
	for i, l := range in.Live {
		if l.Origin != nil {
			restore = append(restore, regalloc.Remake(l.Origin, l))
			continue
		}
		slot := &regalloc.Loc{Class: l.Class, Reg: -1, Slot: w.Slots + int64(i)*w.Vector}
		p.Instr(&regalloc.Instr{Op: ssa.Move, Dst: slot, Src: []*regalloc.Loc{l}})
		restore = append(restore, &regalloc.Instr{Op: ssa.Move, Dst: l, Src: []*regalloc.Loc{slot}})
	}
	call()
	for _, in := range restore {
		p.Instr(in)
	}
}
