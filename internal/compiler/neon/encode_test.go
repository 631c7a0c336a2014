package neon

import (
	"debug/elf"
	"encoding/binary"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/stoa-ecs/stoa/internal/compiler/target"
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
	for n := int64(1); n < 32; n++ {
		forms = append(forms, shift("shl", n), shift("sshr", n), shift("ushr", n), shift("sri", n))
	}
	for lane := range 4 {
		forms = append(forms, getLane(lane), loadLane(1, 4*lane), loadLane(4, 4*lane), loadLane(8, 8*(lane/2)))
	}
	for _, name := range []string{"ldr", "str"} {
		forms = append(forms, access(name, scratch, 0), access(name, scratch, 16))
		for slot := range int64(target.MaxSlots + 64) { // a yield adds a slot for each register
			forms = append(forms, access(name, sp, 16+16*slot))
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
