// Package layout has no code. Its tests hold the repository to its map: what may
// stand at the top level, and which packages each package may import.
package layout
