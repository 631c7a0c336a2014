//go:build unix

package toolchain

import (
	"bufio"
	"context"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"testing"
	"time"
)

// A grandchild holds a named pipe open, so the pipe's end shows that it has gone.
func TestNoGrandchildOutlivesItsTest(t *testing.T) {
	const variable = "STOA_TEST_HANG_IN"
	hang := func(ctx context.Context, dir string) {
		Module{t, dir}.try(ctx, "sh", "-c", "(echo started; exec sleep 60) > pipe & wait")
	}
	if dir := os.Getenv(variable); dir != "" {
		hang(t.Context(), dir)
		return
	}
	Need(t, "sh")
	self := "-test.run=^" + t.Name() + "$"
	for name, start := range map[string]func(t *testing.T, dir string) (stop func()){
		"out of time": func(t *testing.T, dir string) func() {
			ctx, cancel := context.WithCancel(t.Context())
			go hang(ctx, dir)
			return cancel
		},
		"test killed": func(t *testing.T, dir string) func() {
			cmd := exec.Command(os.Args[0], self)
			cmd.Env = append(os.Environ(), variable+"="+dir)
			Module{t, dir}.must(cmd.Start())
			return func() {
				cmd.Process.Kill()
				cmd.Wait()
			}
		},
	} {
		t.Run(name, func(t *testing.T) {
			m := Module{t, t.TempDir()}
			path := filepath.Join(m.Dir, "pipe")
			m.must(exec.Command("mkfifo", path).Run())
			stop := start(t, m.Dir)
			pipe, err := os.Open(path)
			m.must(err)
			defer pipe.Close()
			_, err = bufio.NewReader(pipe).ReadString('\n')
			stop()
			m.must(err)
			defer time.AfterFunc(20*time.Second, func() { t.Error("the grandchild is still running") }).Stop()
			_, err = io.ReadAll(pipe)
			m.must(err)
		})
	}
}
