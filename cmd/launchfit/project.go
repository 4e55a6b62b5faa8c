package main

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/spf13/cobra"

	"github.com/launchfit/launchfit/devices"
	"github.com/launchfit/launchfit/internal/project/config"
	"github.com/launchfit/launchfit/occupancy/input"
	"github.com/launchfit/launchfit/tuner"
)

const defaultConfig = "launchfit.toml"

// projectFlags are shared by the commands that take inputs, devices and a config.
type projectFlags struct {
	targetFlags
	configPath       string
	measurementPaths []string
	// findLaunches makes load read the launch sites too.
	findLaunches bool
	// recording is a folder whose launches load adds to the program, or is empty.
	recording string
	// rereads makes load read through loaded, which the caller must then close.
	rereads bool
	loaded  rereader
}

func (f *projectFlags) addProjectFlags(cmd *cobra.Command) {
	f.addTargetFlags(cmd)
	f.addToolkitFlag(cmd)
	f.addConfigFlag(cmd)
}

func (f *projectFlags) addMeasurementsFlag(cmd *cobra.Command) {
	cmd.Flags().StringArrayVar(&f.measurementPaths, "measurements", nil,
		"a `FILE` that bench wrote; repeat for several "+
			"(default: "+tuner.MeasurementsName+" beside the config, if there is one)")
}

func (f *projectFlags) defaultMeasurements() string {
	return filepath.Join(filepath.Dir(f.configPath), tuner.MeasurementsName)
}

func (f *projectFlags) tunerOptions(c *console, p *project) (tuner.Options, error) {
	paths := f.measurementPaths
	if paths == nil && exists(f.defaultMeasurements()) {
		paths = []string{f.defaultMeasurements()}
	}
	c.reads.add(paths...)
	measurements, err := tuner.ReadMeasurements(paths...)
	return tuner.Options{Config: p.config, Measurements: measurements}, err
}

func (f *projectFlags) addConfigFlag(cmd *cobra.Command) {
	cmd.Flags().StringVar(&f.configPath, "config", "",
		"the `FILE` with the rules (default: ./"+defaultConfig+", if there is one)")
	mustRegister(cmd.MarkFlagFilename("config", "toml"))
}

// A project is a config, a program and the devices to answer for.
type project struct {
	config  *tuner.Config
	program *input.Program
	devices []devices.Device
	reading input.Options // The options that the flags give for any input.
	tuning  tuner.Options
}

// readOptions returns the options that read the kernels' resource usage, and not their code.
func (p *project) readOptions() input.Options {
	opts := p.reading
	opts.Devices = p.devices
	opts.FiguresOnly = true
	return opts
}

func needInput(_ *cobra.Command, args []string) error {
	if len(args) == 0 {
		return errors.New("no input was given; pass a binary, a recording or a build log, or - for standard input")
	}
	return nil
}

func (f *projectFlags) readConfig() (*tuner.Config, error) {
	if f.configPath != "" {
		return tuner.ReadConfig(f.configPath)
	}
	if !exists(defaultConfig) {
		return &tuner.Config{}, nil
	}
	return tuner.ReadConfig(defaultConfig)
}

// begin reads the config and finds the devices of the flags, or else of the config. There may be none.
func (f *projectFlags) begin(c *console) (*project, error) {
	config, err := f.readConfig()
	if err != nil {
		return nil, err
	}
	targets, err := f.givenOrConfigured(c, config)
	if err != nil {
		return nil, err
	}
	return &project{config: config, devices: targets, reading: f.inputOptions(c, targets)}, nil
}

func (f *projectFlags) givenOrConfigured(c *console, config *tuner.Config) ([]devices.Device, error) {
	if len(f.names) > 0 {
		return f.given(c)
	}
	configured, err := config.Devices(c.reads.resolve)
	if err != nil {
		return nil, err
	}
	return f.adjust(c, configured)
}

// adopt gives a project its program, and the program's architectures if it has no devices yet.
func (f *projectFlags) adopt(c *console, p *project, program *input.Program) (err error) {
	p.program = program
	c.warn(program.Warnings()...)
	if len(p.devices) == 0 {
		p.devices, err = f.builtFor(c, program)
	}
	return err
}

// load reads everything that tuning needs.
func (f *projectFlags) load(c *console, paths []string) (*project, error) {
	p, err := f.begin(c)
	if err != nil {
		return nil, err
	}
	p.tuning, err = f.tunerOptions(c, p)
	if err != nil {
		return nil, err
	}
	rules := (*config.File)(p.config)
	if len(paths) == 0 {
		return p, p.useSourcesAlone(rules)
	}
	opts := p.readOptions()
	opts.KeepCode = rules.NeedsCode()
	opts.FiguresOnly = false // The cost model needs the kernels' code too.
	opts.FindLaunches = f.findLaunches
	opts.Recording = f.recording
	read := input.Read
	if f.rereads {
		read = f.loaded.read
	}
	program, err := read(paths, opts)
	if err != nil {
		return nil, err
	}
	return p, f.adopt(c, p, program)
}

// useSourcesAlone gives a project an empty program, if its rules can do without an input.
func (p *project) useSourcesAlone(rules *config.File) error {
	if !rules.HasSources() {
		return needInput(nil, nil)
	}
	for _, r := range rules.Rules() {
		if r.Source == nil {
			return fmt.Errorf("the rule %s has no source, and %w", r.Name, needInput(nil, nil))
		}
	}
	if len(p.devices) == 0 {
		return errNoDevice
	}
	p.program = input.NewProgram(nil)
	return nil
}

// exists is also true for a path that cannot be examined, so that reading it reports why.
func exists(path string) bool {
	_, err := os.Lstat(path)
	return !errors.Is(err, fs.ErrNotExist)
}
