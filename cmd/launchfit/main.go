// Launchfit finds CUDA launch configurations that work, for GPUs that you may not own.
// Run "launchfit help" for its commands.
package main

import (
	"bufio"
	"errors"
	"fmt"
	"io"
	"os"
	"os/signal"
	"runtime/debug"
	"syscall"

	"github.com/spf13/cobra"

	"github.com/launchfit/launchfit/internal/basics/atomicfile"
	"github.com/launchfit/launchfit/internal/basics/scratch"
)

const (
	exitFails       = 1 // Something will fail on a device.
	exitUsage       = 2 // Bad usage or input.
	exitInterrupted = 130
)

// A failure is an outcome that exits with exitFails. Its text, if any, sums up what was reported.
type failure string

func (f failure) Error() string { return string(f) }

// A programStatus is the exit status of a recorded program, which becomes launchfit's own.
type programStatus int

func (programStatus) Error() string { return "" }

// softMemoryLimit makes the collector work harder before garbage fills a small board's gigabyte.
const softMemoryLimit = 700 << 20

func main() {
	if os.Getenv("GOMEMLIMIT") == "" {
		debug.SetMemoryLimit(softMemoryLimit)
	}
	// By default, a reader such as head that closes the pipe would end the program before it has written its files.
	// Ignoring the signal would do too, but the programs that launchfit starts would inherit that.
	signal.Notify(make(chan os.Signal, 1), syscall.SIGPIPE)
	scratch.Sweep()
	os.Exit(run(os.Args[1:], os.Stdin, os.Stdout, os.Stderr))
}

// run is the whole program, as a function of its arguments and streams. It returns the exit status.
func run(args []string, stdin io.Reader, stdout, stderr io.Writer) int {
	c := &console{stdin: stdin, stdout: stdout, out: bufio.NewWriterSize(stdout, 64<<10), stderr: stderr}
	root := newRoot(c)
	root.SetArgs(args)
	root.SetOut(c.out)
	root.SetErr(stderr)
	err := root.Execute()
	// A reader that has closed the pipe wants no more, so the exit status stays that of the result.
	if flushErr := c.out.Flush(); flushErr != nil && !errors.Is(flushErr, syscall.EPIPE) {
		err = fmt.Errorf("cannot write the output: %w", flushErr)
	}
	if err == nil {
		return 0
	}
	if err.Error() != "" {
		c.note("launchfit", err.Error())
	}
	if status, ok := errors.AsType[programStatus](err); ok {
		return int(status)
	}
	if _, failed := errors.AsType[failure](err); failed {
		return exitFails
	}
	if errors.Is(err, atomicfile.ErrInterrupted) {
		return exitInterrupted
	}
	return exitUsage
}

func newRoot(c *console) *cobra.Command {
	root := &cobra.Command{
		Use:   "launchfit",
		Short: "Find CUDA launch configurations that work, for GPUs that you may not own",
		Long: `launchfit finds CUDA launch configurations that work, for GPUs that you may not own.

An INPUT is a binary (executable, library, archive, object, cubin, fat binary, PTX, wheel), a
recording, a build log with nvcc --resource-usage, cuobjdump's output, a folder of these, or - for
standard input.
A DEVICE is a product (jetson-nano, "RTX A5000"), an architecture (sm_53), a file, or native.

Exit status: 0 fine, 1 something will fail on a device, 2 bad usage or input.`,
		Example: `  launchfit check app -d jetson-nano                 which launches fail, where, and the fix
  launchfit init app -d jetson-nano                  a rule for each launch, in launchfit.toml
  launchfit record --as jetson-nano -- ./app         on any GPU: what it would launch there
  launchfit bench --recording launchfit-recording    on any GPU: the fastest correct blocks
  launchfit tune app --out generated                 headers with a block for each GPU`,
		Version:       version(),
		SilenceUsage:  true,
		SilenceErrors: true,

		PersistentPreRun: func(cmd *cobra.Command, args []string) { c.reads.addCommandLine(cmd, args, c.stdin) },
	}
	root.SetVersionTemplate("launchfit {{.Version}}\n")
	root.SetFlagErrorFunc(func(cmd *cobra.Command, err error) error {
		return fmt.Errorf("%w; see %s --help", err, cmd.CommandPath())
	})
	root.AddCommand(
		newTuneCommand(c),
		newCheckCommand(c),
		newCompareCommand(c),
		newKernelsCommand(c),
		newLaunchesCommand(c),
		newRecordCommand(c),
		newOccupancyCommand(c),
		newFlagsCommand(c),
		newDevicesCommand(c),
		newBenchCommand(c),
		newWorkerCommand(c),
		newInitCommand(c),
		newCMakeCommand(c),
		newCMakeCompileCommand(c),
		newCMakeWatchCommand(c),
		newVersionCommand(c),
	)
	return root
}
