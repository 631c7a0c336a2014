//go:build !linux && !darwin && !windows

package budget

// MachineMemory returns 4 GiB, the address space of WebAssembly, on systems that Stoa does not ask.
func MachineMemory() (int64, error) { return 4 << 30, nil }
