package main

import (
	"errors"
	"fmt"
	"math"

	"github.com/dustin/go-humanize"
	"github.com/spf13/cobra"

	"github.com/launchfit/launchfit/devices"
	"github.com/launchfit/launchfit/internal/gpu/record"
	"github.com/launchfit/launchfit/internal/project/recording"
)

type recordCommand struct {
	*console
	options     record.Options
	as, maxSize string
}

func newRecordCommand(c *console) *cobra.Command {
	r := &recordCommand{console: c}
	cmd := &cobra.Command{
		Use:   "record [flags] -- COMMAND...",
		Short: "Run a program, and record its launches with their arguments",
		Long: `Run an unmodified program on this machine's GPU, and record every distinct launch with its count,
the code that it ran, and for each kernel a snapshot of one launch for bench --recording. A recording
holds the program's data, so only you can read it.

With --as, the program is shown another device, and its launches are judged for that one.

The program keeps its standard streams and its exit status. Only if it succeeds and --as finds a
failing launch is the status 1.`,
		Example: `  launchfit record -- ./app input.png
  launchfit record --as jetson-nano -- ./app
  launchfit record --launches-only -- python3 train.py`,
		RunE: func(_ *cobra.Command, args []string) error { return r.run(args) },
	}
	flags := cmd.Flags()
	flags.SetInterspersed(false) // The program's own flags follow its name.
	flags.StringVar(&r.as, "as", "", "show the program this `DEVICE`, and judge its launches for it")
	flags.StringVarP(&r.options.Dir, "out", "o", recording.DefaultDir, "the `DIR` of the recording")
	flags.StringArrayVar(&r.options.Kernels, "kernel", nil,
		"take snapshots only of the kernels that match `PATTERN`; repeat for several")
	flags.StringVar(&r.maxSize, "max-size", humanize.IBytes(record.DefaultMaxSize),
		"the most that the snapshots may take on the disk, and that one kernel may reach: a `SIZE` such as 500MB")
	flags.BoolVar(&r.options.LaunchesOnly, "launches-only", false, "take no snapshots")
	cmd.MarkFlagsMutuallyExclusive("launches-only", "kernel")
	mustRegister(cmd.RegisterFlagCompletionFunc("as", completeDevices))
	return cmd
}

func (r *recordCommand) run(command []string) error {
	if err := r.completeOptions(command); err != nil {
		return err
	}
	result, err := record.Run(r.options)
	if err != nil {
		return err
	}

	if result.Recording == nil {
		r.note("launchfit", "no launch was seen, so nothing is recorded: "+result.NoLaunch)
	} else {
		err = r.report(result)
	}
	if result.Status == 0 {
		return err
	}
	if err != nil && err.Error() != "" {
		r.note("launchfit", err.Error())
	}
	return programStatus(result.Status)
}

func (r *recordCommand) completeOptions(command []string) error {
	if len(command) == 0 {
		return errors.New("no command was given; write it after --, as in launchfit record -- ./app")
	}
	if r.options.Dir == "" {
		return errors.New("--out needs a folder")
	}
	size, err := humanize.ParseBytes(r.maxSize)
	if err != nil || size == 0 || size > math.MaxInt64 {
		return fmt.Errorf("--max-size: %q is not a size such as 500MB or 8GiB", r.maxSize)
	}
	if r.as != "" {
		r.options.As, err = r.shownDevice()
		if err != nil {
			return fmt.Errorf("--as: %w", err)
		}
	}
	r.options.MaxSize = int64(size)
	r.options.Command = command
	r.options.Stdin, r.options.Stdout, r.options.Stderr = r.stdin, r.stdout, r.stderr
	return nil
}

func (r *recordCommand) shownDevice() (*devices.Device, error) {
	found, err := resolveList(r.as)
	if err != nil {
		return nil, err
	}
	found = distinctDevices(found)
	if len(found) != 1 {
		return nil, fmt.Errorf("%q names %d devices, and a program can be shown only one", r.as, len(found))
	}
	return &found[0], nil
}

// hasOwnCode reports whether a path is a recording that can serve as an input.
func hasOwnCode(path string) bool {
	r, err := recording.Read(path)
	return err == nil && len(r.OwnCode()) > 0
}
