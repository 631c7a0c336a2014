package main

func Example() {
	main()
	// Output:
	// 0 562.54785
	// 50 83.83057
	// 100 24.919489
}
