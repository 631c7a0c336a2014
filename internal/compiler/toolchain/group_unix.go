//go:build unix

package toolchain

import (
	"os/exec"
	"syscall"
)

// confine puts cmd, and all that it will start, in a new process group, which end
// kills. The group's leader waits on a pipe from this process, so the group also
// dies when this process does, even by a signal or a test's timeout.
func confine(cmd *exec.Cmd) (end func(), err error) {
	leader := exec.Command("sh", "-c", "read line; kill -s KILL 0")
	leader.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
	pipe, err := leader.StdinPipe()
	if err != nil {
		return nil, err
	}
	if err := leader.Start(); err != nil {
		return nil, err
	}
	cmd.SysProcAttr = &syscall.SysProcAttr{Setpgid: true, Pgid: leader.Process.Pid}
	cmd.Cancel = pipe.Close
	return func() {
		pipe.Close()
		leader.Wait() // it always reports its own kill
	}, nil
}
