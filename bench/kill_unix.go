//go:build unix

package bench

import (
	"os/exec"
	"syscall"
)

// killWithChildren makes a time limit also end what a shell or make has started.
func killWithChildren(cmd *exec.Cmd) {
	cmd.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
	cmd.Cancel = func() error { return syscall.Kill(-cmd.Process.Pid, syscall.SIGKILL) }
}
