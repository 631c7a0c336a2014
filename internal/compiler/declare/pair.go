package declare

import (
	"go/ast"
	"go/types"
	"maps"
	"slices"
	"strings"

	"github.com/stoa-ecs/stoa/internal/compiler/diag"
	"github.com/stoa-ecs/stoa/internal/compiler/fingerprint"
	"github.com/stoa-ecs/stoa/internal/compiler/ir"
	"github.com/stoa-ecs/stoa/internal/compiler/load"
)

// SpacePath is the import path of package space.
const SpacePath = CorePath + "/space"

// otherWord parts the entity's own bindings from its neighbour's.
const otherWord = "other:"

// Pairs is [Kernels] for the //stoa:pair directives.
func Pairs(prog *load.Program) (pairs []*ir.Pair, refusals []*diag.Refusal) {
	refusals = find(prog, fingerprint.PairDirective, func(f *finder, file *ast.File, decl *ast.FuncDecl, c *ast.Comment) {
		before := len(f.refusals)
		if p := f.pair(file, decl, c); len(f.refusals) == before {
			pairs = append(pairs, p)
		}
	})
	return pairs, refusals
}

// pair reads the directive c. Its result is whole only if it refuses nothing.
func (f *finder) pair(file *ast.File, decl *ast.FuncDecl, c *ast.Comment) *ir.Pair {
	before := len(f.refusals)
	k, generic, words := f.start(decl, c)
	if k == nil {
		return nil
	}
	f.claim(k.Name, c)
	for _, w := range words {
		if binding, joined := strings.CutPrefix(w.text, otherWord); joined && binding != "" {
			f.refuse(w.pos, "write "+otherWord+" "+binding, "%s is a word of its own", otherWord)
			return nil
		}
	}
	own, other := words, []word(nil)
	if at := slices.IndexFunc(words, func(w word) bool { return w.text == otherWord }); at >= 0 {
		own, other = words[:at], words[at+1:]
	}
	mine, theirs := f.bindSide(k, file, generic, own), f.bindSide(k, file, generic, other)
	for _, name := range slices.Sorted(maps.Keys(theirs)) {
		if _, both := mine[name]; both {
			f.refuse(c.Pos(), "give the function a parameter for each", "%s is bound both to the entity and to its neighbour", name)
		}
	}
	if k.InPlace {
		f.refuse(c.Pos(), "remove it", "inplace means nothing for a pair")
	}
	if !f.checkUses(k) || len(f.refusals) > before {
		return nil
	}
	p := &ir.Pair{Kernel: k, Other: map[*ir.Param]bool{}, Signature: f.instantiate(k, generic, c)}
	if p.Signature != nil {
		f.pairSignature(p, generic, mine, theirs)
	}
	return p
}

// bindSide is bind for one side of a pair. A parameter that is bound to the handle has a nil component.
func (f *finder) bindSide(k *ir.Kernel, file *ast.File, sig *types.Signature, words []word) map[string]types.Object {
	handles := map[string]types.Object{}
	words = slices.DeleteFunc(slices.Clone(words), func(w word) bool {
		name, value, _ := strings.Cut(w.text, "=")
		tv, err := types.Eval(f.prog.Fset, f.prog.Root.Types, w.pos, value)
		isHandle := err == nil && tv.IsType() && IsCore(tv.Type, "Entity") && hasParam(sig, name)
		if isHandle {
			handles[name] = nil
		}
		return isHandle
	})
	bound := f.bind(k, file, sig, words)
	maps.Copy(bound, handles)
	return bound
}

func (f *finder) pairSignature(pair *ir.Pair, declared *types.Signature, mine, theirs map[string]types.Object) {
	for i := range declared.Params().Len() {
		v := declared.Params().At(i)
		p := &ir.Param{Var: v, Type: pair.Signature.Params().At(i).Type()}
		component, bound := mine[v.Name()]
		if !bound {
			component, bound = theirs[v.Name()]
			pair.Other[p] = bound
		}
		p.Component, p.Entity = component, bound && component == nil
		pair.Params = append(pair.Params, p)
		f.checkPairParam(pair, p)
	}
	if pair.Offset == nil {
		f.refuse(pair.Decl.Name.Pos(), "give it a parameter of type space.Vec2 or space.Vec3, named _ if it has no use for it",
			"%s does not take the offset to the neighbour", pair.Decl.Name.Name)
	}
	for i := range declared.Results().Len() {
		if t := pair.Signature.Results().At(i).Type(); !summable(t) {
			f.refuse(declared.Results().At(i).Pos(), "return numbers or structs of them, which are summed over all pairs",
				"a pair function cannot return a %s", f.describe(t))
		}
	}
}

func (f *finder) checkPairParam(pair *ir.Pair, p *ir.Param) {
	at, name := p.Var.Pos(), p.Var.Name()
	_, isPointer := types.Unalias(p.Type).(*types.Pointer)
	switch axes := axesOf(p.Type); {
	case p.Component != nil && isPointer && pair.Other[p]:
		f.refuse(at, "take it by value; each entity gets its own turn to write its components", "%s is the neighbour's, which can only be read", name)
	case p.Component != nil:
		f.checkComponent(p)
	case p.Entity != IsCore(p.Type, "Entity"):
		f.refuse(at, "bind a core.Entity as "+name+"=core.Entity, after "+otherWord+" if it is the neighbour's",
			"%s must be both of type core.Entity and bound to a handle, or neither", name)
	case axes > 0 && pair.Offset == nil:
		pair.Offset, pair.Axes, pair.Float = p, axes, types.Unalias(p.Type).(*types.Named).TypeArgs().At(0)
	case IsCore(p.Type, "Span") || IsCore(p.Type, "Adder") || isWorld(p.Type):
		f.refuse(at, "bind what it needs to components", "a pair function cannot take a %s", f.describe(p.Type))
	}
}

// axesOf returns 2 for a space.Vec2, 3 for a space.Vec3, and otherwise 0.
func axesOf(t types.Type) int {
	n, ok := types.Unalias(t).(*types.Named)
	if !ok || n.Obj().Pkg() == nil || n.Obj().Pkg().Path() != SpacePath || !strings.HasPrefix(n.Obj().Name(), "Vec") {
		return 0
	}
	return n.Underlying().(*types.Struct).NumFields()
}
