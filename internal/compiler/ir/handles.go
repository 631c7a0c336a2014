package ir

// What vector code gets of a lookup or an adder. Each is a struct, of which Origin.Type has the fields in use.
const (
	View   Hidden = 128 + iota // of the lookup Of: the records of entities, and the rows that the loop writes
	Window                     // of the View Of: field number Field in all tables, as one array
	Log                        // of the adder Of: the sums, and how many they are
)

// The fields of a View, a Window and a Log.
const (
	ViewRecords, ViewTable, ViewLo, ViewLen, ViewLevelStarts = 0, 1, 2, 3, 4
	WindowStarts, WindowMemory                               = 0, 1
	LogSums, LogLen                                          = 0, 1
)
