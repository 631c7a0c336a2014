package stale

import (
	"os"
	"path"
	"runtime"
	"strings"

	"github.com/stoa-ecs/stoa/internal/compiler/fingerprint"
)

// FindUnrecorded returns an error if the binary has generated kernels without their
// records, as the first release of kernelgen wrote them. Those call just what a
// hand-written wrapper calls, so only the table of functions shows them.
func FindUnrecorded() error {
	if isWorker() {
		return nil
	}
	recorded := map[string]bool{}
	wrappers := map[string]bool{} // by directory: whether the names there are kernelgen's
	// The linker puts a package after those that it imports, so all kernels follow this one.
	here, _, _, _ := runtime.Caller(0)
	for pc := lastPC(here); pc > here; {
		f := runtime.FuncForPC(pc)
		if f == nil {
			break
		}
		f = runtime.FuncForPC(f.Entry()) // the first may be a function that is inlined at pc
		file, _ := f.FileLine(f.Entry())
		switch dir, name := path.Split(file); name {
		case fingerprint.RecordFile:
			recorded[dir] = true
		case wrapperFile:
			wrappers[dir] = wrappers[dir] || strings.Contains(f.Name(), ".stoa")
		}
		pc = f.Entry() - 1
	}
	for dir, certain := range wrappers {
		if recorded[dir] {
			continue
		}
		if text, _ := os.ReadFile(dir + wrapperFile); certain || fingerprint.Generated(text) {
			return otherVersion(path.Clean(dir))
		}
	}
	return nil
}

const wrapperFile = "kernels_gen.go"

// lastPC returns the end of the code that pc is in.
func lastPC(pc uintptr) uintptr {
	step := uintptr(1)
	for ; runtime.FuncForPC(pc+step) != nil; step *= 2 {
		pc += step
	}
	for ; step > 0; step /= 2 {
		if runtime.FuncForPC(pc+step) != nil {
			pc += step
		}
	}
	return pc
}
