package flow

import (
	"fmt"
	"go/token"
	"slices"

	"github.com/stoa-ecs/stoa/internal/compiler/ir"
)

// This file finds what rows pass to each other in variables.

// findSteps notes the variables that every row changes by the same amount.
func (b *builder) findSteps() {
	for _, v := range b.changing {
		start, end := b.starts[v], b.slots[v.ID]
		if end == start {
			b.strides[v] = nil
		} else if !v.Type.IsInteger() {
			continue
		} else if step := expand(end).minus(atom(start)); step.all(b.Rows.excludes) {
			b.strides[v] = step
		}
	}
}

// A carrier is a variable that a row starts with as the row before left it.
type carrier struct {
	*State
	reached map[*Node]bool // what follows from its Start

	// If it is either left alone or given a value that does not follow from it, when and what.
	set, value *Node

	tested bool // a condition in its chain follows from it
}

// follow returns what follows from n. A Load does not follow from its mask, since whatever
// uses its value does.
func follow(n *Node, users map[*Node][]*Node) map[*Node]bool {
	reached := map[*Node]bool{n: true}
	for work := []*Node{n}; len(work) > 0; {
		n, work = work[len(work)-1], work[:len(work)-1]
		for _, user := range users[n] {
			if !reached[user] && user.Op != Skip && (user.Op != Load || user.Args[1] == n) {
				reached[user], work = true, append(work, user)
			}
		}
	}
	return reached
}

// classify gives each variable that rows change a State, or says why it cannot.
func (b *builder) classify() (obstacles []*Obstacle) {
	var carriers []*carrier
	var ends []*Node
	for _, v := range b.changing {
		if step, ok := b.strides[v]; !ok {
			carriers = append(carriers, &carrier{State: &State{Var: v, Start: b.starts[v], End: b.slots[v.ID]}})
			ends = append(ends, b.slots[v.ID])
		} else if len(step) > 0 {
			b.States = append(b.States, &State{Var: v, Kind: Stepped, Step: b.compute(step)})
		}
	}
	users := b.users(ends)
	for _, c := range carriers {
		if c.reached = follow(c.Start, users); c.reached[c.End] {
			c.set, c.value = b.assignments(c, c.End, map[*Node][2]*Node{})
		}
	}
	chosen := map[*carrier]bool{}
	for _, c := range carriers {
		if choice, members := b.best(c, carriers); choice != nil && !chosen[c] {
			b.choose(choice, members)
			for _, m := range members {
				chosen[m] = true
			}
		}
	}
	for _, c := range carriers {
		if !chosen[c] && !b.classifyOne(c, carriers) {
			obstacles = append(obstacles, b.recurrence(c.Var))
		}
	}
	return obstacles
}

func (b *builder) recurrence(v *ir.Var) *Obstacle {
	var at token.Position
	ir.Walk(b.source.Body, func(s ir.Stmt) {
		if a, ok := s.(*ir.Assign); ok && a.Var == v && !at.IsValid() {
			at = a.Pos
		}
	})
	if of := v.Origin.Of; of != nil && of.Hidden == ir.Log { // the rows share only the log, which the source does not see
		return &Obstacle{Pos: at, Reason: "an adder is used in an inner loop, and its sums have to keep the order of the rows"}
	}
	return &Obstacle{
		Pos: at, Dependence: true,
		Reason: fmt.Sprintf("each row needs the %s that the row before it computed", v.Name),
		Remedy: "declare it inside the loop, read a running total only after the loop, or leave this loop to plain Go outside the kernel",
	}
}

// private reports whether the variable matters to nothing but its own next value.
func (c *carrier) private(all []*carrier) bool {
	for n := range c.reached {
		if n.isEffect() {
			return false
		}
	}
	return !slices.ContainsFunc(all, func(other *carrier) bool { return other != c && c.reached[other.End] })
}

