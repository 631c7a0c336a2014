package budget

import "golang.org/x/sys/unix"

// MachineMemory returns the machine's physical memory in bytes.
func MachineMemory() (int64, error) {
	size, err := unix.SysctlUint64("hw.memsize")
	return int64(size), err
}
