package main

import (
	"cmp"
	"path/filepath"
	"slices"

	"github.com/spf13/cobra"

	"github.com/launchfit/launchfit/devices"
	"github.com/launchfit/launchfit/internal/basics/symbol"
	"github.com/launchfit/launchfit/internal/basics/words"
	"github.com/launchfit/launchfit/internal/output/termtable"
	"github.com/launchfit/launchfit/occupancy"
	"github.com/launchfit/launchfit/occupancy/input"
)

type kernelsCommand struct {
	*console
	targetFlags
	all bool
}

func newKernelsCommand(c *console) *cobra.Command {
	k := &kernelsCommand{console: c}
	cmd := &cobra.Command{
		Use:   "kernels INPUT...",
		Short: "List the kernels and what they use",
		Long:  "List the kernels and what they use. With -d, list only the code that those devices load.",
		Example: `  launchfit kernels build.log
  launchfit kernels build.log -d jetson-nano --json`,
		Args: needInput,
		RunE: func(_ *cobra.Command, args []string) error { return k.run(args) },
	}
	k.addTargetFlags(cmd)
	c.addJSONFlag(cmd)
	cmd.Flags().BoolVar(&k.all, "all", false, "also show Thrust's and CUB's kernels in the table")
	return cmd
}

func (k *kernelsCommand) run(paths []string) error {
	targets, err := k.given(k.console)
	if err != nil {
		return err
	}
	program, err := input.Read(paths, input.Options{Devices: targets, FiguresOnly: true, Stdin: k.stdin})
	if err != nil {
		return err
	}
	k.warn(program.Warnings()...)
	kernels, missing := program.Kernels(), error(nil)
	if len(targets) > 0 {
		kernels, missing = k.loadedOn(program, targets)
	}
	if k.json {
		return cmp.Or(k.printJSON(list("kernels", kernels, newKernelJSON)), missing)
	}
	k.printKernels(kernels)
	return missing
}

// loadedOn returns the kernels that any of the devices loads, and a failure if one loads none.
func (k *kernelsCommand) loadedOn(p *input.Program, targets []devices.Device) (kernels []*occupancy.Kernel, missing error) {
	listed := map[devices.Target]map[string]bool{}
	for _, d := range targets {
		l := p.On(d)
		if l.Missing > 0 {
			k.warn("on " + d.String() + ", " + l.Reason + "; " + l.Fixes[0])
		}
		if l.Missing > 0 && l.Missing == l.Modules {
			missing = failure("")
		}
		// Twins are all kept, but code that an earlier device loads is not listed again.
		start := len(kernels)
		for _, kernel := range l.Kernels {
			if !listed[kernel.Target][kernel.Symbol] {
				kernels = append(kernels, kernel)
			}
		}
		for _, kernel := range kernels[start:] {
			if listed[kernel.Target] == nil {
				listed[kernel.Target] = map[string]bool{}
			}
			listed[kernel.Target][kernel.Symbol] = true
		}
	}
	return kernels, missing
}

// maxThreadsOf returns a kernel's largest block on its own architecture, if that is known.
func maxThreadsOf(k *occupancy.Kernel) (occupancy.Range, bool) {
	if k.Target.CC == 0 {
		return occupancy.Range{}, false
	}
	a, err := devices.ArchOf(k.Target.CC)
	if err != nil {
		return occupancy.Range{}, false
	}
	return occupancy.MaxThreads(&a, k), true
}

func (k *kernelsCommand) printKernels(kernels []*occupancy.Kernel) {
	shown := slices.DeleteFunc(slices.Clone(kernels), func(kernel *occupancy.Kernel) bool { return !k.all && symbol.IsLibrary(kernel.Name) })
	slices.SortStableFunc(shown, func(a, b *occupancy.Kernel) int {
		return cmp.Or(cmp.Compare(a.Name, b.Name), a.Target.Compare(b.Target))
	})
	table := termtable.New(
		termtable.Name("KERNEL"), termtable.Text("ARCH"), termtable.Number("REGS"), termtable.Number("SMEM"), termtable.Number("MAX THREADS"),
		termtable.ExtraNumber("BOUNDS"), termtable.ExtraNumber("STACK"), termtable.ExtraNumber("SPILLS"), termtable.Extra("STATE"), termtable.Extra("FILE"))
	oneSource := !slices.ContainsFunc(shown, func(kernel *occupancy.Kernel) bool { return kernel.Source != shown[0].Source })
	for _, kernel := range shown {
		limit, state, file := "", "", ""
		if !oneSource {
			file = filepath.Base(kernel.Source)
		}
		if threads, ok := maxThreadsOf(kernel); ok {
			limit = rangeCell(threads)
		}
		if kernel.Stage != occupancy.Final {
			state = kernel.Stage.String()
		}
		table.Add(shortName(kernel.Name), kernel.Target, rangeCell(kernel.Registers), rangeCell(kernel.StaticSmem), limit,
			cmp.Or(dimCell(kernel.RequiredBlock), nonZero(kernel.LaunchBounds)), nonZero(kernel.Stack), nonZero(kernel.SpillStores), state, file)
	}
	k.printTable(table)
	if hidden := len(kernels) - len(shown); hidden > 0 {
		k.printf("and %s of Thrust and CUB, which --all shows\n", words.Count(hidden, "kernel"))
	}
}

type kernelJSON struct {
	Symbol       *string `json:"symbol"`
	Name         *string `json:"name"`
	Arch         *string `json:"arch"`
	Registers    *int    `json:"registers"`
	StaticSmem   *int    `json:"static_smem"`
	Stack        *int    `json:"stack"`
	SpillStores  *int    `json:"spill_stores"`
	SpillLoads   *int    `json:"spill_loads"`
	Barriers     *int    `json:"barriers"`
	LaunchBounds *int    `json:"launch_bounds"`
	MaxThreads   *int    `json:"max_threads"`
	Stage        string  `json:"stage"`
	Source       string  `json:"source"`

	RegistersRange *[2]int         `json:"registers_range,omitempty"`
	RequiredBlock  *occupancy.Dim3 `json:"required_block,omitempty"`
	Cluster        *occupancy.Dim3 `json:"cluster,omitempty"`
	ParamSizes     []int           `json:"param_sizes,omitzero"`
}

func newKernelJSON(k *occupancy.Kernel) kernelJSON {
	j := kernelJSON{
		Symbol: orNull(k.Symbol), Name: orNull(k.Name), Arch: targetJSON(k.Target),
		Registers: exact(k.Registers), StaticSmem: exact(k.StaticSmem), Barriers: exact(k.Barriers),
		Stack: shown(k.Stack), SpillStores: shown(k.SpillStores), SpillLoads: shown(k.SpillLoads),
		LaunchBounds: when(k.LaunchBounds > 0, k.LaunchBounds), Stage: k.Stage.String(), Source: k.Source,
		RegistersRange: when(!k.Registers.Exact(), [2]int{k.Registers.Min, k.Registers.Max}),
		RequiredBlock:  orNull(k.RequiredBlock), Cluster: orNull(k.Cluster), ParamSizes: k.ParamSizes,
	}
	if k.Stage == occupancy.Unlinked {
		// These are the compiler's own figures, and the stage says that they are lower bounds.
		j.Registers, j.StaticSmem = &k.Registers.Min, &k.StaticSmem.Min
	}
	if threads, ok := maxThreadsOf(k); ok {
		j.MaxThreads = exact(threads)
	}
	return j
}
