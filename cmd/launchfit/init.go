package main

import (
	"fmt"
	"io"
	"os"
	"slices"

	"github.com/spf13/cobra"

	"github.com/launchfit/launchfit/devices"
	"github.com/launchfit/launchfit/internal/basics/atomicfile"
	"github.com/launchfit/launchfit/internal/basics/symbol"
	"github.com/launchfit/launchfit/internal/basics/words"
	"github.com/launchfit/launchfit/internal/output/starter"
	"github.com/launchfit/launchfit/internal/project/recording"
	"github.com/launchfit/launchfit/internal/reading/code"
	"github.com/launchfit/launchfit/occupancy/input"
)

type initCommand struct {
	*console
	targetFlags
	outPath      string
	launchesPath string
	recordingDir string
	noFind       bool
	force        bool
}

func newInitCommand(c *console) *cobra.Command {
	i := &initCommand{console: c}
	cmd := &cobra.Command{
		Use:   "init [INPUT...]",
		Short: "Start a launchfit.toml, with rules for the kernels' launches",
		Long: `Start a launchfit.toml, with rules for the launches in the host code, or for those of --launches.
With --recording they are for the launches that a program made, and no INPUT is needed.
A rule keeps the code's own block, unless the kernel is proven to give the same results at another.
What the input does not show is commented out, for you to fill in.

An existing file is kept. If standard output is not a terminal, it gets the text too.`,
		Example: `  launchfit init libapp.so -d jetson-nano
  launchfit init build.log -d jetson-nano --launches launches.csv
  launchfit init --recording launchfit-recording -d jetson-nano
  launchfit init build.log --out - | less`,
		Args: func(cmd *cobra.Command, args []string) error {
			if i.recordingDir != "" {
				return nil
			}
			return needInput(cmd, args)
		},
		RunE: func(_ *cobra.Command, args []string) error { return i.run(args) },
	}
	i.addTargetFlags(cmd)
	i.addToolkitFlag(cmd)
	cmd.Flags().StringVarP(&i.outPath, "out", "o", defaultConfig, "the `FILE` to write, or - for standard output only")
	cmd.Flags().StringVar(&i.launchesPath, "launches", "",
		"a `FILE` of launches, in place of those in the host code: a profiler's export, or CSV")
	cmd.Flags().StringVar(&i.recordingDir, "recording", "",
		"the `DIR` of a recording, whose launches take the place of those in the host code")
	mustRegister(cmd.MarkFlagDirname("recording"))
	cmd.MarkFlagsMutuallyExclusive("launches", "recording")
	cmd.Flags().BoolVar(&i.noFind, "no-find", false, noFindUsage)
	cmd.Flags().BoolVar(&i.force, "force", false, "replace an existing file")
	return cmd
}

func (i *initCommand) run(paths []string) error {
	toFile := i.outPath != "-"
	existing, err := os.Stat(i.outPath)
	hasContent := err == nil && existing.Size() > 0
	// This comes first, so that --force is not suggested for an input.
	if err := i.reads.protect(i.outPath); toFile && err != nil {
		return err
	}
	if toFile && hasContent && !i.force {
		return fmt.Errorf("%s exists already; use --out - to print a new one, or --force to replace it", i.outPath)
	}
	config, err := i.draftConfig(paths)
	if err != nil {
		return err
	}
	text := config.Text()

	if !toFile || !i.onTerminal() {
		i.printf("%s", text)
	}
	// In "launchfit init app > launchfit.toml", printing the text has written the file.
	if !toFile || isSameFile(i.stdout, existing) {
		return nil
	}
	if err := atomicfile.Write(i.outPath, text); err != nil {
		return err
	}
	i.note("wrote", i.outPath+", "+nextStep(config))
	return nil
}

