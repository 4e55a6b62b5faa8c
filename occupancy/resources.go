package occupancy

import (
	"math"

	"github.com/launchfit/launchfit/devices"
)

// warpGroup is the multiple to which a block's warps are rounded up when its registers are checked.
// It holds on 6.0 too, whose two sub-partitions only change how many blocks share an SM.
const warpGroup = 4

// usage is a resource usage that a kernel may have: one value from each of its ranges.
type usage struct{ registers, staticSmem, barriers int }

func leastUsage(k *Kernel) usage {
	return usage{registers: k.Registers.Min, staticSmem: k.StaticSmem.Min, barriers: k.Barriers.Min}
}

func mostUsage(a *devices.Arch, k *Kernel) usage {
	registers := k.Registers.Max
	if !k.Registers.Exact() {
		registers = min(registers, a.MaxRegsPerThread)
		// The compiler keeps to the registers that let a promised block launch.
		if promised := promisedThreads(k); promised > 0 && promised <= devices.MaxThreadsPerBlock {
			registers = min(registers, MaxRegisters(a, promised))
		}
		registers = max(registers, k.Registers.Min)
	}
	return usage{registers: registers, staticSmem: k.StaticSmem.Max, barriers: k.Barriers.Max}
}

// promisedThreads returns the most threads that the kernel's attributes allow, or 0 without any.
func promisedThreads(k *Kernel) int {
	if !k.RequiredBlock.IsZero() {
		return int(min(k.RequiredBlock.Size(), math.MaxInt32))
	}
	return max(k.LaunchBounds, 0)
}

// roundUp rounds n up to a multiple of unit, a power of two.
func roundUp(n, unit int) int { return (n + unit - 1) &^ (unit - 1) }

// divide is n/d for small non-negative values. 32-bit division is much the faster on most processors.
func divide(n, d int) int { return int(uint32(n) / uint32(d)) }

func warpsIn(threads int) int { return divide(threads+devices.WarpSize-1, devices.WarpSize) }

func registersPerWarp(a *devices.Arch, registers int) int {
	return roundUp(registers*devices.WarpSize, a.RegAllocUnit)
}

// registersPerBlock returns what a block is charged against the per-block limit.
func registersPerBlock(a *devices.Arch, registers, threads int) int {
	return registersPerWarp(a, registers) * roundUp(warpsIn(threads), warpGroup)
}

// MaxRegisters returns the most registers per thread with which a block of threads launches.
func MaxRegisters(a *devices.Arch, threads int) int {
	perWarp := a.RegsPerBlock / roundUp(warpsIn(max(threads, 1)), warpGroup)
	return min(perWarp/a.RegAllocUnit*a.RegAllocUnit/devices.WarpSize, a.MaxRegsPerThread)
}

// MaxThreads bounds the largest block that the kernel's registers and launch bounds allow.
// Its Min is safe for every register count that the kernel may have.
func MaxThreads(a *devices.Arch, k *Kernel) Range {
	limit := devices.MaxThreadsPerBlock
	if promised := promisedThreads(k); promised > 0 {
		limit = min(limit, promised)
	}
	return Range{
		Min: min(limit, threadsAt(a, mostUsage(a, k).registers)),
		Max: min(limit, threadsAt(a, k.Registers.Min)),
	}
}

func threadsAt(a *devices.Arch, registers int) int {
	switch {
	case registers > a.MaxRegsPerThread:
		return 0
	case registers <= 0:
		return devices.MaxThreadsPerBlock
	}
	warps := a.RegsPerBlock / registersPerWarp(a, registers) / warpGroup * warpGroup
	return min(warps*devices.WarpSize, devices.MaxThreadsPerBlock)
}

// smemLimit returns the most static plus dynamic shared memory that a block of the launch may have.
func smemLimit(a *devices.Arch, l *Launch) int {
	if l.SmemOptIn {
		return a.SmemPerBlockOptIn
	}
	return a.SmemPerBlock
}

func smemFits(a *devices.Arch, u usage, l *Launch) bool {
	return l.DynamicSmem >= 0 && l.DynamicSmem <= int64(smemLimit(a, l)-u.staticSmem)
}

func registersFit(a *devices.Arch, u usage, threads int) bool {
	return u.registers <= a.MaxRegsPerThread && registersPerBlock(a, u.registers, threads) <= a.RegsPerBlock
}

// residency returns how many blocks of 1 to 1024 threads an SM holds, and what limits them.
func residency(a *devices.Arch, u usage, l *Launch, threads int) (int, Resource) {
	if !smemFits(a, u, l) {
		return 0, SharedMemory
	}
	if !registersFit(a, u, threads) {
		return 0, Registers
	}
	warps := warpsIn(threads)
	blocks, limiter := divide(divide(a.MaxThreadsPerSM, devices.WarpSize), warps), Warps
	if a.MaxBlocksPerSM < blocks {
		blocks, limiter = a.MaxBlocksPerSM, BlockSlots
	}
	if u.registers > 0 {
		warpsPerPartition := divide(a.RegsPerSM, a.SubPartitions*registersPerWarp(a, u.registers))
		if held := warpsPerPartition * a.SubPartitions; held < blocks*warps {
			blocks, limiter = divide(held, warps), Registers
		}
	}
	perBlock := roundUp(u.staticSmem+int(l.DynamicSmem)+a.ReservedSmem, a.SmemAllocUnit)
	if pool := smemPool(a, l.Carveout, perBlock); int64(pool) < int64(blocks)*int64(perBlock) {
		blocks, limiter = divide(pool, perBlock), SharedMemory
	}
	if a.BarriersPerSM > 0 && a.BarriersPerSM < blocks*u.barriers {
		blocks, limiter = divide(a.BarriersPerSM, u.barriers), Barriers
	}
	return blocks, limiter
}

// smemPool returns the SM's shared memory under a carve-out, which yields to let one block fit.
func smemPool(a *devices.Arch, c Carveout, perBlock int) int {
	if c.set {
		wanted := max(a.SmemPerSM*c.percent/100, perBlock)
		for _, kib := range a.CarveoutsKiB {
			if kib*1024 >= wanted {
				return min(kib*1024, a.SmemPerSM)
			}
		}
	}
	return a.SmemPerSM
}
