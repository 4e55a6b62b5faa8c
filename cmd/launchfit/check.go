package main

import (
	"errors"
	"fmt"
	"slices"

	"github.com/spf13/cobra"

	"github.com/launchfit/launchfit/devices"
	"github.com/launchfit/launchfit/occupancy"
	"github.com/launchfit/launchfit/occupancy/input"
	"github.com/launchfit/launchfit/tuner"
)

type checkCommand struct {
	*console
	projectFlags
	launchesPath, tablePath, builtForList string
	listed                                []input.Launch
	table                                 *tuner.Table
	strict, quiet, exact                  bool
}

// A checkedDevice is one device's part of the report.
type checkedDevice struct {
	*input.Loaded
	launches []*checkedLaunch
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
are those of --launches and --picks, or else the exact blocks of the config. With a profile and no
input, the profile's own figures are used.

To say what loads, an architecture list is enough: give --built-for, or a log with the build's
command lines or settings.`,
		Example: `  launchfit check libapp.so -d jetson-nano -d agx-orin
  launchfit check build.log -d jetson-nano --launches launches.csv
  launchfit check app -d jetson-nano --launches ncu.csv
  launchfit check --built-for "-DCUDA_ARCH_BIN=7.2" -d agx-orin`,
		RunE: func(_ *cobra.Command, args []string) error { return k.run(args) },
	}
	k.addProjectFlags(cmd)
	c.addJSONFlag(cmd)
	flags := cmd.Flags()
	flags.StringVar(&k.launchesPath, "launches", "", "a `FILE` of launches: a profiler's export, or CSV with the columns kernel and block_x")
	flags.StringVar(&k.tablePath, "picks", "", "a launch_config.toml `FILE` whose picks to check, for the rules of the config")
	flags.StringVar(&k.builtForList, "built-for", "", "an architecture `LIST` or a pasted command line, in place of an input")
	flags.BoolVar(&k.exact, "exact", false, "check the config's exact blocks even with --launches")
	flags.BoolVar(&k.strict, "strict", false, "also fail on unknowns and assumptions")
	flags.BoolVarP(&k.quiet, "quiet", "q", false, "print only what fails or may fail")
	return cmd
}

func (k *checkCommand) run(paths []string) error {
	switch {
	case k.launchesPath == "-" && slices.Contains(paths, "-"):
		return errors.New("standard input cannot be both an input and the launches")
	case k.builtForList != "" && len(paths) > 0:
		return errors.New("--built-for takes the place of an input; give one or the other")
	}
	p, err := k.begin(k.console)
	if err != nil {
		return err
	}
	if err := k.readLaunches(); err != nil {
		return err
	}
	if err := k.readProgram(p, paths); err != nil {
		return explainListError(err, p.devices)
	}
	checked := make([]checkedDevice, len(p.devices))
	for i, d := range p.devices {
		if checked[i], err = k.checkDevice(p, d); err != nil {
			return err
		}
	}
	if err := k.report(checked); err != nil {
		return err
	}
	return k.judge(p, checked)
}

func (k *checkCommand) readLaunches() (err error) {
	if k.launchesPath != "" {
		if k.listed, err = input.ReadLaunches(k.launchesPath, k.stdin); err != nil {
			return err
		}
	}
	if k.tablePath != "" {
		k.table, err = tuner.ReadTable(k.tablePath)
	}
	return err
}

func (k *checkCommand) readProgram(p *project, paths []string) error {
	var (
		program *input.Program
		err     error
	)
	switch {
	case k.builtForList != "":
		program, err = input.BuiltFor(k.builtForList, p.cuda)
	case len(paths) == 0 && k.listed != nil:
		program, err = input.FromProfile(k.listed)
		p.config = &tuner.Config{}
	case len(paths) == 0:
		err = errors.New("no input was given; pass a build log or a binary, or give --built-for")
	default:
		opts := p.readOptions(k.console)
		opts.AllowLists, opts.ImagesOnly = k.listed == nil, k.listed == nil && !p.config.HasRules()
		program, err = input.Read(paths, opts)
	}
	if err != nil {
		return err
	}
	if p.config.HasRules() && len(program.Kernels()) == 0 {
		k.warn("the input lists no kernels, so the config's rules are not checked")
		p.config = &tuner.Config{}
	}
	if program, err = p.config.Apply(program); err != nil {
		return err
	}
	if k.table != nil && len(p.devices) == 0 {
		if p.devices, err = k.generic(k.console, k.table.Archs, program); err != nil {
			return err
		}
	}
	return k.adopt(k.console, p, program)
}

// explainListError adds what the list should have said, since a wrong number is often a guess at that.
func explainListError(err error, targets []devices.Device) error {
	if _, ok := errors.AsType[*input.ListError](err); ok {
		for _, d := range targets {
			err = fmt.Errorf("%w\n  for %s, %s", err, d, d.Remedy(nil, devices.Version{}))
		}
	}
	return err
}

func (k *checkCommand) checkDevice(p *project, d devices.Device) (c checkedDevice, err error) {
	c.Loaded = p.program.On(d)
	add := func(name string, launch input.Launch) {
		c.launches = append(c.launches, &checkedLaunch{&c.Device, name, launch, c.Check(launch)})
	}
	for _, launch := range k.listed {
		add(launch.Kernel, launch)
	}
	var ruled []tuner.RuleLaunch
	if k.table != nil {
		ruled, err = k.table.Launches(p.config, &c.Device)
	} else if k.listed == nil || k.exact {
		ruled, err = p.config.ExactLaunches(p.program, c.Loaded)
	}
	for _, r := range ruled {
		add(r.Rule, r.Launch)
	}
	return c, err
}

func (k *checkCommand) judge(p *project, checked []checkedDevice) error {
	doubt := len(p.program.Warnings()) > 0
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
