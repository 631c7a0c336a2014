// Package core is Stoa's entity component system. A [World] keeps the entities that have the same components in
// one table, with a column for each field, and a [Query] hands out runs of those columns as ordinary slices.
//
// The API by task:
//
//   - Describe data: [Define], [FieldOf], and the options [Name], [Default], [Requires], [Enum], [AllowNaN],
//     [Sparse] and [Transient].
//   - Make and end entities: [NewWorld], [World.Spawn], [World.SpawnBatch], [World.Despawn], [World.DespawnBatch].
//   - Change one entity: [World.Add], [World.Set], [World.Put], [World.Remove], [Field.Set], [Append].
//   - Read one entity: [Component.Get], [Field.Get], [Field.Gather], [World.Has], [World.Components].
//   - Select entities: [World.Query] with [Read], [Write], [Optional], [With] and [Without]; [Disabled].
//   - Loop over columns: [Query.Spans], [Field.Read], [Field.Mut], [Component.At], [Component.SetAt].
//   - Use every core: [Query.Parallel], [Reduce], [World.ParallelFor], [Grain].
//   - Change every match: [Query.Put], [Query.Remove], [Query.Despawn], [SortBy].
//   - Defer changes during a pass: [Commands], [Span.Commands].
//   - Link entities: [DefineRelation], [Relation], [Cascade].
//   - Hold Go pointers: [UniqueRef], [SharedRef], [Intern], [BuiltinRef].
//   - Follow changes: [Changed], [Added], [World.Journal], [World.SetDerived], [World.SharedChanges].
//   - Run frames: [World.AddSystem], [World.Update], [World.Step], [TimePolicy], [DefineResource].
//   - Run kernels in other processes: [SharedStorage], [DefineSharedKernel], [NewProcessExecutor], [ServeKernels].
//   - Save, roll back and compare: [World.Save], [World.Load], [World.Checkpoint], [World.Restore], [World.Reset],
//     [World.Hash].
//   - Look inside: [World.Inspect], [World.Check], [World.Err], [Error].
//
// Three rules hold throughout. A world belongs to one goroutine at a time, while definitions can be shared freely.
// What depends on data returns an [Error] and changes nothing, and a mistake in the program panics with one.
// The same calls give the same handles and row order, with any number of workers.
//
// The repository's docs/guide.md goes through these tasks with examples.
package core
