package render

import (
	"strings"

	"github.com/launchfit/launchfit/occupancy"
	"github.com/launchfit/launchfit/tuner"
)

// A launchConfig is the part of a pick that both kinds of header offer as int constants.
type launchConfig struct {
	// assumed is true for a kernel without a rule.
	assumed bool
	// isRequired is true if the kernel was compiled for its block.
	isRequired bool
	// followsCode is true if the block was weighed against the code's, and so may have as many axes.
	followsCode bool
	block       occupancy.Dim3
	tile        occupancy.Dim3
	dynamicSmem int64
	maxThreads  int
}

func launchConfigOf(p *tuner.Pick) launchConfig {
	return launchConfig{
		assumed:     p.Basis == tuner.Assumed,
		isRequired:  !p.Kernels[0].RequiredBlock.IsZero(),
		followsCode: p.CodeBlock != "" && p.CodeBlock != tuner.CodeBlockUnknown,
		block:       p.Block,
		tile:        p.Tile,
		dynamicSmem: p.DynamicSmem,
		maxThreads:  p.MaxThreads,
	}
}

// A constant is a constexpr int in a kernel's namespace.
type constant struct {
	Name  string
	Value int64
}

// Constants returns the constants in the order of the header. Only a rule gives block_x, so that
// code cannot mistake a suggestion for a block at which the kernel is known to be correct.
func (c launchConfig) Constants() []constant {
	maxThreads := constant{Name: "max_threads", Value: int64(c.maxThreads)}
	switch {
	case c.block.IsZero():
		return []constant{maxThreads}
	case c.assumed && c.isRequired && c.block.Rank() > 1:
		return []constant{
			{Name: "required_block_x", Value: c.block[0]},
			{Name: "required_block_y", Value: c.block[1]},
			{Name: "required_block_z", Value: c.block[2]},
			maxThreads,
		}
	case c.assumed && c.followsCode:
		// A block of one row has these too, so that code which uses them still compiles after the next tune.
		return []constant{
			{Name: "suggested_block", Value: c.block.Size()},
			{Name: "suggested_block_x", Value: c.block[0]},
			{Name: "suggested_block_y", Value: c.block[1]},
			{Name: "suggested_block_z", Value: c.block[2]},
			maxThreads,
		}
	case c.assumed:
		return []constant{{Name: "suggested_block", Value: c.block[0]}, maxThreads}
	}
	return []constant{
		{Name: "block_x", Value: c.block[0]},
		{Name: "block_y", Value: c.block[1]},
		{Name: "block_z", Value: c.block[2]},
		{Name: "threads", Value: c.block.Size()},
		{Name: "dynamic_smem", Value: c.dynamicSmem},
		maxThreads,
		{Name: "tile_x", Value: c.tile[0]},
		{Name: "tile_y", Value: c.tile[1]},
		{Name: "tile_z", Value: c.tile[2]},
	}
}

// A launchFunction describes the generated C++ function launch().
type launchFunction struct {
	// Resident is true if the grid is limited to the blocks that the GPU can hold at once.
	Resident bool
	// Parameters declares the size of the problem, and Arguments passes it on for all three axes.
	Parameters string
	Arguments  string
}

// Names passes Parameters on to another function that has the same.
func (f launchFunction) Names() string { return strings.ReplaceAll(f.Arguments, ", 1", "") }

// These hold launch() for a problem with one, two and three axes. Where the grid is resident, the
// SM count may follow the sizes, so they can have no default values.
var (
	coveringLaunches = [...]launchFunction{
		{Parameters: "Size x, Size y = 1, Size z = 1", Arguments: "x, y, z"},
		{Parameters: "Size x, Size y, Size z = 1", Arguments: "x, y, z"},
		{Parameters: "Size x, Size y, Size z", Arguments: "x, y, z"},
	}
	residentLaunches = [...]launchFunction{
		{Resident: true, Parameters: "Size x", Arguments: "x, 1, 1"},
		{Resident: true, Parameters: "Size x, Size y", Arguments: "x, y, 1"},
		{Resident: true, Parameters: "Size x, Size y, Size z", Arguments: "x, y, z"},
	}
)

func launchFunctionOf(p *tuner.Pick) launchFunction {
	axes := min(max(p.Rank, 1), 3)
	if p.GridKind == tuner.Cover {
		return coveringLaunches[axes-1]
	}
	return residentLaunches[axes-1]
}
