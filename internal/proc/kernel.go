package proc

import (
	"fmt"
	"reflect"
	"runtime"
	"strconv"
	"strings"
	"sync"

	"github.com/stoa-ecs/stoa/internal/pass"
)

// Kernel is a shared kernel without its type.
type Kernel struct {
	Name      string
	Selection pass.Selection
	Bind      func() Call
	key       string // tells it from other definitions of the name, alike in every process
	schema    string // all that two processes must agree on to run it
}

// Call is a kernel's function, with room for one set of parameters.
type Call interface {
	pass.Work
	ParamBytes() []byte
}

// kernels is every kernel that the process has defined.
var kernels = struct {
	sync.Mutex
	byKey map[string]*Kernel
	uses  map[string]int // definitions of each name
}{byKey: map[string]*Kernel{}, uses: map[string]int{}}

// Define makes a kernel, whose function is run, known to the workers that this process starts or is one of.
func Define(k *Kernel, run reflect.Value) {
	kernels.Lock()
	defer kernels.Unlock()
	k.key, k.schema = strconv.Quote(k.Name), kernelSchema(run, k.Selection)
	if kernels.uses[k.Name]++; kernels.uses[k.Name] > 1 {
		k.key += fmt.Sprintf(" (definition %d)", kernels.uses[k.Name])
	}
	kernels.byKey[k.key] = k
}

func findKernel(key string) *Kernel {
	kernels.Lock()
	defer kernels.Unlock()
	return kernels.byKey[key]
}

// Defined returns the kernels so far.
func Defined() Catalog {
	kernels.Lock()
	defer kernels.Unlock()
	catalog := make(Catalog, len(kernels.byKey))
	for key, k := range kernels.byKey {
		catalog[key] = k.schema
	}
	return catalog
}

func kernelSchema(run reflect.Value, s pass.Selection) string {
	var b strings.Builder
	params := run.Type().In(1)
	fmt.Fprintf(&b, "%s(%s/%d)", runtime.FuncForPC(run.Pointer()).Name(), params, params.Size())
	for _, d := range s.Demands {
		fmt.Fprintf(&b, " %q/%d/%t{", d.Name, d.Role, d.Sparse)
		for _, f := range d.Fields {
			fmt.Fprintf(&b, "%s %s/%d;", f.Path, f.Type, f.Size)
		}
		b.WriteByte('}')
	}
	return b.String()
}
