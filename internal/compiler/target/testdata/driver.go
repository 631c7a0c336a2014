// The driver runs assembly functions on the memory that the test gives it.
package main

import (
	"bufio"
	"encoding/gob"
	"fmt"
	"os"
	"runtime"
	"syscall"
	"unsafe"
)

type call struct {
	Name   string
	Most   int
	Memory []byte
	Done   int
}

func yield() {
	grow(200) // so that the stack moves
	runtime.Gosched()
}

//go:noinline
func grow(depth int) byte {
	var room [1 << 10]byte
	if depth > 0 {
		room[depth] = grow(depth - 1)
	}
	return room[depth/2]
}

func must(err error) {
	if err != nil {
		panic(err)
	}
}

func main() {
	in, err := os.Open("calls")
	must(err)
	var calls []call
	must(gob.NewDecoder(bufio.NewReader(in)).Decode(&calls))

	// The memory ends where a page that cannot be touched begins.
	const room, guard = 1 << 20, 1 << 16
	pages, err := syscall.Mmap(-1, 0, room+guard, syscall.PROT_READ|syscall.PROT_WRITE, syscall.MAP_ANON|syscall.MAP_PRIVATE)
	must(err)
	must(syscall.Mprotect(pages[room:], syscall.PROT_NONE))
	for i := range calls {
		c := &calls[i]
		memory := pages[room-len(c.Memory) : room]
		copy(memory, c.Memory)
		done := make(chan int)
		go func() { done <- funcs[i](c.Most, unsafe.Pointer(&memory[0]), len(memory)) }()
		c.Done = <-done
		copy(c.Memory, memory)
	}
	out, err := os.Create("results")
	must(err)
	must(gob.NewEncoder(out).Encode(calls))
	must(out.Close())

	for _, most := range []int{0, 1} {
		fmt.Println(mixed(most, -3, 0.5, true, 65535, nil, 9, -2.25, -7, 4000000000))
	}
}

func mixed(p0 int, p1 int8, p2 float32, p3 bool, p4 uint16, p5 unsafe.Pointer, p6 int, p7 float64, p8 int32, p9 uint32) (
	ret0 int, ret1 int8, ret2 float64, ret3 bool, ret4 float32, ret5 uint16)
