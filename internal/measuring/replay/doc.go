// Package replay tunes the kernels of a recording, with no rule and no arguments from the user.
//
// For each kernel with a snapshot, a worker replays the recorded launch and checks that it repeats itself. Other blocks
// are then tried in one or two approaches, each of which is a rule that derives the grid and the shared memory from the
// block (approach.go). A screen stops trying the blocks that are plainly wrong (screen.go), and those that left the
// recorded launch's memory race the program's own (task.go). What was run is thus exactly what tune will emit for that
// rule, and the measurement is stored under it.
//
// # Which blocks are tried
//
//   - The axes are those where the program's block is above 1, and others where a proof or the user's rule allows.
//   - The grid is that of the proof. Without one it is scaled, and kept if no other block is right so. The order is the
//     reverse where the PTX never multiplies blockIdx by blockDim.
//   - Dynamic shared memory is never less than recorded, and in proportion more for a larger block if the kernel may
//     use it.
//   - Near and smaller blocks come first. A kind of change that was never right, such as a longer x, is given up after
//     one fault or three wrong outputs. With --exhaustive only faults count.
//   - A launch gets 200 times the program's time, at least 2 s and for a fast kernel at most 10 s, unless --timeout is
//     given.
//   - Only the program's block is tried for a kernel that was compiled for one, as Triton's are, and for a launch with
//     clusters from a launch attribute.
//
// Memory is restored before each timed launch if a second launch would leave other memory, or is much faster.
//
// A rule with verified blocks also stands for launches that differ from the snapshot's only in their grid, so a block
// that divides the replayed grid's threads must divide theirs too. Other launches get the rules of init. So do kernels
// with the same symbol, which are timed one by one but share their rules. If they were compiled for different blocks,
// those are commented out.
package replay
