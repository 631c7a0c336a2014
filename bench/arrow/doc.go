// Package arrow measures package arrowio beside a copy of the same bytes. It is apart from package bench because
// arrow-go is slow to compile.
package arrow
