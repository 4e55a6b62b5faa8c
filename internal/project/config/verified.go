package config

import (
	"slices"

	"github.com/launchfit/launchfit/devices"
	"github.com/launchfit/launchfit/internal/basics/tomlfile"
	"github.com/launchfit/launchfit/occupancy"
)

// verified reads a rule's verified key, after its problem and its block.
func (read *Reader) verified(r *Rule, v tomlfile.Value) {
	r.statedAxes = r.Axes
	if !v.Exists() {
		return
	}
	r.Verified = read.blocks(v, devices.MaxThreadsPerBlock)
	r.Verified = slices.DeleteFunc(r.Verified, func(block occupancy.Dim3) bool { return !r.AxesAllow(block) })
	if len(r.Verified) == 0 {
		read.Keep(v.Errorf("this lists no block that the rule allows"))
		return
	}
	rank := r.Rank
	for _, block := range r.Verified {
		rank = max(rank, block.Rank())
	}
	for axis := range rank {
		var values []int64
		for _, block := range r.Verified {
			values = append(values, block[axis])
		}
		slices.Sort(values)
		r.Axes[axis] = slices.Compact(values)
	}
}

// AxesAllow reports whether a block has one of the values of Axes on each axis that the rule limits.
func (r *Rule) AxesAllow(block occupancy.Dim3) bool {
	for axis, values := range r.Axes {
		if values != nil && !slices.Contains(values, block[axis]) {
			return false
		}
	}
	return true
}

// WithoutVerified returns the rule as it would be without its list of verified blocks.
func (r *Rule) WithoutVerified() *Rule {
	open := *r
	open.Verified = nil
	open.Axes = r.statedAxes
	return &open
}
