package main

import (
	"cmp"
	"errors"
	"fmt"
	"slices"

	"github.com/spf13/cobra"

	"github.com/launchfit/launchfit/internal/analysis/check"
	"github.com/launchfit/launchfit/internal/basics/cppname"
	"github.com/launchfit/launchfit/internal/basics/words"
	"github.com/launchfit/launchfit/internal/project/config"
	"github.com/launchfit/launchfit/occupancy/input"
	"github.com/launchfit/launchfit/tuner"
	"github.com/launchfit/launchfit/tuner/render"
)

const (
	formatHeader = "header"
	formatTOML   = "toml"
)

type tuneCommand struct {
	*console
	projectFlags
	cmake        cmakeFlags
	outDir       string
	namespace    string
	formats      []string
	builtForList string
	verify       bool
	bootstrap    bool
	explain      bool
	strict       bool
	quiet        bool
	noFind       bool

	codeBlocks codeBlocks
	// listedBlocks holds each rule's code_blocks, by its name.
	listedBlocks map[string][][3]int64
}

func newTuneCommand(c *console) *cobra.Command {
	t := &tuneCommand{console: c}
	cmd := &cobra.Command{
		Use:   "tune [INPUT...]",
		Short: "Pick block and grid sizes, and write them as headers or TOML",
		Long: `Pick block and grid sizes that launch on each device, and print them. With --out, write
launch_config.h and a launch_config_smNN.h for each architecture, or launch_config.toml.

The code's own block stays, unless it fails on the device or the predicted gain of another is
beyond the model's error. WHY says which.

A rule with a source needs no INPUT: its variants are compiled with nvcc or NVRTC, and cached.

If a rule cannot be met, the exit status is 1 and nothing is written.`,
		Example: `  launchfit tune app -d jetson-nano --out generated
  launchfit tune app -d jetson-nano -d rtx-3090 --format toml
  launchfit tune app --recording launchfit-recording -d orin
  launchfit tune app --out generated --verify`,
		RunE: func(_ *cobra.Command, args []string) error { return t.run(args) },
	}
	t.addProjectFlags(cmd)
	t.addMeasurementsFlag(cmd)
	t.cmake.add(cmd)
	c.addJSONFlag(cmd)
	flags := cmd.Flags()
	flags.StringVarP(&t.outDir, "out", "o", "", "write the generated files into `DIR`")
	flags.StringSliceVar(&t.formats, "format", []string{formatHeader},
		"what to generate: header, toml, or both as header,toml")
	flags.StringVar(&t.namespace, "namespace", "",
		"the headers' outer C++ `NAMESPACE` (default: the config's, else launchfit)")
	flags.BoolVar(&t.verify, "verify", false, "write nothing, and fail if the files in --out are not up to date")
	flags.BoolVar(&t.bootstrap, "bootstrap", false,
		"take no input, and make stand-in headers for a first build of code that includes them")
	flags.StringVar(&t.builtForList, "built-for", "",
		"with --bootstrap and no devices, the build's architecture `LIST`")
	flags.BoolVar(&t.explain, "explain", false, "show the model's terms for each pick and its runners-up")
	flags.BoolVar(&t.noFind, "no-find", false, noFindUsage+", whose blocks the picks must otherwise beat")
	flags.StringVar(&t.recording, "recording", "",
		"take the blocks, grids and loop counts from the recording in `DIR`")
	flags.BoolVar(&t.strict, "strict", false, "also fail on unknowns and assumptions")
	flags.BoolVarP(&t.quiet, "quiet", "q", false, "print only failures and warnings")
	mustRegister(cmd.MarkFlagDirname("out"))
	mustRegister(cmd.MarkFlagDirname("recording"))
	cmd.MarkFlagsMutuallyExclusive("bootstrap", "recording")
	completeFormats := cobra.FixedCompletions([]string{formatHeader, formatTOML}, cobra.ShellCompDirectiveNoFileComp)
	mustRegister(cmd.RegisterFlagCompletionFunc("format", completeFormats))
	return cmd
}

