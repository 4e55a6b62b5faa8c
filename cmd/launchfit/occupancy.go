package main

import (
	"fmt"

	"github.com/spf13/cobra"

	"github.com/launchfit/launchfit/devices"
	"github.com/launchfit/launchfit/internal/analysis/check"
	"github.com/launchfit/launchfit/internal/basics/words"
	"github.com/launchfit/launchfit/internal/output/report"
	"github.com/launchfit/launchfit/internal/output/termtable"
	"github.com/launchfit/launchfit/occupancy"
)

type occupancyCommand struct {
	*console
	targetFlags
	registers int
	smem      int // Static shared memory per block, in bytes.
	barriers  int
	bounds    int // The threads of __launch_bounds__, or 0 for none.
	carveout  int // In percent. It counts only if the flag was given.
	launch    occupancy.Launch
	htmlPath  string
	strict    bool
}

func newOccupancyCommand(c *console) *cobra.Command {
	o := &occupancyCommand{console: c, launch: occupancy.Launch{Grid: occupancy.Dim3{1, 1, 1}}}
	cmd := &cobra.Command{
		Use:   "occupancy -d DEVICE --regs N --block X[,Y[,Z]]",
		Short: "Work out one launch from its numbers",
		Example: `  launchfit occupancy -d jetson-nano --regs 68 --block 32,32
  launchfit occupancy -d a100 --regs 40 --block 256 --dynamic-smem 65536 --smem-opt-in`,
		Args: cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error { return o.run(cmd.Flags().Changed("carveout")) },
	}
	o.addTargetFlags(cmd)
	c.addJSONFlag(cmd)
	flags := cmd.Flags()
	flags.IntVar(&o.registers, "regs", 0, "registers per thread")
	flags.Var((*dimFlag)(&o.launch.Block), "block", "threads per block")
	flags.IntVar(&o.smem, "smem", 0, "static shared memory per block, in `BYTES`")
	flags.Int64Var(&o.launch.DynamicSmem, "dynamic-smem", 0, "dynamic shared memory per block, in `BYTES`")
	flags.BoolVar(&o.launch.SmemOptIn, "smem-opt-in", false, "the kernel opts in to more than 48 KiB of shared memory")
	flags.IntVar(&o.carveout, "carveout", 0, "the preferred shared-memory carve-out, in `PERCENT`")
	flags.IntVar(&o.barriers, "barriers", 0, "named barriers that the kernel uses")
	flags.IntVar(&o.bounds, "launch-bounds", 0, "the `THREADS` of the kernel's __launch_bounds__")
	flags.Var((*dimFlag)(&o.launch.Grid), "grid", "blocks in the grid")
	flags.BoolVar(&o.launch.Cooperative, "cooperative", false, "the launch is cooperative")
	flags.Var((*dimFlag)(&o.launch.Cluster), "cluster", "blocks per cluster")
	flags.BoolVar(&o.launch.ClusterOptIn, "cluster-opt-in", false, "the kernel opts in to non-portable cluster sizes")
	flags.StringVar(&o.htmlPath, "html", "", "also write charts of the occupancy to `FILE`")
	flags.BoolVar(&o.strict, "strict", false, "also fail on unknowns")
	mustRegister(cmd.MarkFlagRequired("regs"))
	mustRegister(cmd.MarkFlagRequired("block"))
	return cmd
}

// kernel checks the ranges of the flags, and returns the kernel that they describe.
func (o *occupancyCommand) kernel() (*occupancy.Kernel, error) {
	ranges := []struct {
		name  string
		value int64
		most  int64
	}{
		{name: "regs", value: int64(o.registers), most: 1 << 16},
		{name: "smem", value: int64(o.smem), most: 1 << 30},
		{name: "dynamic-smem", value: o.launch.DynamicSmem, most: 1 << 48},
		{name: "barriers", value: int64(o.barriers), most: 16},
		{name: "launch-bounds", value: int64(o.bounds), most: devices.MaxThreadsPerBlock},
		{name: "carveout", value: int64(o.carveout), most: 100},
	}
	for _, f := range ranges {
		if f.value < 0 || f.value > f.most {
			return nil, fmt.Errorf("--%s: %d is not from 0 to %s", f.name, f.value, words.Number(f.most))
		}
	}
	return &occupancy.Kernel{
		Name:         "kernel",
		Registers:    occupancy.Exactly(o.registers),
		StaticSmem:   occupancy.Exactly(o.smem),
		Barriers:     occupancy.Exactly(o.barriers),
		LaunchBounds: o.bounds,
	}, nil
}

func (o *occupancyCommand) run(hasCarveout bool) error {
	k, err := o.kernel()
	if err != nil {
		return err
	}
	targets, err := o.given(o.console)
	if err != nil {
		return err
	}
	if len(targets) == 0 {
		return errNoDevice
	}
	if hasCarveout {
		o.launch.Carveout = occupancy.PreferCarveout(o.carveout)
	}
	results := make([]*check.Launch, len(targets))
	for i := range targets {
		results[i] = check.Kernel(&targets[i], k, o.launch)
	}
	if o.htmlPath != "" {
		page := func() ([]byte, error) { return report.Occupancy(targets, k, o.launch) }
		if err := o.writePage(o.htmlPath, page); err != nil {
			return err
		}
	}
	if o.json {
		err = o.printJSON(list("launches", results, newOccupancyJSON))
	} else {
		o.printResults(results)
	}
	if err == nil && !check.OutcomeOfLaunches(results).Passes(o.strict) {
		return failure("")
	}
	return err
}

func headroomOf(l *check.Launch) occupancy.Headroom {
	return occupancy.HeadroomOf(l.Device, l.Kernel, &l.Given.Launch)
}

func (o *occupancyCommand) printResults(results []*check.Launch) {
	for i, r := range check.WorstFirst(results) {
		if r.Verdict != occupancy.OK {
			o.printf("%s", diagnostic(launchHeadline("the launch", r.Verdict, r.Device), r.Diagnosis))
			continue
		}
		o.printf("%s\n", words.Printable(r.Device.String()))
		o.printTable(occupancyTable(r))
		if i < len(results)-1 {
			o.printf("\n")
		}
	}
}

// occupancyTable describes a launch that succeeds. The titles serve as its first row.
func occupancyTable(l *check.Launch) *termtable.Table {
	maxWarps := l.Device.MaxThreadsPerSM / devices.WarpSize
	activeWarps := l.Occupancy * float64(maxWarps)
	headroom := headroomOf(l)
	spareRegisters := words.Count(headroom.Registers, "more register")
	spareSmem := words.Count(headroom.Smem, "more byte")

	table := termtable.New(termtable.Text("  verdict"), termtable.Text("ok"))
	table.Add("  blocks per SM", fmt.Sprintf("%d, limited by %s", l.BlocksPerSM, l.Limiter))
	table.Add("  occupancy", fmt.Sprintf("%s (%.0f of %d warps)", percent(l.Occupancy), activeWarps, maxWarps))
	table.Add("  largest block", words.Count(l.MaxThreads.Min, "thread"))
	table.Add("  headroom", fmt.Sprintf("%s, or %s of shared memory", spareRegisters, spareSmem))
	if headroom.RegistersForMore > 0 {
		table.Add("  more blocks", fmt.Sprintf("at %d registers or fewer", headroom.RegistersForMore))
	}
	return table
}
