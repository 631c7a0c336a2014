// Package diag is how the kernel compiler refuses a program.
package diag

import (
	"fmt"
	"go/token"
	"go/types"
	"strings"
)

// Refusal is a construct that the compiler does not accept.
type Refusal struct {
	Pos    token.Position
	Reason string
	Remedy string           // what to write instead
	Calls  []token.Position // the calls through which Pos was inlined, innermost first

	// Mistake says that the code is wrong as plain Go too, so leaving its loop to Go is no way out.
	Mistake bool
}

func (r *Refusal) Error() string {
	var b strings.Builder
	fmt.Fprintf(&b, "%v: %s; %s", r.Pos, r.Reason, r.Remedy)
	const shown = 4
	for i, call := range r.Calls {
		// The last call is in the kernel itself, so it is always worth showing.
		if i < shown || i == len(r.Calls)-1 {
			fmt.Fprintf(&b, "\n\tinlined at %v", call)
		}
	}
	return b.String()
}

// Catch turns a panic with a *Refusal into *err. It must be deferred directly.
func Catch(err *error) {
	switch p := recover().(type) {
	case nil:
	case *Refusal:
		*err = p
	default:
		panic(p)
	}
}

// TypeError returns an error of the type checker as a refusal.
func TypeError(err types.Error) *Refusal {
	return &Refusal{Pos: err.Fset.Position(err.Pos), Reason: err.Msg, Remedy: "correct that first"}
}