func (t *tuneCommand) checkFlags() error {
	for _, format := range t.formats {
		if format != formatHeader && format != formatTOML {
			return fmt.Errorf("--format: %q is not %s or %s", format, formatHeader, formatTOML)
		}
	}
	switch {
	case len(t.formats) == 0:
		return fmt.Errorf("--format needs %s or %s", formatHeader, formatTOML)
	case t.verify && t.outDir == "":
		return errors.New("--verify needs --out, the folder to verify")
	case t.json && t.printsTOML():
		return errors.New("--json and --format toml both want standard output; give --out for the TOML")
	case t.namespace != "":
		return cppname.CheckNamespace(t.namespace)
	}
	return nil
}

func (t *tuneCommand) printsTOML() bool {
	return t.outDir == "" && slices.Contains(t.formats, formatTOML)
}

func (t *tuneCommand) run(paths []string) error {
	if err := t.checkFlags(); err != nil {
		return err
	}
	p, result, err := t.tune(paths)
	if err != nil {
		return err
	}
	if err := t.report(result); err != nil {
		return err
	}
	if err := judgePicks(p, result, t.strict, t.outDir); err != nil {
		return err
	}
	if t.outDir == "" && !t.printsTOML() {
		return nil
	}
	files, err := t.render(result, cmp.Or(t.namespace, p.config.Namespace))
	switch {
	case err != nil:
		return err
	case t.printsTOML():
		t.printf("%s", files[render.TableName])
		return nil
	case t.verify:
		return t.verifyFiles(files)
	}
	return t.writeFiles(files)
}

func (t *tuneCommand) tune(paths []string) (*project, *tuner.Result, error) {
	if t.bootstrap {
		return t.tuneWithoutCode(paths)
	}
	if t.builtForList != "" {
		return nil, nil, errors.New(
			"--built-for has no resource usage to tune with; it goes with --bootstrap, or with check")
	}
	if len(paths) == 0 && t.recording != "" {
		paths = []string{t.recording}
		t.recording = ""
	}
	t.findLaunches = !t.noFind
	p, err := t.load(t.console, paths)
	if err != nil {
		return nil, nil, err
	}
	t.codeBlocks = codeBlocksOf(p.program.HostLaunches().Sites)
	t.listedBlocks = listedBlocksOf((*config.File)(p.config))
	p.tuning.Explain = t.explain
	if err := t.cmake.followTarget(t.console, (*config.File)(p.config)); err != nil {
		return nil, nil, err
	}
	result, err := tuner.Tune(p.program, p.devices, p.tuning)
	if err != nil {
		return nil, nil, err
	}
	return p, result, t.cmake.keepState(result)
}

// tuneWithoutCode makes the stand-in picks of --bootstrap.
func (t *tuneCommand) tuneWithoutCode(paths []string) (*project, *tuner.Result, error) {
	if len(paths) > 0 {
		return nil, nil, errors.New("--bootstrap takes no input")
	}
	p, err := t.begin(t.console)
	if err != nil {
		return nil, nil, err
	}
	program := input.NewProgram(nil)
	if t.builtForList != "" && len(p.devices) == 0 {
		program, err = input.ReadList(t.builtForList, p.reading)
		if err != nil {
			return nil, nil, err
		}
	}
	if len(p.devices) == 0 && len(program.Targets()) == 0 {
		return nil, nil, errNoDevice
	}
	if err := t.adopt(t.console, p, program); err != nil {
		return nil, nil, err
	}
	result, err := tuner.Bootstrap(p.config, p.devices)
	return p, result, err
}

// judgePicks returns the failure that keeps a result from being used, if there is one.
func judgePicks(p *project, r *tuner.Result, strict bool, outDir string) error {
	unwritten := ""
	if outDir != "" {
		unwritten = "; nothing was written"
	}
	switch outcome := check.OutcomeOfPicks(r, p.program.Warnings()); {
	case outcome.Passes(strict):
		return nil
	case outcome == check.Failing:
		return failure(words.Count(len(r.Failures), "failure") + unwritten)
	case outcome == check.Doubtful:
		return failure("--strict: the picks rest on assumptions" + unwritten)
	}
	return failure("--strict: there are warnings" + unwritten)
}
