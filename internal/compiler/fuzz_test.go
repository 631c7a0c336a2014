package compiler_test

import (
	"errors"
	"go/ast"
	"go/parser"
	"go/token"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/stoa-ecs/stoa/internal/compiler"
	"github.com/stoa-ecs/stoa/internal/compiler/diag"
	"github.com/stoa-ecs/stoa/internal/compiler/load"
)

// FuzzCompile gives the compiler odd sources. It must refuse each with a position,
// or else write Go that type-checks if the source does. Changing bytes seldom leaves
// a program that is well typed, so the seed also has parts of it change places.
func FuzzCompile(f *testing.F) {
	prog := loadImports(f)
	for _, file := range sources(f, "testdata/seeds/*.go") {
		for seed := range uint64(100) {
			f.Add(string(file.Text), seed)
		}
	}
	f.Fuzz(func(t *testing.T, text string, seed uint64) {
		r := rand.New(rand.NewPCG(seed, 0))
		for range seed % 4 {
			text = splice(text, r)
		}
		compileOrRefuse(t, prog, text)
	})
}

func compileOrRefuse(t *testing.T, prog *load.Program, text string) {
	defer func() {
		if p := recover(); p != nil {
			t.Log(text)
			panic(p)
		}
	}()
	source := load.File{Name: "p.go", Text: []byte(text)}
	if prog.Replace(source) != nil {
		return
	}
	wellTyped := len(prog.Root.Errors) == 0
	files, err := compiler.Compile(prog)
	if r, ok := errors.AsType[*diag.Refusal](err); err != nil && (!ok || !r.Pos.IsValid() || strings.Contains(err.Error(), "internal error")) {
		t.Fatalf("%v\n%s", err, text)
	}
	if files == nil || !wellTyped {
		return
	}
	generated := files["kernels_gen.go"]
	err = prog.Replace(source, load.File{Name: "a.go", Text: generated}, load.File{Name: "b.go", Text: files["kernels_gen_other.go"]})
	if err != nil || len(prog.Root.Errors) > 0 {
		t.Fatalf("the generated Go does not compile: %v %v\n%s\n%s", err, prog.Root.Errors, text, generated)
	}
}

// splice replaces an expression or a statement with a copy of another.
func splice(text string, r *rand.Rand) string {
	file, err := parser.ParseFile(token.NewFileSet(), "", text, parser.SkipObjectResolution)
	if err != nil {
		return text
	}
	var kinds [2][]ast.Node
	ast.Inspect(file, func(n ast.Node) bool {
		switch n.(type) {
		case ast.Expr:
			kinds[0] = append(kinds[0], n)
		case ast.Stmt:
			kinds[1] = append(kinds[1], n)
		}
		return true
	})
	nodes := kinds[r.IntN(2)]
	if len(nodes) == 0 {
		return text
	}
	// What is near is more often in scope.
	i := r.IntN(len(nodes))
	old, fresh := nodes[i], nodes[min(max(i+int(r.NormFloat64()*12), 0), len(nodes)-1)]
	at := func(p token.Pos) int { return min(int(p-file.FileStart), len(text)) }
	return text[:at(old.Pos())] + text[at(fresh.Pos()):at(fresh.End())] + text[at(old.End()):]
}
