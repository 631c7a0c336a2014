package core_test

import (
	"fmt"
	"os"
	"testing"

	"github.com/stoa-ecs/stoa/core"
)

// forgetfulVariable makes the test binary a program whose main starts workers without ServeKernels.
const forgetfulVariable = "STOA_TEST_FORGETFUL"

func TestMain(m *testing.M) {
	if os.Getenv(forgetfulVariable) != "" {
		_, err := core.NewProcessExecutor(core.ProcessOptions{})
		fmt.Println(err)
		return
	}
	core.ServeKernels()
	m.Run()
}
