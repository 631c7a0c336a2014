package scenes

import (
	"image"
	"image/color"
	"math"
)

// Light is an amount of red, green and blue light. A pixel that gathers about 1
// is half bright, and one that gathers far more tends to white.
type Light [3]float32

// Mix returns the light a share t of the way from l to m, with t held to [0, 1].
func (l Light) Mix(m Light, t float32) Light {
	t = min(max(t, 0), 1)
	for i := range l {
		l[i] += (m[i] - l[i]) * t
	}
	return l
}

// Canvas is a square photographic plate, on which points of light add up.
type Canvas struct {
	size   int
	scale  float32 // pixels in a unit of space
	pixels []Light
}

// NewCanvas returns a dark canvas, size pixels wide, that shows x and y from
// -reach to reach with y upward.
func NewCanvas(size int, reach float32) *Canvas {
	return &Canvas{size: size, scale: float32(size) / (2 * reach), pixels: make([]Light, size*size)}
}

// Add shares brightness times l among the four pixels around (x, y). A point off
// the canvas is ignored.
func (c *Canvas) Add(x, y float32, l Light, brightness float32) {
	last := float32(c.size - 1)
	u, v := last/2+x*c.scale, last/2-y*c.scale
	if !(u >= 0 && u < last && v >= 0 && v < last) {
		return
	}
	col, row := int(u), int(v)
	u, v = u-float32(col), v-float32(row)
	for corner, share := range [4]float32{(1 - u) * (1 - v), u * (1 - v), (1 - u) * v, u * v} {
		p := &c.pixels[(row+corner/2)*c.size+col+corner%2]
		for i := range p {
			p[i] += l[i] * share * brightness
		}
	}
}

// Spot adds a soft disc of light, for a thing that is larger than a pixel.
// Brightness is that of its middle.
func (c *Canvas) Spot(x, y, pixels float32, l Light, brightness float32) {
	reach := float32(int(pixels))
	for v := -reach; v <= reach; v++ {
		for u := -reach; u <= reach; u++ {
			if fade := 1 - (u*u+v*v)/(pixels*pixels); fade > 0 {
				c.Add(x+u/c.scale, y+v/c.scale, l, brightness*fade*fade)
			}
		}
	}
}

// Image develops the canvas, with a glow around what is bright.
func (c *Canvas) Image() image.Image {
	sky := Light{0.001, 0.0012, 0.003}
	glow := c.pixels
	for range 4 { // two box blurs each way are nearly round
		glow = c.blurAndTranspose(glow, c.size/80)
	}
	img := image.NewRGBA(image.Rect(0, 0, c.size, c.size))
	for at, p := range c.pixels {
		var rgb [3]uint8
		for i := range rgb {
			light := float64(sky[i] + p[i] + 0.25*max(glow[at][i], 0))
			rgb[i] = uint8(255.9 * math.Pow(light/(1+light), 0.7))
		}
		img.SetRGBA(at%c.size, at/c.size, color.RGBA{rgb[0], rgb[1], rgb[2], 255})
	}
	return img
}

// blurAndTranspose averages each row of src over a window, into a column of the result.
func (c *Canvas) blurAndTranspose(src []Light, radius int) []Light {
	dst := make([]Light, len(src))
	for row := range c.size {
		line := src[row*c.size:][:c.size]
		for i := range len(Light{}) {
			var sum float64
			for col := -radius; col < c.size; col++ {
				if col+radius < c.size {
					sum += float64(line[col+radius][i])
				}
				if col > radius {
					sum -= float64(line[col-radius-1][i])
				}
				if col >= 0 {
					dst[col*c.size+row][i] = float32(sum / float64(2*radius+1))
				}
			}
		}
	}
	return dst
}
