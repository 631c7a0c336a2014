// Kernelgen compiles Go functions to AVX2, AVX-512, NEON and strict portable
// Go, which all give the same bits.
//
// Usage:
//
//	kernelgen [-check | -explain] [directory ...]
//
// It is usually run by go generate, from a line in the package itself:
//
//	//go:generate go run github.com/stoa-ecs/stoa/kernels/kernelgen
//
// Each function marked //stoa:kernel Name gets a wrapper called Name. The wrappers,
// the assembly and a test go to files whose names start with kernels_gen. With
// -check nothing is written, and the command fails if those files are out of date.
// A program whose kernels are out of date stops when it starts.
// With -explain nothing is written either, and the command says how each loop runs and why.
//
// The language is described in docs/kernels.md.
package main

import (
	"flag"
	"fmt"
	"os"

	"github.com/stoa-ecs/stoa/internal/compiler"
)

func main() {
	check := flag.Bool("check", false, "write nothing, and fail if the generated files are out of date")
	explain := flag.Bool("explain", false, "write nothing, and say how each loop of each kernel runs and why")
	flag.Usage = func() {
		fmt.Fprintln(os.Stderr, "usage: kernelgen [-check | -explain] [directory ...]")
		flag.PrintDefaults()
	}
	flag.Parse()
	run, dirs := compiler.Generate, flag.Args()
	if *check {
		run = compiler.Check
	}
	if *explain {
		run = func(dir string) error {
			text, err := compiler.Explain(dir)
			fmt.Print(text)
			return err
		}
	}
	if len(dirs) == 0 {
		dirs = []string{"."}
	}
	status := 0
	for _, dir := range dirs {
		if err := run(dir); err != nil {
			fmt.Fprintln(os.Stderr, err)
			status = 1
		}
	}
	os.Exit(status)
}
