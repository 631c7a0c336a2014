package p

import "github.com/stoa-ecs/stoa/core"

type Position struct{ X, Y float32 }

type Label struct {
	Text  [8]byte
	Count int
}

var (
	Pos    = core.Define[Position]()
	Lab    = core.Define[Label]()
	Number = 1
)

//stoa:kernel Loose

func loose() {}

//stoa:kernel Method
func (Position) method() {}

//stoa:kernel Generic
func generic[T any]() {}

//stoa:kernel
func unnamed() {}

//stoa:kernel 9lives
func badName() {}

//stoa:kernel Position
func positionKernel(x, y []float32, k []int32) {
	for i := range x {
		x[i] = 0
	}
}

//stoa:kernel Spaces p = Pos
func spaces(p *Position) {}

//stoa:kernel NoParam q=Pos
func noParam(p *Position) {}

//stoa:kernel NoVariable p=Missing
func noVariable(p *Position) {}

//stoa:kernel NoComponent p=Number
func noComponent(p *Position) {}

//stoa:kernel WrongType p=Lab
func wrongType(p *Position) {}

//stoa:kernel Twice p=Pos q=Pos
func twice(p *Position, q Position) {}

//stoa:kernel HandleText p=Pos
func handleText(e core.Entity, p *Position) { e.String() }

// stoa:kernel SpaceBefore p=Pos
func spaceBefore(p *Position) { p.X = 0 }

// stoa: kernel SpaceWithin
func spaceWithin(x []float32) {}

//stoa:kernel TakesSpan p=Pos
func takesSpan(s core.Span, p *Position) {}

var Misspelt = core.Defin[Position]()

//stoa:kernel BrokenComponent p=Misspelt
func brokenComponent(p *Position) {}

