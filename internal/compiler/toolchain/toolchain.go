// Package toolchain lets the compiler's tests run the go command, emulators and
// assemblers.
package toolchain

import (
	"context"
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"testing"
	"time"
)

// Need returns the path of a program. Without it the test ends as in [Missing].
// Under -short, as in an emulator, no test starts a program.
func Need(t testing.TB, name string) string {
	t.Helper()
	if testing.Short() {
		t.Skipf("needs %s", name)
	}
	path, err := exec.LookPath(name)
	if err != nil {
		Missing(t, name)
	}
	return path
}

// Missing skips the test for want of something, or fails it if CI=true.
func Missing(t testing.TB, what string) {
	t.Helper()
	if os.Getenv("CI") == "true" {
		t.Fatalf("needs %s", what)
	}
	t.Skipf("needs %s", what)
}

// OnlyInCI skips the test unless CI=true. It is for a test whose target or flags make the go
// command compile much of the standard library again.
func OnlyInCI(t testing.TB) {
	t.Helper()
	if os.Getenv("CI") != "true" {
		t.Skip("compiles the standard library again; set CI=true to run it")
	}
}

// Module is a temporary module that depends on this checkout of Stoa.
type Module struct {
	T   testing.TB
	Dir string
}

// NewModule returns the module example.com/m, with these files.
func NewModule(t testing.TB, files map[string]string) Module {
	t.Helper()
	Need(t, "go")
	root := strings.TrimSpace(Module{t, "."}.Run("go", "list", "-m", "-f", "{{.Dir}}"))
	m, stoa := Module{t, t.TempDir()}, Module{t, root}
	_, requirements, _ := strings.Cut(stoa.Read("go.mod"), "\n")
	m.Write(map[string]string{
		"go.mod": "module example.com/m\n" + requirements + "\nrequire github.com/stoa-ecs/stoa v0.0.0\n\nreplace github.com/stoa-ecs/stoa => " + strconv.Quote(root) + "\n",
		"go.sum": stoa.Read("go.sum"),
	})
	m.Write(files)
	return m
}

// Write writes files, by their paths within the module.
func (m Module) Write(files map[string]string) {
	m.T.Helper()
	for name, text := range files {
		path := filepath.Join(m.Dir, name)
		m.must(os.MkdirAll(filepath.Dir(path), 0o777))
		m.must(os.WriteFile(path, []byte(text), 0o666))
	}
}

// Read returns the text of a file.
func (m Module) Read(name string) string {
	m.T.Helper()
	text, err := os.ReadFile(filepath.Join(m.Dir, name))
	m.must(err)
	return string(text)
}

// patience is how long a command may take before it counts as hung.
const patience = 5 * time.Minute

// Try runs a command in the module, with no network and no C toolchain, and
// returns its output. Words such as GOARCH=arm64 may come first. Nothing that
// the command starts outlives the call.
func (m Module) Try(words ...string) (string, error) {
	ctx, cancel := context.WithTimeout(m.T.Context(), patience)
	defer cancel()
	return m.try(ctx, words...)
}

func (m Module) try(ctx context.Context, words ...string) (string, error) {
	env := append(os.Environ(), "GOPROXY=off", "GOWORK=off", "CGO_ENABLED=0", "GOFLAGS=", "STOA_EXPECT_CPU=", "STOA_CPU=")
	for strings.Contains(words[0], "=") {
		env, words = append(env, words[0]), words[1:]
	}
	cmd := exec.CommandContext(ctx, words[0], words[1:]...)
	cmd.Dir, cmd.Env, cmd.WaitDelay = m.Dir, env, 10*time.Second
	end, err := confine(cmd)
	if err != nil {
		return "", err
	}
	defer end()
	out, err := cmd.CombinedOutput()
	return string(out), errors.Join(err, ctx.Err())
}

// Run is Try for a command that must succeed.
func (m Module) Run(words ...string) string {
	m.T.Helper()
	out, err := m.Try(words...)
	if err != nil {
		m.T.Fatalf("%s: %v\n%s", strings.Join(words, " "), err, out)
	}
	return out
}

func (m Module) must(err error) {
	m.T.Helper()
	if err != nil {
		m.T.Fatal(err)
	}
}
