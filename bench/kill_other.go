//go:build !unix

package bench

import "os/exec"

// killWithChildren has no process groups to use here, so a time limit ends the command alone.
func killWithChildren(*exec.Cmd) {}
