package starter

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/launchfit/launchfit/devices"
	"github.com/launchfit/launchfit/internal/behavior"
	"github.com/launchfit/launchfit/internal/project/config"
	"github.com/launchfit/launchfit/internal/reading/code"
	"github.com/launchfit/launchfit/occupancy"
)

// open stands for a number that the input does not show, or that no rule could state.
const open = code.AtRunTime

// A setup is what the sites of one usage have in common. Its numbers may be open.
type setup struct {
	block occupancy.Dim3
	// dynamicSmem is bytes.
	dynamicSmem int64
	// optIn is true if the launch needs the opt-in to more shared memory, and the program may make it.
	optIn       bool
	cooperative bool
	// cluster is the size that a launch attribute gives, or zero.
	cluster occupancy.Dim3
	// badGrid is a grid that no GPU takes, or zero. It sets its sites apart, so that their rule fails as they do.
	badGrid occupancy.Dim3
}

// A usage is the sites of one kernel that a rule cannot tell apart.
type usage struct {
	*kernel
	setup
	// grid is open on the axes where the sites differ.
	grid occupancy.Dim3
	// sites is empty if no launch of the kernel is known. Everything is open then.
	sites []*code.Site
}

// usages returns the usages in the order of their blocks. There is at least one, unless the kernel is replayed.
func (k *kernel) usages() []*usage {
	if len(k.sites) == 0 && k.replayed == nil {
		unknown := code.Site{Block: code.OpenSize(), Grid: code.OpenSize(), DynamicSmem: open}
		return []*usage{{kernel: k, setup: k.setupOf(&unknown), grid: code.OpenSize()}}
	}
	var usages []*usage
	bySetup := map[setup]*usage{}
	for _, site := range k.sites {
		s := k.setupOf(site)
		grid := statable(site.Grid)
		if bySetup[s] == nil {
			bySetup[s] = &usage{kernel: k, setup: s, grid: grid}
			usages = append(usages, bySetup[s])
		}
		u := bySetup[s]
		u.sites = append(u.sites, site)
		u.openGridWhereNot(grid)
	}
	slices.SortStableFunc(usages, func(a, b *usage) int {
		return cmp.Or(slices.Compare(a.block[:], b.block[:]), cmp.Compare(a.dynamicSmem, b.dynamicSmem))
	})
	return usages
}

// openGridWhereNot opens the axes on which the usage's grid differs from another.
func (u *usage) openGridWhereNot(grid occupancy.Dim3) {
	for axis, blocks := range grid {
		if u.grid[axis] != blocks {
			u.grid[axis] = open
		}
	}
}

func (k *kernel) setupOf(site *code.Site) setup {
	s := setup{
		block:       statable(site.Block),
		dynamicSmem: max(site.DynamicSmem, open),
		cooperative: site.Cooperative || k.shows(func(p *behavior.Profile) bool { return p.SyncsGrid }),
		cluster:     site.Cluster,
	}
	// Only its required block launches such a kernel, and with __block_size__ a block of 1 is a placeholder.
	first := k.compiled[0]
	isPlaceholder := s.block.Size() == 1 && !first.Cluster.IsZero()
	if !first.RequiredBlock.IsZero() && (!code.IsKnown(s.block) || isPlaceholder) {
		s.block = first.RequiredBlock
	}
	if s.dynamicSmem > math.MaxUint32 {
		s.dynamicSmem = open // The driver takes 32 bits.
	}
	if s.dynamicSmem == open && k.ignoresDynamicSmem() {
		s.dynamicSmem = 0
	}
	needsOptIn := slices.ContainsFunc(k.compiled, func(c *occupancy.Kernel) bool {
		return s.dynamicSmem > 0 && s.dynamicSmem+int64(c.StaticSmem.Min) > smemWithoutOptIn
	})
	s.optIn = needsOptIn && site.SmemOptIn != code.NeverOptsIn
	if grid := statable(site.Grid); code.IsKnown(grid) && max(grid[1], grid[2]) > devices.MaxGridYZ {
		s.badGrid = grid
	}
	return s
}

// smemWithoutOptIn is the bytes of shared memory that a block may have on every GPU.
const smemWithoutOptIn = 48 << 10

// statable opens the axes that a rule cannot state. A constant 0 is mostly a default that the program overwrites.
func statable(size occupancy.Dim3) occupancy.Dim3 {
	for axis, n := range size {
		if n < 1 || n > math.MaxInt32 {
			size[axis] = open
		}
	}
	return size
}

// spell writes a size as "256", "32x8" or "?x4".
func spell(size occupancy.Dim3) string {
	return strings.ReplaceAll(size.String(), fmt.Sprint(open), "?")
}

// problem returns the elements that the code's grid covers with a tile, on rank axes. It is nil unless the code
// shows them.
func (u *usage) problem(tile occupancy.Dim3, rank int) []int64 {
	if !code.IsKnown(u.grid) || !code.IsKnown(u.block) {
		return nil
	}
	problem := make([]int64, rank)
	for axis := range problem {
		blocksPerStep := int64(1)
		if first := u.compiled[0]; first.GridCountsClusters {
			blocksPerStep = max(first.Cluster[axis], 1)
		}
		problem[axis] = occupancy.Dim3{u.grid[axis], blocksPerStep, tile[axis]}.Size()
		if problem[axis] < 1 || problem[axis] > config.MaxProblem {
			return nil
		}
	}
	return problem
}

// isRecorded reports whether the sites are those of one run, and not constants of the host code.
func (u *usage) isRecorded() bool {
	return slices.ContainsFunc(u.sites, func(site *code.Site) bool { return site.Count > 0 })
}

// suffix returns the part of a rule's name that tells it from the kernel's others. block stands for its block.
func (u *usage) suffix(block string) string {
	parts := []string{block}
	if u.dynamicSmem > 0 {
		parts = append(parts, fmt.Sprintf("smem%d", u.dynamicSmem))
	}
	if u.cooperative {
		parts = append(parts, "cooperative")
	}
	if !u.badGrid.IsZero() {
		parts = append(parts, "grid"+u.badGrid.String())
	}
	return strings.Join(parts, "_")
}

// setLaunchKeys adds the keys that every kind of rule takes from the launch.
func (u *usage) setLaunchKeys(r *Rule) {
	// Most kernels have no dynamic shared memory, so with neither PTX nor a site it is not worth a line.
	mayHaveSmem := u.usesDynamicSmem() || len(u.sites) > 0
	switch {
	case u.dynamicSmem == open && mayHaveSmem:
		r.leaveGap("dynamic_smem", `""`, "Fill in the bytes, or an expression: the input does not show them.")
	case u.dynamicSmem > 0 || u.usesDynamicSmem():
		r.set("dynamic_smem", fmt.Sprint(u.dynamicSmem), "")
	}
	if u.optIn {
		r.set("smem_opt_in", "true", "")
	}
	if u.cooperative {
		r.set("grid", fmt.Sprintf("%q", config.Cooperative), "")
	}
}
