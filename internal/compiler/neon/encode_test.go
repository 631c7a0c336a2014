package neon

import (
	"debug/elf"
	"encoding/binary"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/stoa-ecs/stoa/internal/compiler/ir"
	"github.com/stoa-ecs/stoa/internal/compiler/toolchain"
)

// allForms returns every form that the printer can reach: it has no other source of words.
func allForms() (forms []form) {
	for _, types := range plain {
		for _, f := range types {
			forms = append(forms, f)
		}
	}
	for _, steps := range conversions {
		forms = append(forms, steps...)
	}
	for _, f := range named {
		forms = append(forms, f)
	}
	forms = slices.Concat(forms, counting, products[ir.I32], products[ir.U32], []form{fused[ir.F32], fused[ir.F64]})
	for name := range shifts {
		for _, t := range []ir.Type{ir.I32, ir.I64} {
			for n := 1; n < t.Bits(); n++ {
				forms = append(forms, shift(name, t, int64(n)))
			}
		}
	}
	for lane := range 4 {
		forms = append(forms, getLane(lane))
	}
	for size := range laneLoads {
		for offset := 0; offset < 16; offset += size {
			forms = append(forms, loadLane(size, offset))
		}
	}
	offsets := []int64{-256, -255, -16, -1, 0, 255}
	for bit := range 17 {
		offsets = append(offsets, 1<<bit, 1<<bit-16)
	}
	for size := range stores {
		for i, offset := range offsets {
			if reaches(size, offset) {
				forms = append(forms, access("ld", size, i%32, offset), access("st", size, sp-i%32, offset))
			}
		}
	}
	return forms
}

func TestEncodingsMatchBinutils(t *testing.T) {
	as := toolchain.Need(t, "aarch64-linux-gnu-as")
	var words []uint32
	var lines []string
	for _, f := range allForms() {
		// Each register takes every number in each place. Only a vector can be 31.
		for i := range 32 {
			registers := []int{i, (i + 11) % 32, (i + 23) % 32}
			for place, letter := range []string{"D", "N", "M"} {
				if !strings.Contains(f.text, letter) || strings.Contains(f.text, "x"+letter) && registers[place] == 31 || strings.Contains(f.text, "w"+letter) && registers[place] == 31 {
					registers[place] = 0
				}
			}
			word, text := f.encode(registers[0], registers[1], registers[2])
			words, lines = append(words, word), append(lines, text)
		}
	}
	m := toolchain.Module{T: t, Dir: t.TempDir()}
	m.Write(map[string]string{"all.s": strings.Join(slices.Concat(lines, []string{""}), "\n")})
	m.Run(as, "-o", "all.o", "all.s")
	object, err := elf.Open(filepath.Join(m.Dir, "all.o"))
	if err != nil {
		t.Fatal(err)
	}
	defer object.Close()
	code, err := object.Section(".text").Data()
	if err != nil || len(code) != 4*len(words) {
		t.Fatalf("got %d bytes for %d instructions: %v", len(code), len(words), err)
	}
	for i, word := range words {
		if want := binary.LittleEndian.Uint32(code[4*i:]); word != want {
			t.Fatalf("%s is %#08x, but GNU as makes it %#08x", lines[i], word, want)
		}
	}
}