func (b *builder) classifyOne(c *carrier, all []*carrier) bool {
	t := c.Var.Type
	prior := func() *Node { return b.add(&Node{Op: Prior, Type: t, Var: c.Var}) }
	pass := func(before, end, start *Node) {
		c.Start.Args = []*Node{start}
		b.States = append(b.States, &State{Var: c.Var, Kind: Passed, Start: before, End: end})
	}
	private := c.private(all)
	chained, inLoop := c.chain()
	chained = chained && !c.tested
	counts, guessed := chained && !inLoop && c.Op == ir.Add && t.IsInteger(), slices.Contains(b.Bounded, c.Var)
	switch {
	case guessed && !counts:
		return false
	case !c.reached[c.End]:
		before := prior()
		pass(before, c.End, b.do(Shifted, c.End, before))
	case chained && c.Op == ir.Const: // no path that a row can take changes it
		c.Start.Args = []*Node{b.input(c.Var)}
	case chained && private && !guessed:
		c.Kind = Reduced
		b.States = append(b.States, c.State)
	case counts:
		before, change := b.priors[c.Var], b.replace(c, c.End, map[*Node]*Node{c.Start: b.zero(t)})
		if before == nil {
			before = prior()
		}
		last, sum := b.do(Last, before), b.do(Prefix, change)
		if sum.Scope == b.entry { // it differs by lane even if the change does not, so it has to stay in the loop
			sum = b.add(&Node{Op: Prefix, Type: t, Args: []*Node{change}})
		}
		end := b.do(ir.Add, last, sum)
		pass(before, end, b.do(ir.Sub, end, change))
	case c.value == nil, c.reached[c.value] && !c.reached[c.set]:
		return false
	case c.reached[c.set]:
		// Whether it changes depends on itself, as a record does. Go runs the rows that change it.
		c.Start.Args, b.Records = []*Node{b.input(c.Var)}, append(b.Records, c.Var)
		b.add(&Node{Op: Bail, Args: []*Node{c.set}})
	case private:
		b.choose(&Choice{Set: c.set, Latest: true}, []*carrier{c})
	default:
		before := prior()
		end := b.do(Held, c.set, c.value, b.do(Last, before))
		pass(before, end, b.do(Shifted, end, before))
	}
	return true
}

// chain reports whether End is Start combined with other values by one operation, which
// it notes, and whether an inner loop does that.
func (c *carrier) chain() (ok, inLoop bool) {
	seen := map[*Node]bool{c.Start: true}
	var link func(n *Node) bool
	link = func(n *Node) bool {
		if seen[n] {
			return true
		}
		if seen[n] = true; !c.reached[n] {
			return false
		}
		switch n.Op {
		case ir.Select:
			c.tested = c.tested || c.reached[n.Args[0]]
			return link(n.Args[1]) && link(n.Args[2])
		case Final:
			inLoop = true
			return !c.reached[n.Args[1]] && link(n.Args[0])
		case Carried:
			// What is kept for the lanes that leave early is set before it is read.
			return (n.Settled || link(n.Args[0])) && link(n.Args[1])
		case ir.Add, ir.Sub, ir.Mul, ir.Min, ir.Max, ir.MathMin, ir.MathMax, ir.And, ir.Or, ir.Xor:
			op, rest, term := n.Op, n.Args[0], n.Args[1]
			if op == ir.Sub {
				op = ir.Add
			} else if c.reached[term] {
				rest, term = term, rest
			}
			if c.Op == ir.Const {
				c.Op = op
			}
			return c.Op == op && !c.reached[term] && link(rest)
		}
		return false
	}
	return link(c.End), inLoop
}

// replace returns n with some nodes of the chain replaced.
func (b *builder) replace(c *carrier, n *Node, with map[*Node]*Node) *Node {
	if !c.reached[n] {
		return n
	}
	if with[n] == nil {
		args := slices.Clone(n.Args)
		for i, a := range args {
			args[i] = b.replace(c, a, with)
		}
		with[n] = b.apply(n.Op, n.Type, args...)
	}
	return with[n]
}

