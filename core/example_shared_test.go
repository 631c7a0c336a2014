package core_test

import (
	"errors"
	"fmt"
	"log"
	"sync"

	"github.com/stoa-ecs/stoa/core"
)

type Ember struct{ Heat float32 }

// Worker processes find a kernel only if it is defined before core.ServeKernels runs, as these are.
var (
	Embers    = core.Define[Ember]()
	EmberHeat = core.FieldOf[float32](Embers, "Heat")
	Cool      = core.DefineSharedKernel("cool", func(s core.Span, factor float32) {
		heat := EmberHeat.Mut(s)
		for i := range heat {
			heat[i] *= factor
		}
	}, core.Write(Embers))
)

// coolEmbers halves the heat of 100,000 embers, and returns the report and the last one's heat.
func coolEmbers(storage core.Storage, x core.Executor) (core.Dispatch, float32) {
	w, err := core.NewWorld(core.Options{Storage: storage})
	if err != nil {
		log.Fatal(err)
	}
	defer w.Close()
	s, err := w.SpawnBatch(100_000, Embers.Of(Ember{Heat: 800}))
	if err != nil {
		log.Fatal(err)
	}
	if err := w.SetExecutor(x); err != nil {
		log.Fatal(err)
	}
	d, err := Cool.Run(w, 0.5)
	if err != nil {
		log.Fatal(err)
	}
	return d, EmberHeat.Read(s)[s.Len()-1]
}

func ExampleSharedKernel() {
	d, heat := coolEmbers(core.LocalStorage, nil)
	fmt.Println(d.Mode, d.Completed, heat)
	// Output: threads 25 400
}

func ExampleSharedKernelEligible() {
	type params struct{ Weights []float32 }
	err := core.SharedKernelEligible[params](core.Write(Embers))
	if e, ok := errors.AsType[*core.Error](err); ok {
		fmt.Println(e.Detail)
	}
	// Output: the parameters hold pointers: params.Weights has type []float32
}

// GoroutinePerBlock is an Executor of the application's own.
type GoroutinePerBlock struct{}

func (GoroutinePerBlock) Execute(job *core.Job) error {
	errs := make([]error, job.Blocks())
	var running sync.WaitGroup
	for block := range errs {
		running.Go(func() { errs[block] = job.Run(block) })
	}
	running.Wait()
	return errors.Join(errs...)
}

func ExampleExecutor() {
	d, heat := coolEmbers(core.LocalStorage, GoroutinePerBlock{})
	fmt.Println(d.Mode, d.Completed, heat)
	// Output: executor 25 400
}

// The program's main begins with core.ServeKernels().
func ExampleProcessExecutor() {
	storage, executor := core.LocalStorage, core.Executor(nil)
	if x, err := core.NewProcessExecutor(core.ProcessOptions{Workers: 2}); err != nil {
		log.Print("running on threads: ", err)
	} else {
		defer x.Close()
		storage, executor = core.SharedStorage, x
	}
	d, heat := coolEmbers(storage, executor)
	fmt.Println(d.Fallback, d.Completed, heat)
	// Output: <nil> 25 400
}
