package main

import (
	"errors"
	"fmt"
	"slices"

	"github.com/spf13/cobra"

	"github.com/launchfit/launchfit/devices"
	"github.com/launchfit/launchfit/internal/analysis/check"
	"github.com/launchfit/launchfit/internal/analysis/plan"
	"github.com/launchfit/launchfit/internal/basics/words"
	"github.com/launchfit/launchfit/internal/project/config"
	"github.com/launchfit/launchfit/internal/project/recording"
	"github.com/launchfit/launchfit/internal/project/table"
	"github.com/launchfit/launchfit/occupancy/input"
	"github.com/launchfit/launchfit/tuner"
)

// The help of the flags that check and compare share.
const (
	launchListUsage = "a `FILE` of launches: a recording, a profiler's export, " +
		"or CSV with the columns kernel and block_x"
	noFindUsage = "do not look for launches in the host code"
)

type checkCommand struct {
	*console
	projectFlags
	options check.Options
	inputs  rereader

	launchesPath string
	tablePath    string
	builtForList string
	noFind       bool
	strict       bool
	quiet        bool
	tryFixes     bool
}

func newCheckCommand(c *console) *cobra.Command {
	k := &checkCommand{console: c}
	cmd := &cobra.Command{
		Use:   "check [INPUT...]",
		Short: "Say whether the code loads, and whether its launches succeed",
		Long: `Say whether the code loads on each device, and whether its launches succeed there. The launches
are found in a binary's host code, unless --launches gives them. Those of --picks, or else the exact
blocks of the config, are judged beside them. With a profile and no input, the profile's own resource
usage is used.

To say what loads, an architecture list is enough: give --built-for, or a log with the build's
command lines or settings.`,
		Example: `  launchfit check libapp.so -d jetson-nano -d agx-orin
  launchfit check launchfit-recording -d jetson-nano
  launchfit check app -d jetson-nano --launches ncu.csv
  launchfit check --built-for "-DCUDA_ARCH_BIN=7.2" -d agx-orin`,
		RunE: func(_ *cobra.Command, args []string) error { return k.run(args) },
	}
	k.addProjectFlags(cmd)
	c.addJSONFlag(cmd)
	flags := cmd.Flags()
	flags.StringVar(&k.launchesPath, "launches", "", launchListUsage)
	flags.StringVar(&k.tablePath, "picks", "",
		"a launch_config.toml `FILE` whose picks to check, for the rules of the config")
	flags.StringVar(&k.builtForList, "built-for", "",
		"an architecture `LIST` or a pasted command line, in place of an input")
	flags.BoolVar(&k.options.Exact, "exact", false, "check the config's exact blocks even with --launches")
	flags.BoolVar(&k.noFind, "no-find", false, noFindUsage)
	flags.BoolVar(&k.tryFixes, "try-fixes", false,
		"compile failing kernels with ptxas under the launch bounds of their fix, and give the registers and spills")
	flags.BoolVar(&k.strict, "strict", false, "also fail on unknowns and assumptions")
	flags.BoolVarP(&k.quiet, "quiet", "q", false, "print only what fails or may fail")
	return cmd
}

func (k *checkCommand) run(paths []string) error {
	if k.builtForList != "" && len(paths) > 0 {
		return errors.New("--built-for takes the place of an input; give one or the other")
	}
	if len(paths) == 1 && k.launchesPath == "" && !k.noFind && recording.Is(paths[0]) {
		k.launchesPath, paths = paths[0], nil
	}
	if len(paths) == 0 && k.builtForList == "" && hasOwnCode(k.launchesPath) {
		paths = []string{k.launchesPath}
	}
	p, err := k.begin(k.console)
	if err != nil {
		return err
	}
	if err := k.readLaunches(paths); err != nil {
		return err
	}
	defer k.inputs.close()
	program, err := k.readProgram(p, paths)
	if err != nil {
		return explainListError(err, p.devices)
	}
	matched, err := plan.New((*config.File)(p.config), program)
	if err != nil {
		return err
	}
	if k.options.Table != nil && len(p.devices) == 0 {
		p.devices, err = k.generic(k.console, k.options.Table.Archs, program)
		if err != nil {
			return err
		}
	}
	if err := k.adopt(k.console, p, matched.Program); err != nil {
		return err
	}
	k.warnOfUncheckedPicks((*config.File)(p.config))
	k.warnOfPicksWithoutKernels(matched)
	report, err := check.Run(matched, p.devices, k.options)
	if err != nil {
		return err
	}
	if err := k.tryFixesOf(report); err != nil {
		return err
	}
	if err := k.print(report); err != nil {
		return err
	}
	return failureOf(report.Outcome(), k.strict)
}

