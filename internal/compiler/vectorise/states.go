package vectorise

import (
	"slices"

	"github.com/stoa-ecs/stoa/internal/compiler/flow"
	"github.com/stoa-ecs/stoa/internal/compiler/ir"
	"github.com/stoa-ecs/stoa/internal/compiler/ssa"
)

// states holds the variables that outlast a row.
type states struct {
	*vectoriser
	variables map[*flow.State][]variable  // one, or the turns of a sum's partial results
	setIn     map[*flow.Choice]*ssa.Value // the row of this call in which each lane made its choice, or -1
	done      *ssa.Value                  // each lane's row of this call
	sums      int                         // the number of the memory that holds partial results
}

func (v *vectoriser) newStates() *states {
	s := &states{vectoriser: v, variables: map[*flow.State][]variable{}, setIn: map[*flow.Choice]*ssa.Value{}, done: v.ramp(1), sums: v.NewMemory()}
	for _, state := range v.graph.States {
		t := state.Var.Type
		start := func(first *value) { s.variables[state] = append(s.variables[state], variable{value: first}) }
		switch {
		case state.Kind == flow.Stepped:
		case state.Ordered():
			for turn := range ir.Partials / v.lanes {
				start(vector(t, v.consecutive(t, s.partials(ir.Arg{Sum: state.Var, Start: true}, v.Int(int64(turn*v.lanes))), nil, nil)...))
			}
		case state.Kind == flow.Reduced && (state.Op == ir.Add || state.Op == ir.Xor):
			start(v.constant(t, 0))
		case state.Kind == flow.Reduced && state.Op == ir.Mul:
			start(v.constant(t, 1))
		default:
			start(v.input(state.Var))
		}
	}
	for _, choice := range v.graph.Choices {
		s.setIn[choice] = v.Word(-1)
	}
	return s
}

// open makes each a variable of a row loop, which starts with the value that it has now.
func (s *states) open(rows *ssa.Region) {
	s.done = s.NewPhi(s.done)
	rows.Phis = append(rows.Phis, s.done)
	for _, state := range s.graph.States {
		// The turn that is carried last is the one that the rows see.
		for i, x := range slices.Backward(s.variables[state]) {
			s.variables[state][i] = s.carry(rows, state.Start, x.value)
		}
	}
	for _, choice := range s.graph.Choices {
		s.setIn[choice] = s.NewPhi(s.setIn[choice])
		rows.Phis = append(rows.Phis, s.setIn[choice])
	}
}

func (s *states) partials(arg ir.Arg, index *ssa.Value) ssa.Address {
	return ssa.Address{
		Pointer: s.Imm(ssa.Arg, ir.None, s.param(arg)), Index: index,
		Scale: int64(arg.Sum.Type.Size()), Memory: s.sums,
	}
}

// advance ends a group. The partial results of a sum take turns, so that each gets every sixteenth row.
func (s *states) advance() {
	all := s.inRows(s.constant(ir.Bool, 1))
	for _, state := range s.graph.States {
		turns := s.variables[state]
		for i, x := range turns {
			if i+1 < len(turns) {
				s.feed(x, turns[i+1].value)
			} else {
				s.feed(x, s.choose(all, s.values[state.End], turns[0].value, need{}))
			}
		}
	}
	for _, choice := range s.graph.Choices {
		s.setIn[choice].Args[1] = s.Do(ssa.Select, s.masks(s.inRows(s.values[choice.Set]), 1)[0], s.done, s.setIn[choice])
	}
	s.done.Args[1] = s.Op(ssa.Add, ir.I32, s.done, s.Word(int64(s.lanes)))
}

// close hands the variables back, after so many rows. With sums, groups counts the idle lanes too.
func (s *states) close(done, groups *ssa.Value) {
	for _, state := range s.graph.States {
		t, turns := state.Var.Type, s.variables[state]
		switch {
		case state.Kind == flow.Stepped:
			moved := s.Do(ssa.SMul, done, s.values[state.Step].scalar)
			s.result(state, scalar(t, s.Do(ssa.SAdd, s.input(state.Var).scalar, moved)))
		case state.Ordered():
			for turn, x := range turns {
				index := s.Do(ssa.SAnd, s.plus(groups, int64(turn*s.lanes)), s.Int(ir.Partials-1))
				s.consecutive(t, s.partials(ir.Arg{Sum: state.Var}, index), nil, x.parts)
			}
			s.result(state, s.foldTurns(state.Op, turns))
		case state.Kind == flow.Reduced:
			s.result(state, s.binary(state.Op, s.fold(state.Op, turns[0].value), s.input(state.Var), need{}))
		case state.Kind == flow.Passed:
			s.result(state, s.last(turns[0].value))
		}
	}
	for _, choice := range s.graph.Choices {
		s.decide(choice)
	}
}

// foldTurns combines the halves of the partial results until one is left. The pairs are the
// same whichever turn is first.
func (s *states) foldTurns(op ir.Op, turns []variable) *value {
	var all []*value
	for _, x := range turns {
		all = append(all, x.value)
	}
	for half := len(all) / 2; half > 0; half /= 2 {
		for i := range half {
			all[i] = s.binary(op, all[i], all[i+half], need{})
		}
	}
	return s.fold(op, all[0])
}

// decide finds the lane whose choice stands.
func (s *states) decide(choice *flow.Choice) {
	row, values := vector(ir.I32, s.setIn[choice]), map[*flow.State]*value{}
	for _, state := range choice.States {
		values[state] = s.variables[state][0].value
	}
	less := func(a, b *value, reverse bool) *value {
		if reverse {
			a, b = b, a
		}
		return s.binary(ir.Lt, a, b, need{})
	}
	for distance := s.lanes / 2; distance > 0; distance /= 2 {
		otherRow := s.swapped(row, distance)
		wins := less(otherRow, row, choice.Latest)
		if key := values[choice.Key]; key != nil {
			other := s.swapped(key, distance)
			wins = s.or(less(other, key, choice.Largest), s.and(s.binary(ir.Eq, other, key, need{}), wins))
		}
		row = s.choose(wins, otherRow, row, need{})
		for _, state := range choice.States {
			values[state] = s.choose(wins, s.swapped(values[state], distance), values[state], need{})
		}
	}
	for _, state := range choice.States {
		s.result(state, values[state])
	}
}

// result sets the result for a variable from the first lane of x.
func (s *states) result(state *flow.State, x *value) {
	t, number := state.Var.Type, int64(1+slices.Index(s.Signature.Results, state.Var))
	switch x = s.firstLane(x); {
	case number == 0: // Go moves the counter
	case t.IsFloat():
		s.Imm(ssa.Result, t, number, x.parts[0])
	case t == ir.Bool:
		s.Imm(ssa.Result, t, number, s.Do(ssa.SAnd, x.scalar, s.Int(1)))
	default:
		s.Imm(ssa.Result, t, number, x.scalar)
	}
}
