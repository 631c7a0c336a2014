package kerneltest

import (
	"testing"

	"github.com/stoa-ecs/stoa/internal/compiler/fingerprint"
)

// Fresh fails if the package's kernels have changed since kernelgen ran. The test
// that kernelgen writes calls it, with a hash of the directives and of the named
// declarations.
func Fresh(t testing.TB, hash string, declarations ...string) {
	t.Helper()
	now, err := fingerprint.Sum(".", declarations)
	if err != nil {
		t.Errorf("cannot read the source of the kernels: %v", err)
	} else if now != hash {
		t.Error("a kernel, or something that it uses, has changed since its code was generated; run go generate")
	}
}
