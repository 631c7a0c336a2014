package budget

import "syscall"

// MachineMemory returns the machine's physical memory in bytes.
func MachineMemory() (int64, error) {
	var info syscall.Sysinfo_t
	err := syscall.Sysinfo(&info)
	return int64(info.Totalram) * int64(info.Unit), err
}
