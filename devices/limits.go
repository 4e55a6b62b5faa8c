package devices

import "fmt"

// A limit is a field of an Arch that a device file may change, with the range that it may have there.
type limit struct {
	key         string
	field       *int
	least, most int64
}

func (a *Arch) limits() []limit {
	const mebi = 1 << 20
	return []limit{
		{key: "max_threads_per_sm", field: &a.MaxThreadsPerSM, least: MaxThreadsPerBlock, most: 1 << 14},
		{key: "max_blocks_per_sm", field: &a.MaxBlocksPerSM, least: 1, most: 256},
		{key: "regs_per_sm", field: &a.RegsPerSM, least: 1 << 15, most: mebi},
		{key: "regs_per_block", field: &a.RegsPerBlock, least: 1 << 15, most: mebi},
		{key: "max_regs_per_thread", field: &a.MaxRegsPerThread, least: 16, most: 255},
		{key: "smem_per_sm", field: &a.SmemPerSM, least: 1024, most: 16 * mebi},
		{key: "smem_per_block", field: &a.SmemPerBlock, least: 1024, most: 16 * mebi},
		{key: "smem_per_block_opt_in", field: &a.SmemPerBlockOptIn, least: 1024, most: 16 * mebi},
		{key: "reserved_smem", field: &a.ReservedSmem, least: 0, most: mebi},
		{key: "barriers_per_sm", field: &a.BarriersPerSM, least: 0, most: 4096},
		{key: "max_cluster", field: &a.MaxCluster, least: 0, most: 64},
		{key: "max_cluster_opt_in", field: &a.MaxClusterOptIn, least: 0, most: 64},
	}
}

// Limits returns the architecture's limits under the keys of a device file.
func (a *Arch) Limits() map[string]int {
	values := map[string]int{}
	for _, l := range a.limits() {
		values[l.key] = *l.field
	}
	return values
}

// reconcile checks changed limits against each other, and fits the derived ones to them.
func (a *Arch) reconcile() error {
	if a.RegsPerBlock > a.RegsPerSM {
		return fmt.Errorf("regs_per_block (%d) is more than regs_per_sm (%d)", a.RegsPerBlock, a.RegsPerSM)
	}
	usable := a.SmemPerSM - a.ReservedSmem
	if a.SmemPerBlock > usable {
		return fmt.Errorf("smem_per_block (%d) is more than smem_per_sm leaves beside reserved_smem (%d)",
			a.SmemPerBlock, usable)
	}
	a.SmemPerBlockOptIn = min(max(a.SmemPerBlockOptIn, a.SmemPerBlock), usable)
	return nil
}
