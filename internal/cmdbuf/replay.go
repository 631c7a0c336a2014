package cmdbuf

import "github.com/stoa-ecs/stoa/internal/store"

// replay is the fast path of a flush. It applies commands from the i-th on without decoding them, and returns the
// place of the first that is not fast, is skipped or needs the general path.
func (q *Queue) replay(b *Buffer, i int) int {
	st, commands := q.store, b.commands
	for ; i < len(commands) && commands[i].fast; i++ {
		cmd := &commands[i]
		s, packed := b.all[cmd.n], b.words[cmd.first:]
		if cmd.kind == Spawn {
			if s.fromRoot == nil {
				s.fromRoot = st.Graph.Root.Edge(s.key)
			}
			if s.fromRoot != nil && st.ReplaySpawn(s.fromRoot, cmd.entity, packed) {
				continue
			}
			spawned := q.spawnRun(b, commands[i:])
			if spawned == 0 {
				break
			}
			i += spawned - 1
			continue
		}
		rec := st.Find(cmd.entity)
		if rec == nil {
			break
		}
		edge := s.recent
		if src := st.Graph.Tables[rec.Owner]; edge == nil || edge.Src != src {
			if edge = src.Edge(s.key); edge == nil || !edge.Direct {
				break
			}
			s.recent = edge
		}
		verb := store.Put
		if cmd.kind == Remove {
			verb = store.Remove
		}
		if !st.Replay(verb, edge, rec, packed) {
			break
		}
	}
	return i
}

// longestRun bounds the scratch memory of spawnRun.
const longestRun = 1024

// spawnRun applies the fast spawns of one shape that commands begins with as one batch, so that a full table grows
// once for all of them. It returns how many that was, or 0 if they do not all fit.
func (q *Queue) spawnRun(b *Buffer, commands []command) int {
	first := &commands[0]
	q.run = q.run[:0]
	for _, cmd := range commands[:min(len(commands), longestRun)] {
		if cmd.op != first.op || cmd.n != first.n {
			break
		}
		q.run = append(q.run, cmd.entity)
	}
	if len(q.run) == 1 {
		return 0
	}
	s := b.all[first.n]
	q.strides = append(q.strides[:0], make([]uintptr, len(s.key))...)
	for _, v := range s.packed {
		q.strides[v.index] = 8 * uintptr(s.words)
	}
	if _, err := q.store.SpawnRows("", len(q.run), &store.Batch{Values: b.decode(first), Strides: q.strides, Pending: q.run}); err != nil {
		return 0
	}
	return len(q.run)
}
