// Package bench measures Stoa beside plain Go. "make bench" runs the benchmarks
// and prints a table.
//
// A benchmark is named like BenchmarkMove/rows=16k/impl=stoa and reports
// ns/entity, so "benchstat -col /impl" puts the implementations side by side:
//
//	go        the same work in plain Go over slices of structs, on one thread
//	stoa      Stoa on one thread
//	parallel  Stoa on two threads
//	kernel    the same kernel on bare slices, which is the ceiling for stoa
//	hand      stoa with the kernel that was written by hand
//
// A benchmark of one feature's cost names its two sides itself, as in
// impl=direct and impl=command.
//
// Where the work makes and removes entities, the plain Go is a sparse set with
// generational handles, written for those very types. It validates no value and
// supports no query, so it shows the price of generality.
package bench