// failureOf returns the error that an outcome ends the program with, or nil.
func failureOf(outcome check.Outcome, strict bool) error {
	switch {
	case outcome.Passes(strict):
		return nil
	case outcome == check.Failing:
		return failure("")
	}
	return failure("--strict: the result rests on unknowns or assumptions")
}

// readLaunches reads the files of --launches and --picks into the options.
func (k *checkCommand) readLaunches(inputs []string) (err error) {
	k.options.Listed, err = k.readLaunchList(k.launchesPath, inputs)
	if err == nil && k.tablePath != "" {
		k.options.Table, err = table.Read(k.tablePath)
	}
	return err
}

// warnOfUncheckedPicks names the table's entries that have no rule, since only a rule says which kernels an entry
// is for. A build's gate is quiet about the suggestions that tune adds beside the rules' picks.
func (k *checkCommand) warnOfUncheckedPicks(rules *config.File) {
	if k.options.Table == nil {
		return
	}
	withSuggestions := !k.quiet || len(rules.Rules()) == 0
	if names := k.options.Table.WithoutRule(rules, withSuggestions); len(names) > 0 {
		k.warn(fmt.Sprintf("the picks for %s are not checked, because the config has no rule for them; "+
			"give --config the one that tune read", words.Some(names, 3)))
	}
}

// warnOfPicksWithoutKernels names the rules that were tuned from their sources, and match nothing in the input.
func (k *checkCommand) warnOfPicksWithoutKernels(matched *plan.Plan) {
	for _, b := range slices.Concat(matched.Groups...) {
		if k.options.Table != nil && len(b.Symbols) == 0 {
			k.warn(fmt.Sprintf("the picks for %s are not checked, because the input has none of its kernels", b.Name))
		}
	}
}

// readProgram returns the program of --built-for, of the inputs, or else of the profile. It drops the
// project's rules if the program has no kernels to match them to.
func (k *checkCommand) readProgram(p *project, paths []string) (program *input.Program, err error) {
	hasList := k.options.Listed != nil
	switch {
	case k.builtForList != "":
		program, err = input.ReadList(k.builtForList, p.reading)
	case len(paths) == 0 && hasList:
		program, err = input.FromProfile(k.options.Listed)
		p.config = &tuner.Config{}
	case len(paths) == 0 && (*config.File)(p.config).HasSources():
		err = errors.New("no input was given; pass a binary, or ask launchfit tune which values of a source launch")
	case len(paths) == 0:
		err = errors.New("no input was given; pass a binary, a recording or a build log, or give --built-for")
	default:
		opts := p.readOptions()
		opts.AllowLists = !hasList
		k.options.Sites = !hasList && !k.noFind
		opts.FindLaunches = k.options.Sites
		opts.ImagesOnly = !hasList && !k.options.Sites && !p.config.HasRules()
		k.inputs.keepCode = k.tryFixes
		program, err = k.inputs.read(paths, opts)
		k.options.AllTargets = k.inputs.readAllTargets
		k.options.WithPTX = func(symbols []string) (*input.Program, error) {
			again, err := k.inputs.readWithPTX(symbols)
			if err != nil {
				return nil, err
			}
			return p.config.Apply(again)
		}
	}
	if err != nil {
		return nil, err
	}
	if p.config.HasRules() && len(program.Kernels()) == 0 {
		k.warn("the input lists no kernels, so the config's rules are not checked")
		p.config = &tuner.Config{}
	}
	return program, nil
}

// explainListError adds to an error in an architecture list what each device needs in that list. A wrong
// number there is often a guess at the device's architecture.
func explainListError(err error, targets []devices.Device) error {
	if _, ok := errors.AsType[*input.ListError](err); ok {
		for _, d := range targets {
			err = fmt.Errorf("%w\n  for %s, %s", err, d, d.Remedy(nil, devices.Version{}))
		}
	}
	return err
}
