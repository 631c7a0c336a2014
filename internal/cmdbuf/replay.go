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
			if s.fromRoot == nil || !st.ReplaySpawn(s.fromRoot, cmd.entity, packed) {
				break
			}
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
