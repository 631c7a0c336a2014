package main

func either(k, a, b int32) bool  { return k == a || k == b }
func notBoth(k, a, b int32) bool { return k != a || b != k }
func both(k, a, b int32) bool    { return k == a && k == b }
func mixed(a, b, c *bool) bool   { return (*a || *b) && *c && *a }

// Once these calls are inlined, go vet must still find nothing.
//
//stoa:kernel Kinds
func kinds(k []int32, flag []bool) {
	for i := range k {
		if either(k[i]&3, 1, 1) || both(k[i]&3, 2, 3) {
			flag[i] = mixed(&flag[i], &flag[i], &flag[i])
		} else {
			flag[i] = notBoth(k[i]&3, 2, 3) != flag[i]
		}
	}
}
