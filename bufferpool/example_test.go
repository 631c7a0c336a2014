package bufferpool_test

import (
	"fmt"
	"log"

	"github.com/stoa-ecs/stoa/bufferpool"
	"github.com/stoa-ecs/stoa/columns"
)

func Example() {
	pool := bufferpool.New(columns.NewHeap())
	id, err := pool.Alloc(2)
	if err != nil {
		log.Fatal(err)
	}
	b, err := pool.Bytes(id)
	if err != nil {
		log.Fatal(err)
	}
	copy(b, []byte{7, 8})

	fmt.Println(pool.Resize(id, 4))
	fmt.Println(pool.Bytes(id))
	fmt.Println(pool.Release(id))
	fmt.Println(pool.Bytes(id))
	// Output:
	// <nil>
	// [7 8 0 0] <nil>
	// <nil>
	// [] bufferpool: stale id
}
