package record

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"os/signal"
	"strings"
	"syscall"

	"github.com/launchfit/launchfit/internal/basics/textfile"
	"github.com/launchfit/launchfit/internal/gpu/cuda"
)

// An ending is how the program ended.
type ending struct {
	// status is what a shell would show.
	status int
	// clause is empty if the program succeeded.
	clause string
}

// caughtSignals delivers the signals that would otherwise end launchfit.
type caughtSignals chan os.Signal

func catchSignals() caughtSignals {
	caught := make(caughtSignals, len(signalsToPassOn))
	for _, s := range signalsToPassOn {
		if !signal.Ignored(s) { // A signal that is ignored, as under nohup, stays so for the program too.
			signal.Notify(caught, s)
		}
	}
	return caught
}

func (caught caughtSignals) release() { signal.Stop(caught) }

// passOnUntilEnd waits for a command that has started, and sends it the signals that only launchfit has got.
func (caught caughtSignals) passOnUntilEnd(cmd *exec.Cmd) ending {
	ended := make(chan struct{})
	go func() {
		_ = cmd.Wait() // The process's state says how it ended.
		close(ended)
	}()
	for {
		select {
		case s := <-caught:
			// A second Ctrl-C would make many programs skip their clean-up.
			if !camePossiblyFromKeyboard(s) {
				_ = cmd.Process.Signal(s) // It may have ended meanwhile.
			}
		case <-ended:
			return endingOf(cmd.ProcessState)
		}
	}
}

func endingOf(state *os.ProcessState) ending {
	const signalBase = 128
	status, _ := state.Sys().(syscall.WaitStatus)
	switch {
	case status.Signaled() && status.Signal() == syscall.SIGINT:
		return ending{status: signalBase + int(syscall.SIGINT), clause: "the program was interrupted"}
	case status.Signaled():
		return ending{
			status: signalBase + int(status.Signal()),
			clause: fmt.Sprintf("the program was ended by a signal (%s)", status.Signal()),
		}
	case !state.Success():
		return ending{
			status: state.ExitCode(),
			clause: fmt.Sprintf("the program exited with status %d", state.ExitCode()),
		}
	}
	return ending{}
}

func startError(cmd *exec.Cmd, err error) error {
	name := cmd.Args[0]
	if !errors.Is(err, exec.ErrNotFound) && !errors.Is(err, exec.ErrDot) {
		return fmt.Errorf("cannot run %w", textfile.FileError(name, err))
	}
	if _, err := os.Stat(name); errors.Is(err, fs.ErrNotExist) {
		return fmt.Errorf("cannot run %s: there is no such program on the PATH", name)
	}
	return fmt.Errorf("cannot run %s: it is not on the PATH; for the file in this folder, write ./%[1]s", name)
}

// whyNoLaunch says why a run gave no recording, and what to do.
func (r *recorder) whyNoLaunch(end ending, warnings []string) string {
	const needsGPU = "Recording needs an NVIDIA GPU, of any kind, with its driver; in a container, pass the GPU in " +
		"(--gpus all). Without one, launchfit check reads the launches from the binary"
	switch {
	case r.initErr != nil:
		_, _ = cuda.GPUs() // Only a loaded driver can name its errors.
		return fmt.Sprintf("the CUDA driver answered the program with %v. %s", r.initErr, needsGPU)
	case len(warnings) > 0:
		return strings.Join(warnings, "; ")
	case r.usedCUDA && end.clause != "":
		return end.clause + " before it launched a kernel; run it without launchfit to see whether it works"
	case r.usedCUDA:
		return "the program used CUDA, but launched no kernel; give it the arguments and the input of a real run"
	}
	if _, err := cuda.GPUs(); err != nil && !errors.Is(err, cuda.ErrNotInBuild) {
		return fmt.Sprintf("%v. %s", err, needsGPU)
	}
	return "the program did not call the CUDA driver; give it the arguments of a real run. If it starts the CUDA " +
		"program through sudo, ssh, a container or a cleared environment, run launchfit record in there"
}
