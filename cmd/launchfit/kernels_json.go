package main

import (
	"github.com/launchfit/launchfit/occupancy"
)

// kernelJSON is one kernel's resource usage on one architecture. Sizes are in bytes, and unknowns are null.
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

	GridCountsClusters bool `json:"grid_counts_clusters,omitempty"`
}

func newKernelJSON(k *occupancy.Kernel) kernelJSON {
	j := kernelJSON{
		Symbol:         orNull(k.Symbol),
		Name:           orNull(k.Name),
		Arch:           targetJSON(k.Target),
		Registers:      exact(k.Registers),
		StaticSmem:     exact(k.StaticSmem),
		Barriers:       exact(k.Barriers),
		Stack:          shown(k.Stack),
		SpillStores:    shown(k.SpillStores),
		SpillLoads:     shown(k.SpillLoads),
		LaunchBounds:   when(k.LaunchBounds > 0, k.LaunchBounds),
		Stage:          k.Stage.String(),
		Source:         k.Source,
		RegistersRange: when(!k.Registers.Exact(), [2]int{k.Registers.Min, k.Registers.Max}),
		RequiredBlock:  orNull(k.RequiredBlock),
		Cluster:        orNull(k.Cluster),
		ParamSizes:     k.ParamSizes,

		GridCountsClusters: k.GridCountsClusters,
	}
	if k.Stage == occupancy.Unlinked {
		// The linker may raise what the compiler reported. The stage tells a reader that these are lower bounds.
		j.Registers = &k.Registers.Min
		j.StaticSmem = &k.StaticSmem.Min
	}
	if threads, ok := maxThreadsOf(k); ok {
		j.MaxThreads = exact(threads)
	}
	return j
}
