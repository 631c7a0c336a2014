package fingerprint

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
)

const source = `package p

const (
	a = iota
	b
)

func (v *vec[T]) get() int { return b }

//stoa:kernel K p=Pos
func k(x int) { other(x, 1) }

func other(int, int) {}
`

func sum(t *testing.T, text string) string {
	dir := t.TempDir()
	if err := os.WriteFile(filepath.Join(dir, "p.go"), []byte(text), 0o666); err != nil {
		t.Fatal(err)
	}
	hash, err := Sum(dir, []string{"b", "k", "vec.get"})
	if err != nil {
		t.Fatal(err)
	}
	return hash
}

func TestSum(t *testing.T) {
	// Tests that earlier releases generated hold such hashes.
	const want = "752e860de56827c8029a67f7ae943f7a"
	if got := sum(t, source); got != want {
		t.Fatalf("the hash is %s, want %s", got, want)
	}
	for _, c := range []struct {
		old, new string
		changes  bool
	}{
		{"\n", "\r\n", false},
		{"{ other(x, 1) }", "{\n\t// why\n\tother(\n\t\tx, 1,\n\t)\n}", false},
		{"(int, int) {}", "(int, any) {}", false},
		{"x, 1", "x, 2", true},
		{"return b", "return a", true},
		{"iota", "iota + 1", true},
		{"p=Pos", "p=Vel", true},
		{"func other", "//stoa:kernel New\nfunc other", true},
	} {
		if changed := sum(t, strings.ReplaceAll(source, c.old, c.new)) != want; changed != c.changes {
			t.Errorf("after %q became %q, changed is %v", c.old, c.new, changed)
		}
	}
}
