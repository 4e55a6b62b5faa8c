package main

import (
	"errors"
	"fmt"
	"strconv"
	"strings"

	"github.com/spf13/cobra"

	"github.com/launchfit/launchfit/devices"
	"github.com/launchfit/launchfit/internal/analysis/check"
	"github.com/launchfit/launchfit/internal/basics/words"
	"github.com/launchfit/launchfit/internal/output/report"
	"github.com/launchfit/launchfit/internal/output/termtable"
	"github.com/launchfit/launchfit/occupancy"
)

// dimFlag reads "32,8" or "32x8".
type dimFlag occupancy.Dim3

func (d *dimFlag) Type() string   { return "X[,Y[,Z]]" }
func (d *dimFlag) String() string { return dimCell(occupancy.Dim3(*d)) }

func (d *dimFlag) Set(text string) error {
	parts := strings.Split(strings.ReplaceAll(strings.ToLower(text), "x", ","), ",")
	if len(parts) > 3 {
		return errors.New("there are only three axes")
	}
	*d = dimFlag{1, 1, 1}
	for axis, part := range parts {
		n, err := strconv.ParseUint(strings.TrimSpace(part), 10, 63)
		if err != nil {
			return errors.New("expected sizes such as 256 or 32,8")
		}
		d[axis] = int64(n)
	}
	return nil
}

type occupancyCommand struct {
	*console
	targetFlags
	registers, smem, barriers, bounds, carveout int
	launch                                      occupancy.Launch
	htmlPath                                    string
	strict                                      bool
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

func (o *occupancyCommand) kernel() (*occupancy.Kernel, error) {
	for _, f := range []struct {
		name        string
		value, most int64
	}{
		{"regs", int64(o.registers), 1 << 16}, {"smem", int64(o.smem), 1 << 30}, {"dynamic-smem", o.launch.DynamicSmem, 1 << 48},
		{"barriers", int64(o.barriers), 16}, {"launch-bounds", int64(o.bounds), devices.MaxThreadsPerBlock}, {"carveout", int64(o.carveout), 100},
	} {
		if f.value < 0 || f.value > f.most {
			return nil, fmt.Errorf("--%s: %d is not from 0 to %s", f.name, f.value, words.Number(f.most))
		}
	}
	return &occupancy.Kernel{
		Name: "kernel", Registers: occupancy.Exactly(o.registers), StaticSmem: occupancy.Exactly(o.smem),
		Barriers: occupancy.Exactly(o.barriers), LaunchBounds: o.bounds,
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
		if err := o.writePage(o.htmlPath, func() ([]byte, error) { return report.Occupancy(targets, k, o.launch) }); err != nil {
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
		h := headroomOf(r)
		table := termtable.New(termtable.Text("  verdict"), termtable.Text("ok"))
		table.Add("  blocks per SM", fmt.Sprintf("%d, limited by %s", r.BlocksPerSM, r.Limiter))
		table.Add("  occupancy", fmt.Sprintf("%s (%.0f of %d warps)", percent(r.Occupancy),
			r.Occupancy*float64(r.Device.MaxThreadsPerSM/devices.WarpSize), r.Device.MaxThreadsPerSM/devices.WarpSize))
		table.Add("  largest block", words.Count(r.MaxThreads.Min, "thread"))
		table.Add("  headroom", fmt.Sprintf("%s, or %s of shared memory", words.Count(h.Registers, "more register"), words.Count(h.Smem, "more byte")))
		if h.RegistersForMore > 0 {
			table.Add("  more blocks", fmt.Sprintf("at %d registers or fewer", h.RegistersForMore))
		}
		o.printf("%s\n", words.Printable(r.Device.String()))
		if o.printTable(table); i < len(results)-1 {
			o.printf("\n")
		}
	}
}

type occupancyJSON struct {
	launchJSON
	SpareRegisters   int  `json:"spare_registers"`
	SpareSmem        int  `json:"spare_smem"`
	RegistersForMore *int `json:"registers_for_more_blocks"`
}

func newOccupancyJSON(l *check.Launch) occupancyJSON {
	h := headroomOf(l)
	return occupancyJSON{newLaunchJSON(l), h.Registers, h.Smem, orNull(h.RegistersForMore)}
}
