// Package arrowio moves entities between a world and Apache Arrow, the format that pandas, Polars and DuckDB share.
//
// [Write] makes a file of what a query reads, a [Recorder] makes a stream of it frame by frame, and [Batches]
// gives it in memory. [Read] spawns an entity for each row of a file or a stream.
//
// A column is named component.Path, or just the component if that is no struct. The column "entity" holds the
// handles. An array is a fixed-size list, a slice is a list, and a struct in either is a struct. A tag is a column
// of booleans. An optional component is null where it is absent. A reference means nothing outside its world, and
// has no column.
//
// Errors are of type [*core.Error].
package arrowio
