package proc

import "golang.org/x/sys/unix"

// executable names the running program, even after its file has been replaced or removed.
func executable() (string, error) { return "/proc/self/exe", nil }

func yieldProcessor() { unix.RawSyscallNoError(unix.SYS_SCHED_YIELD, 0, 0, 0) }
