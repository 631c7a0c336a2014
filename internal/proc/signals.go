//go:build linux || darwin

package proc

import (
	"os"
	"os/signal"
	"syscall"
)

// broadcasts are the signals that a service manager or a terminal sends to every process of a program. The parent
// decides what they mean, and may still need its workers while it shuts down.
var broadcasts = []os.Signal{
	syscall.SIGTERM, syscall.SIGINT, syscall.SIGHUP, syscall.SIGQUIT, syscall.SIGABRT,
	syscall.SIGUSR1, syscall.SIGUSR2, syscall.SIGTSTP,
}

// The program's own packages may take long to initialise, so a worker does not wait for Serve.
func init() {
	if workerRole != "" {
		leaveSignalsToParent()
	}
}

// leaveSignalsToParent makes this process deaf to broadcasts, and cancels the handlers that it has for them.
func leaveSignalsToParent() {
	signal.Ignore(broadcasts...)
	// A program that a kernel starts would inherit an ignored signal, and does not inherit a handler.
	signal.Notify(make(chan os.Signal, 1), broadcasts...)
	// A worker is not in the terminal's foreground group, where printing could stop it.
	signal.Ignore(syscall.SIGTTOU)
}
