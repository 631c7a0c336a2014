package kernelrt

import (
	"fmt"
	"os"
	"runtime"

	"github.com/stoa-ecs/stoa/internal/compiler/fingerprint"
	"github.com/stoa-ecs/stoa/kernels/internal/stale"
)

// SourcePackage records what generated kernels use of one package. Only kernelgen writes one.
type SourcePackage = fingerprint.Package

// SourceDecl records the hash of one declaration in a [SourcePackage].
type SourceDecl = fingerprint.Decl

// CheckSource stops the program if its kernels are stale, or were generated for another
// version of this package. Generated code calls it from init, with its own package first.
//
// The marked functions are passed so that they are linked. An edit then changes the
// binary, and go test cannot answer from its cache.
//
//go:noinline
func CheckSource(version int, packages []SourcePackage, marked ...any) {
	_, file, _, _ := runtime.Caller(1)
	stopOn(stale.Check(version, file, packages))
	runtime.KeepAlive(marked)
}

func init() { stopOn(stale.FindUnrecorded()) }

func stopOn(err error) {
	if err != nil {
		fmt.Fprintln(os.Stderr, err)
		os.Exit(2)
	}
}
