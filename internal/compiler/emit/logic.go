package emit

import (
	"strings"

	"github.com/stoa-ecs/stoa/internal/compiler/ir"
)

// logic prints a chain of && or of ||. Inlined constants can turn sound source into
// what go vet, and so go test, rejects: k == 1 || k == 1, or k == 1 && k == 2. So a
// repeated term is dropped, and a suspect one is put in a conversion, which is free.
func (fn *function) logic(chain *ir.Expr) string {
	symbol, suspect := " && ", ir.Eq
	if chain.Op == ir.Or {
		symbol, suspect = " || ", ir.Ne
	}
	var terms []string
	var last string
	seen, compared := map[string]bool{}, map[string]bool{}
	var add func(e *ir.Expr)
	add = func(e *ir.Expr) {
		if e.Op == chain.Op {
			add(e.Args[0])
			add(e.Args[1])
			return
		}
		text := fn.expr(e)
		term := enclose(e, text)
		if e.Op == suspect {
			subject := text
			if x, y := e.Args[0], e.Args[1]; y.Op == ir.Const {
				subject = strings.TrimSuffix(text, fn.operand(y))
			} else if x.Op == ir.Const {
				subject = strings.TrimPrefix(text, fn.operand(x))
			}
			subject = strings.Trim(subject, " =!")
			if compared[subject] && !seen[text] {
				text = "bool(" + text + ")"
				term = text
			}
			compared[subject] = true
		}
		if !seen[text] {
			seen[text], terms, last = true, append(terms, term), text
		}
	}
	if add(chain); len(terms) == 1 {
		return "bool(" + last + ")" // or it could repeat a term of the chain around it
	}
	return strings.Join(terms, symbol)
}
