//go:build !unix

package toolchain

import "os/exec"

// confine does nothing without process groups: only cmd itself can be ended.
func confine(*exec.Cmd) (end func(), err error) { return func() {}, nil }
