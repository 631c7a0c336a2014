//go:build linux || darwin

package columns_test

import (
	"fmt"
	"log"

	"github.com/stoa-ecs/stoa/columns"
)

func ExampleMapped() {
	m, err := columns.NewMapped()
	if err != nil {
		log.Fatal(err)
	}
	defer m.Close()
	slab, err := m.Alloc(5)
	if err != nil {
		log.Fatal(err)
	}
	copy(slab.Bytes(), "hello")

	// Whoever has the file finds the slab at its offset.
	seen := make([]byte, 5)
	if _, err := m.File().ReadAt(seen, slab.Offset()); err != nil {
		log.Fatal(err)
	}
	fmt.Println(string(seen))
	// Output: hello
}
