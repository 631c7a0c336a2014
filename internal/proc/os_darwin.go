package proc

import "os"

func executable() (string, error) { return os.Executable() }

// yieldProcessor does nothing, because x/sys has no sched_yield for this system.
func yieldProcessor() {}
