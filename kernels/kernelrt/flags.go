package kernelrt

// FlagRoom is the number of rows whose flags a kernel can return without allocating.
const FlagRoom = 4096

// Flags returns a slice of n flags, in room if they fit.
func Flags(room []bool, n int) []bool {
	if n > len(room) {
		return make([]bool, n)
	}
	return room[:n:n]
}