// assignments takes n apart into a condition and a value, such that n is the value
// where the condition holds, and otherwise Start. The condition is nil if it cannot.
func (b *builder) assignments(c *carrier, n *Node, known map[*Node][2]*Node) (set, value *Node) {
	if parts, ok := known[n]; ok {
		return parts[0], parts[1]
	}
	var cond, x, y *Node
	switch {
	case n == c.Start:
		return b.truth(false), nil
	case !c.reached[n]:
		return b.truth(true), n
	case n.Op == ir.Select:
		cond, x, y = n.Args[0], n.Args[1], n.Args[2]
	case n.Type == ir.Bool && (n.Op == ir.Or || n.Op == ir.And):
		if cond, y = n.Args[0], n.Args[1]; cond == c.Start || !c.reached[y] {
			cond, y = y, cond
		}
		if x = b.truth(n.Op == ir.Or); n.Op == ir.And {
			cond = b.not(cond)
		}
	default:
		return nil, nil
	}
	setX, valueX := b.assignments(c, x, known)
	setY, valueY := b.assignments(c, y, known)
	if setX != nil && setY != nil {
		set, value = b.do(ir.Select, cond, setX, setY), valueX
		if valueX == nil {
			value = valueY
		} else if valueY != nil {
			value = b.do(ir.Select, cond, valueX, valueY)
		}
	}
	known[n] = [2]*Node{set, value}
	// The nodes that were just made follow from Start if their operands do.
	c.extend(set)
	c.extend(value)
	return set, value
}

func (c *carrier) extend(n *Node) bool {
	if n == nil {
		return false
	}
	if _, known := c.reached[n]; !known && (n.Op == ir.Select || n.Type == ir.Bool && (n.Op == ir.And || n.Op == ir.Or || n.Op == ir.Not)) {
		c.reached[n] = false
		for _, a := range n.Args {
			c.reached[n] = c.extend(a) || c.reached[n]
		}
	}
	return c.reached[n]
}

// best returns the Choice of which key is the key, as in `if x < least { least, at = x, i }`.
// Each lane can then keep its own best, as long as nothing else looks at it.
func (b *builder) best(key *carrier, all []*carrier) (*Choice, []*carrier) {
	if key.value == nil || key.reached[key.value] {
		return nil, nil
	}
	tests := slices.DeleteFunc(conjuncts(key.set), func(n *Node) bool { return !key.reached[n] })
	if len(tests) != 1 {
		return nil, nil
	}
	choice := &Choice{Set: key.set, Key: key.State}
	compare := tests[0]
	negated := compare.Op == ir.Not && key.Var.Type.IsInteger()
	if negated {
		compare = compare.Args[0]
	}
	compares := compare.Op == ir.Lt || compare.Op == ir.Le
	if !compares || !slices.Contains(compare.Args, key.Start) || !slices.Contains(compare.Args, key.value) {
		return nil, nil
	}
	choice.Largest, choice.Latest = (compare.Args[0] == key.Start) != negated, compare.Op == ir.Le || negated

	// A lane's best is no better than the loop's, so it makes all the checks that Go would.
	for n, reached := range key.reached {
		if !reached || !n.isEffect() {
			continue
		}
		others := slices.DeleteFunc(slices.Concat(conjuncts(n.Args[0]), n.Args[1:]), func(a *Node) bool { return !key.reached[a] })
		if n.Op == Store || !slices.Equal(others, tests) {
			return nil, nil
		}
	}
	members := []*carrier{key}
	for _, c := range all {
		if c == key || !key.reached[c.End] {
			continue
		}
		if c.set != key.set || key.extend(c.value) || !c.private(all) {
			return nil, nil
		}
		members = append(members, c)
	}
	return choice, members
}

func (b *builder) choose(choice *Choice, members []*carrier) {
	for _, c := range members {
		c.Kind = Chosen
		choice.States = append(choice.States, c.State)
	}
	b.States, b.Choices = append(b.States, choice.States...), append(b.Choices, choice)
}
