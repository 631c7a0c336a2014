// Package bench measures Stoa beside plain Go. It has only benchmarks; "make
// bench" runs them and prints a table.
//
// A benchmark is named like BenchmarkMove/rows=16k/impl=stoa and reports
// ns/entity, so "benchstat -col /impl" puts the implementations side by side:
//
//	go        the same work in plain Go over slices of structs, on one thread
//	stoa      Stoa on one thread
//	parallel  Stoa on two threads
//	kernel    the same kernel on bare slices, which is the ceiling for stoa
//
// Where the work makes and removes entities, the plain Go is a sparse set with
// generational handles, written for those very types. It validates no value and
// supports no query, so it shows the price of generality.
package bench
