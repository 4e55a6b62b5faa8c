package main

import (
	"slices"

	"github.com/launchfit/launchfit/devices"
	"github.com/launchfit/launchfit/occupancy"
	"github.com/launchfit/launchfit/tuner"
)

// pickJSON is one rule's pick on one device. If no block was picked, what depends on the block is null.
type pickJSON struct {
	Device          string           `json:"device"`
	Arch            devices.CC       `json:"arch"`
	Kernel          string           `json:"kernel"`
	Symbols         []string         `json:"symbols"`
	Block           *occupancy.Dim3  `json:"block"`
	Grid            *occupancy.Dim3  `json:"grid"`
	GridKind        *tuner.GridKind  `json:"grid_kind"`
	Tile            *occupancy.Dim3  `json:"tile"`
	DynamicSmem     int64            `json:"dynamic_smem"`
	SmemOptIn       bool             `json:"smem_opt_in"`
	Params          tuner.Params     `json:"params"`
	MaxRegisters    *int             `json:"max_registers"`
	MaxThreads      int              `json:"max_threads"`
	BlocksPerSM     *int             `json:"blocks_per_sm"`
	Occupancy       *float64         `json:"occupancy"`
	Limiter         *string          `json:"limiter"`
	Basis           tuner.Basis      `json:"basis"`
	Library         bool             `json:"library"`
	Reason          string           `json:"reason"`
	Resizable       string           `json:"resizable"`
	ResizableReason string           `json:"resizable_reason"`
	Assumptions     []string         `json:"assumptions"`
	Caveats         []string         `json:"caveats,omitempty"`
	Estimates       []tuner.Estimate `json:"estimates,omitempty"`
	// CodeBlocks are those with which the host code launches the kernels. An axis that it does not show is null.
	CodeBlocks [][3]*int64 `json:"code_blocks"`
	// CodeBlockOutcome is null unless the model chose the block.
	CodeBlockOutcome *tuner.CodeBlockOutcome `json:"code_block_outcome"`
}

func newPickJSON(p tuner.Pick) pickJSON {
	var symbols []string
	for _, k := range p.Kernels {
		symbols = append(symbols, k.Symbol)
	}
	picked := !p.Block.IsZero()
	return pickJSON{
		Device:          p.Device.ID,
		Arch:            p.Device.CC,
		Kernel:          p.Name,
		Symbols:         slices.Compact(symbols),
		Block:           orNull(p.Block),
		CodeBlocks:      [][3]*int64{},
		Grid:            orNull(p.Grid),
		GridKind:        orNull(p.GridKind),
		Tile:            orNull(p.Tile),
		DynamicSmem:     p.DynamicSmem,
		SmemOptIn:       p.SmemOptIn,
		Params:          p.Params,
		MaxRegisters:    orNull(p.MaxRegisters),
		MaxThreads:      p.MaxThreads,
		BlocksPerSM:     when(picked, p.BlocksPerSM),
		Occupancy:       when(picked, rounded(p.Occupancy)),
		Limiter:         when(picked, p.Limiter.String()),
		Basis:           p.Basis,
		Library:         p.Library,
		Reason:          p.Reason,
		Resizable:       p.Resizable,
		ResizableReason: p.ResizableReason,
		Assumptions:     sentences(p.Assumptions),
		Caveats:         p.Caveats,
		Estimates:       p.Estimates,

		CodeBlockOutcome: orNull(p.CodeBlock),
	}
}

// failureJSON says why a device has no pick. Its kernel is null if the failure is not one rule's.
type failureJSON struct {
	Device string     `json:"device"`
	Arch   devices.CC `json:"arch"`
	Kernel *string    `json:"kernel"`
	diagnosisJSON
}

func newFailureJSON(f tuner.Failure) failureJSON {
	return failureJSON{
		Device:        f.Device.ID,
		Arch:          f.Device.CC,
		Kernel:        orNull(f.Name),
		diagnosisJSON: newDiagnosisJSON(f.Diagnosis),
	}
}
