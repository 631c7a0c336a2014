package kernelrt

// Backoff returns how many more rows Go should run the next time that vector code stops, given
// how many it ran this time. A loop whose groups keep going to Go then costs little more than Go.
func Backoff(wait, done int) int {
	const worthwhile, longest = 64, 1024
	if done >= worthwhile {
		return 0
	}
	return min(2*wait+16, longest)
}
