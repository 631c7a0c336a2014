package fingerprint

import (
	"go/format"
	"go/parser"
	"go/token"
	"strings"
	"testing"
)

const source = `package p

import (
	"example.com/a/vec"
	_ "example.com/a/defs"
	"os"
)

const (
	a = iota
	b
	c, d = 0X1P-2, 7
)

func (v *box[T]) get() (int) { return b }

//stoa:kernel K p=defs.Pos
func k(x int) () {
	if (x < 1) { other((x+1)*2, vec.One);; }
	for x++; x < 9; {}
}

func other(int, int) { os.Exit(1) }
`

func hashes(t *testing.T, text string) (all string) {
	file, err := parser.ParseFile(token.NewFileSet(), "", text, parser.ParseComments|parser.SkipObjectResolution)
	if err != nil {
		t.Fatal(err)
	}
	packages := []Package{{Path: "example.com/a/vec", Name: "vec"}, {Path: "example.com/a/defs", Name: "defs"}}
	for _, name := range []string{"b", "c", "k", "box.get"} {
		all += Hash(file, name, Decls(file)[name], packages)
	}
	return all
}

func TestHash(t *testing.T) {
	// Generated files hold such hashes. If they change, Version must rise.
	const want = "b3042ff0474563ac9bdfe5bea28d8df2c96a54a0d06ba0a1ead2c8e2f25d2ebb"
	if got := hashes(t, source); got != want {
		t.Fatalf("the hashes are %s, want %s", got, want)
	}
	formatted, err := format.Source([]byte(source))
	if err != nil || hashes(t, string(formatted)) != want {
		t.Errorf("gofmt changes the hashes, or fails: %v\n%s", err, formatted)
	}
	for _, c := range []struct {
		old, new string
		changes  bool
	}{
		{"\n", "\r\n", false},
		{"*2, vec.One)", "*2, // why\nvec.One,\n)", false},
		{"//stoa:kernel K p", "// k is a kernel.\n//stoa:kernel  K  p", false},
		{"(int, int)", "(int, any)", false},
		{`"os"`, `"example.com/os"`, false},
		{`"example.com/a/vec"`, `vec "example.com/a/vec"`, false},
		{"-2, 7", "-2, 8", false},
		{"a/vec", "b/vec", true},
		{"a/defs", "b/defs", true},
		{"(x+1)*2", "x+1*2", true},
		{"x < 1", "x <= 1", true},
		{"x++; x < 9; {", "; x < 9; x++ {", true},
		{"return b", "return a", true},
		{"iota", "iota + 1", true},
		{"\tb\n", "\tz\n\tb\n", true},
		{"c, d", "d, c", true},
		{"defs.Pos", "defs.Vel", true},
		{"//stoa:kernel", "// stoa:kernel", true},
	} {
		if changed := hashes(t, strings.ReplaceAll(source, c.old, c.new)) != want; changed != c.changes {
			t.Errorf("after %q became %q, changed is %v", c.old, c.new, changed)
		}
	}
}
