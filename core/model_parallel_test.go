package core_test

import (
	"cmp"
	"errors"
	"fmt"
	"slices"

	"github.com/stoa-ecs/stoa/core"
)

// modelJob is what the blocks of a parallel pass are to do. It is drawn before the pass, which only reads it.
type modelJob struct {
	query    *modelQuery
	matches  []core.Entity
	field    *modelField // to write, or nil
	wholly   bool        // with Mut on every row, and otherwise with SetAt on some
	values   map[core.Entity]any
	commands map[core.Entity][]modelCommand
	flagged  bool // the commands are despawns of their own rows, for DespawnWhere

	other        *modelQuery // that the first block reads
	otherMatches []core.Entity
}

func (m *modelRun) newJob(q *modelQuery, commands int) *modelJob {
	j := &modelJob{query: q, matches: m.matches(q, m.seen.order), wholly: m.oneIn(2), flagged: m.oneIn(4)}
	j.values, j.commands = map[core.Entity]any{}, map[core.Entity][]modelCommand{}
	j.other = m.newQuery()
	j.otherMatches = m.matches(j.other, m.seen.order)
	j.field = m.randomField(func(f *modelField) bool { return f.def.plain && q.writable&f.def.bit != 0 })
	for _, e := range j.matches {
		if f := j.field; f != nil && (j.wholly || m.oneIn(4)) {
			j.values[e] = f.merge(m.value(e, f.def), m.validValue(f.def))
		}
	}
	calm := m.calm
	m.calm = calm || !m.oneIn(4)
	for i := 0; i < commands && len(j.matches) > 0; i++ {
		e := modelPick(m, j.matches)
		m.prospect = append(m.prospect, e)
		if j.flagged {
			j.commands[e] = []modelCommand{{verb: "Despawn", entity: e}}
		} else {
			j.commands[e] = append(j.commands[e], m.blockCommands()...)
		}
	}
	m.calm, m.prospect = calm, nil
	return j
}

// modelVisit is the rows that blocks have seen, and what they found amiss.
type modelVisit struct {
	entities    []core.Entity
	placeholder core.Entity // the last that a block was given
	err         error
}

func (j *modelJob) run(w *core.World, s core.Span) modelVisit {
	entities := slices.Clone(s.Entities())
	var last core.Entity
	var err error
	if s.Len() == 0 || s.Len() > j.query.grain {
		return modelVisit{entities, 0, fmt.Errorf("a span has %d rows with a grain of %d", s.Len(), j.query.grain)}
	}
	if refusal := w.Put(entities[0], modelFlag.of(struct{}{})); !errors.Is(refusal, core.ErrLocked) {
		err = fmt.Errorf("a write by handle gave %v", refusal)
	}
	if s.Offset() == 0 {
		err = errors.Join(err, j.readOther())
	}
	column, flags, placeholders := make([]any, s.Len()), make([]bool, s.Len()), modelHandleMap{}
	for row, e := range entities {
		if column[row] = j.values[e]; column[row] != nil && !j.wholly {
			err = errors.Join(err, j.field.def.setAt(s, row, column[row]))
		}
		for _, c := range j.commands[e] {
			if j.flagged {
				flags[row] = true
			} else if spawned := placeholders.command(c).recordIn(s.Commands()); c.verb == "Spawn" {
				placeholders[c.entity], last = spawned, spawned
			}
		}
	}
	for _, p := range placeholders {
		if w.Alive(p) {
			err = errors.Join(err, fmt.Errorf("the placeholder %v is alive in its block", p))
		}
	}
	if j.field != nil && j.wholly {
		j.field.mut(s, column)
	}
	if j.flagged {
		s.Commands().DespawnWhere(flags)
	}
	return modelVisit{entities, last, err}
}

// readOther makes a pass over the other query, from a block.
func (j *modelJob) readOther() error {
	var got []core.Entity
	refusal, _ := raisedBy(func() { got = j.other.AppendEntities(nil) }).(error)
	if len(j.other.watches) > 0 || j.other.readable&(j.query.writable|j.query.optional) != 0 {
		if !errors.Is(refusal, core.ErrLocked) {
			return fmt.Errorf("%s gave %v in a block, want ErrLocked", j.other.label, refusal)
		}
	} else if refusal != nil || !slices.Equal(got, j.otherMatches) {
		return fmt.Errorf("%s gave %v and %v in a block, want %v", j.other.label, got, refusal, j.otherMatches)
	}
	return nil
}

// runJob runs the pass, applies its column writes to the model, and returns the buffer that it should have flushed.
func (m *modelRun) runJob(j *modelJob) (*modelBuffer, error) {
	q, start := j.query, m.now
	m.logf("Reduce over %s, writing %d rows", q.label, len(j.values))
	visit, err := core.Reduce(q.Query, modelVisit{}, func(s core.Span) modelVisit { return j.runAll(m.w, s) },
		func(a, b modelVisit) modelVisit {
			return modelVisit{append(a.entities, b.entities...), cmp.Or(b.placeholder, a.placeholder), errors.Join(a.err, b.err)}
		})
	if m.expect(nil, visit.err); err == nil && !slices.Equal(visit.entities, j.matches) {
		m.failf("the blocks visited %v, want %v", visit.entities, j.matches)
	}
	if visit.placeholder != 0 {
		m.bury(visit.placeholder) // so that later calls try it, as a handle that was never issued
	}
	b := &modelBuffer{}
	for _, e := range j.matches {
		if v := j.values[e]; v != nil {
			m.store(e, modelValue{j.field.def, v}, modelPath{span: true, author: q})
		}
		for _, c := range j.commands[e] {
			if c.verb == "Spawn" {
				b.pending = append(b.pending, c.entity)
			}
			m.queue(b, c)
		}
	}
	m.moveOn(q, start, m.inside(q, m.seen.order))
	return b, err
}

func (m *modelRun) parallelPass() {
	commands := 0
	if !m.locked() && !m.limited() && m.oneIn(2) {
		commands = m.rng.IntN(10)
	}
	m.concludeJob(m.runJob(m.newJob(m.randomQuery(), commands)))
}

// concludeJob finds the handles of what the blocks spawned, and applies their commands to the model.
func (m *modelRun) concludeJob(b *modelBuffer, err error) {
	born := modelHandleMap{}
	for _, e := range m.seen.everything.AppendEntities(nil) {
		if !m.alive(e) {
			key, err := modelKeyDef.get(m.w, e)
			m.expect(nil, err)
			m.issue(e)
			born[core.Entity(key.(modelKey))] = e
		}
	}
	for i, c := range b.commands {
		b.commands[i] = born.command(c)
	}
	m.accept(m.foresee(b), err)
	m.learnDeadHandles(b.pending)
	if err != nil {
		m.verifyUnchanged()
	} else {
		m.verify()
	}
}
