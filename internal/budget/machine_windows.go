package budget

import (
	"syscall"
	"unsafe"
)

var globalMemoryStatusEx = syscall.NewLazyDLL("kernel32.dll").NewProc("GlobalMemoryStatusEx")

// MachineMemory returns the machine's physical memory in bytes.
func MachineMemory() (int64, error) {
	var status struct { // MEMORYSTATUSEX
		length, _ uint32
		totalPhys uint64
		_         [6]uint64
	}
	status.length = uint32(unsafe.Sizeof(status))
	if ok, _, err := globalMemoryStatusEx.Call(uintptr(unsafe.Pointer(&status))); ok == 0 {
		return 0, err
	}
	return int64(status.totalPhys), nil
}
