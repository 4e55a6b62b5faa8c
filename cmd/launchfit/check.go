package main

import (
	"errors"
	"slices"

	"github.com/spf13/cobra"

	"github.com/launchfit/launchfit/devices"
	"github.com/launchfit/launchfit/occupancy"
	"github.com/launchfit/launchfit/occupancy/input"
)

type checkCommand struct {
	*console
	projectFlags
	launchesPath  string
	strict, quiet bool
}

// A checkedDevice is one device's part of the report.
type checkedDevice struct {
	*input.Loaded
	launches []checkedLaunch
}

type checkedLaunch struct {
	device *devices.Device
	// name is the kernel as the list spells it, or the rule's name.
	name   string
	launch input.Launch
	input.Finding
}

func newCheckCommand(c *console) *cobra.Command {
	k := &checkCommand{console: c}
	cmd := &cobra.Command{
		Use:   "check [INPUT...]",
		Short: "Say whether the code loads, and whether its launches succeed",
		Long: `Say whether the code loads on each device, and whether its launches succeed there. The launches
are those of --launches, or else the exact blocks of the config.`,
		Example: `  launchfit check build.log -d jetson-nano --launches launches.csv
  launchfit check build.log -d jetson-nano --config launchfit.toml`,
		Args: needInput,
		RunE: func(_ *cobra.Command, args []string) error { return k.run(args) },
	}
	k.addProjectFlags(cmd)
	c.addJSONFlag(cmd)
	flags := cmd.Flags()
	flags.StringVar(&k.launchesPath, "launches", "", "a CSV `FILE` of launches, with the columns kernel and block_x at least")
	flags.BoolVar(&k.strict, "strict", false, "also fail on unknowns and assumptions")
	flags.BoolVarP(&k.quiet, "quiet", "q", false, "print only what fails or may fail")
	return cmd
}

func (k *checkCommand) run(paths []string) error {
	if k.launchesPath == "-" && slices.Contains(paths, "-") {
		return errors.New("standard input cannot be both an input and the launches")
	}
	p, err := k.load(k.console, paths)
	if err != nil {
		return err
	}
	if p.program, err = p.config.Apply(p.program); err != nil {
		return err
	}
	var listed []input.Launch
	if k.launchesPath != "" {
		if listed, err = input.ReadLaunches(k.launchesPath, k.stdin); err != nil {
			return err
		}
	}
	checked := make([]checkedDevice, len(p.devices))
	for i, d := range p.devices {
		if checked[i], err = checkDevice(p, d, listed); err != nil {
			return err
		}
	}
	if err := k.report(checked); err != nil {
		return err
	}
	return k.judge(checked)
}

func checkDevice(p *project, d devices.Device, listed []input.Launch) (checkedDevice, error) {
	c := checkedDevice{Loaded: p.program.On(d)}
	add := func(name string, launch input.Launch) {
		c.launches = append(c.launches, checkedLaunch{&c.Device, name, launch, c.Check(launch)})
	}
	for _, launch := range listed {
		add(launch.Kernel, launch)
	}
	if listed != nil {
		return c, nil
	}
	exact, err := p.config.ExactLaunches(p.program, c.Loaded)
	for _, e := range exact {
		add(e.Rule, e.Launch)
	}
	return c, err
}

func (k *checkCommand) judge(checked []checkedDevice) error {
	doubt := false
	for _, c := range checked {
		if c.Missing > 0 {
			return failure("")
		}
		doubt = doubt || c.Verdict == devices.LoadUnknown || len(c.Assumptions) > 0
		for _, l := range c.launches {
			if l.Verdict == occupancy.Fails {
				return failure("")
			}
			doubt = doubt || l.Verdict == occupancy.Unknown || len(l.Assumptions) > 0
		}
	}
	if doubt && k.strict {
		return failure("--strict: the result rests on unknowns or assumptions")
	}
	return nil
}
