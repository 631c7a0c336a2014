package compiler

// Planning is what the compiler plans for.
var Planning = planning

// The tests are of vector code, so they want it also where Go would be faster.
func init() { planning.Always, Planning.Always = true, true }
