package bench_test

import "testing"

// BenchmarkSmallBatch is SpawnBatch and AddRemoveBatch on 16 entities, where the cost of a call shows.
func BenchmarkSmallBatch(b *testing.B) {
	for i, w := range []workload{spawnBatch, addRemoveBatch} {
		for _, impl := range w {
			b.Run("work="+[]string{"spawn", "addRemove"}[i]+"/impl="+impl.name, func(b *testing.B) { measure(b, 16, impl.setup(b, 16)) })
		}
	}
}
