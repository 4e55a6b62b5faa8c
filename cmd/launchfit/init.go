package main

import (
	"fmt"
	"io"
	"os"

	"github.com/spf13/cobra"

	"github.com/launchfit/launchfit/internal/basics/atomicfile"
	"github.com/launchfit/launchfit/occupancy/input"
	"github.com/launchfit/launchfit/tuner/render"
)

type initCommand struct {
	*console
	targetFlags
	outPath string
	force   bool
}

func newInitCommand(c *console) *cobra.Command {
	i := &initCommand{console: c}
	cmd := &cobra.Command{
		Use:   "init INPUT...",
		Short: "Start a launchfit.toml, with a commented rule for each kernel",
		Long: `Start a launchfit.toml, with a commented rule for each kernel. An existing file is kept.
If standard output is not a terminal, it gets the text too.`,
		Example: `  launchfit init build.log -d jetson-nano
  launchfit init build.log --out - | less`,
		Args: needInput,
		RunE: func(_ *cobra.Command, args []string) error { return i.run(args) },
	}
	i.addTargetFlags(cmd)
	cmd.Flags().StringVarP(&i.outPath, "out", "o", defaultConfig, "the `FILE` to write, or - for standard output only")
	cmd.Flags().BoolVar(&i.force, "force", false, "replace an existing file")
	return cmd
}

func (i *initCommand) run(paths []string) error {
	toFile := i.outPath != "-"
	existing, err := os.Stat(i.outPath)
	hasContent := err == nil && existing.Size() > 0
	if toFile && hasContent && !i.force {
		return fmt.Errorf("%s exists already; use --out - to print a new one, or --force to replace it", i.outPath)
	}
	targets, err := i.given(i.console)
	if err != nil {
		return err
	}
	program, err := input.Read(paths, input.Options{Devices: targets, Stdin: i.stdin})
	if err != nil {
		return err
	}
	i.warn(program.Warnings()...)
	text := render.Starter(program, targets, i.names)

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
	i.note("wrote", i.outPath+"; fill in a rule for each kernel that you launch, then run launchfit tune")
	return nil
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
