package main

//go:generate go run github.com/stoa-ecs/stoa/kernels/kernelgen

//stoa:kernel Bounce p=Pos v=Vel
func bounce(p *Position, v *Velocity, floor float32) {
	if p.Y < floor {
		p.Y, v.Y = floor, -v.Y*0.5
	}
}
