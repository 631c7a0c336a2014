package strict

import (
	"go/ast"
	"go/types"
	"strings"

	"github.com/stoa-ecs/stoa/internal/compiler/load"
)

// exactMath lists the functions of package math whose definition leaves one result.
var exactMath = strings.Fields(`Abs Ceil Dim FMA Float32frombits Float64frombits Floor Frexp Ilogb Inf IsInf IsNaN Ldexp
	Logb Max Min Mod Modf NaN Nextafter Nextafter32 Pow10 Remainder Round RoundToEven Sqrt Trunc`)

// standIn returns the function of Stoa that replaces one of package math, if there is one.
func (f *File) standIn(c *callee) string {
	name := c.fn.Name()
	switch {
	case c.fn.Pkg().Path() != "math":
		return ""
	case name == "Copysign", name == "Float32bits", name == "Float64bits":
		return f.Runtime(name)
	}
	math64, err := f.prog.Source(load.Math64)
	if err != nil {
		f.Refuse(f.prog.Root.Files[0].Package, "run go mod tidy, and go mod vendor if the module is vendored", "%v", err)
		return ""
	}
	if fn, ok := math64.Types.Scope().Lookup(name).(*types.Func); ok && fn.Exported() {
		return f.Object(fn)
	}
	return ""
}

// portableMath returns the pure Go source of a function of package math. Where some
// platform has assembly, that is an unexported function of the same name.
func portableMath(math *load.Package, fn *types.Func) *ast.FuncDecl {
	if math.Types.Scope().Lookup("haveArch"+fn.Name()) != nil {
		portable, ok := math.Types.Scope().Lookup(strings.ToLower(fn.Name())).(*types.Func)
		if !ok {
			return nil
		}
		fn = portable
	}
	return math.Decl(fn)
}