func (i *initCommand) draftConfig(paths []string) (*starter.Config, error) {
	hasList := i.launchesPath != ""
	listed, err := i.readLaunchList(i.launchesPath, paths)
	if err != nil {
		return nil, err
	}
	targets, err := i.given(i.console)
	if err != nil {
		return nil, err
	}
	if i.recordingDir != "" {
		return i.draftFromRecording(paths, targets)
	}
	opts := i.inputOptions(i.console, targets)
	opts.FindLaunches = !hasList && !i.noFind
	program, err := input.Read(paths, opts)
	if err != nil {
		return nil, err
	}
	i.warn(program.Warnings()...)
	i.noteUnread(program.HostLaunches())
	sites := program.HostLaunches().Sites
	if hasList {
		sites = i.listedSites(program, listed)
	}
	withoutKernel := slices.DeleteFunc(slices.Clone(sites), func(site code.Site) bool { return site.Symbol != "" })
	if len(withoutKernel) > 0 {
		i.note("note", fmt.Sprintf("There is no rule for %s whose kernel is chosen at run time; "+
			"see launchfit launches.", words.Count(len(withoutKernel), "launch")))
	}
	return starter.New(program, sites, targets, i.names), nil
}

// draftFromRecording takes the code from the recording, unless there are inputs. They may be built for other GPUs.
func (i *initCommand) draftFromRecording(paths []string, targets []devices.Device) (*starter.Config, error) {
	rec, err := recording.Read(i.recordingDir)
	if err != nil {
		return nil, err
	}
	deviceNames := i.names
	if len(paths) == 0 {
		paths = []string{i.recordingDir}
		// Only the recording's own GPU is sure to load all of its code.
		if arch, err := devices.ArchOf(rec.Arch); err == nil && len(targets) == 0 {
			targets = []devices.Device{devices.Generic(arch)}
			deviceNames = []string{arch.CC.String()}
		}
	}
	program, err := input.Read(paths, i.inputOptions(i.console, targets))
	if err != nil {
		return nil, err
	}
	i.warn(slices.Concat(rec.Gaps(), program.Warnings())...)
	var missing words.Set
	for _, k := range rec.Kernels {
		if _, err := program.Match(k.Symbol); err != nil && k.Library == "" {
			missing.Add(shortName(symbol.NameOf(k.Symbol)))
		}
	}
	if len(missing) > 0 {
		const mostNamed = 3
		i.warn(fmt.Sprintf("there is no rule for %s, whose code was not found", words.Some(missing, mostNamed)))
	}
	return starter.FromRecording(program, rec, targets, deviceNames), nil
}

// listedSites returns the launches of --launches as sites. A profile also has other libraries' kernels, so a name
// that matches none is only a warning.
func (i *initCommand) listedSites(program *input.Program, listed []input.Launch) []code.Site {
	listName := inputName(i.launchesPath)
	var all []code.Site
	var unmatched []error
	for _, launch := range listed {
		sites, err := program.SitesOf(launch)
		if err != nil {
			unmatched = append(unmatched, err)
		}
		for _, site := range sites {
			site.File = listName
			all = append(all, site)
		}
	}
	if len(unmatched) > 0 {
		i.warn(fmt.Sprintf("%s: there is no rule for %s, such as this: %v",
			listName, words.Count(len(unmatched), "launch"), unmatched[0]))
	}
	return all
}

func nextStep(config *starter.Config) string {
	rules := "with " + words.Count(len(config.Rules), "rule")
	if config.Incomplete() == 0 {
		return rules + "; run launchfit tune"
	}
	return fmt.Sprintf("%s; launchfit tune runs as it stands, and you can fill in what is commented out in %s",
		rules, words.Number(config.Incomplete()))
}

// isSameFile reports whether w writes to the given file, which is nil if it does not exist.
func isSameFile(w io.Writer, file os.FileInfo) bool {
	f, ok := w.(*os.File)
	if !ok || file == nil {
		return false
	}
	info, err := f.Stat()
	return err == nil && os.SameFile(info, file)
}
