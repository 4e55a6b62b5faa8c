// Package starter writes a first launchfit.toml from a program's kernels and the launches that are known of them.
//
// It states nothing that the input does not show. A kernel's launch sites are gathered into usages (usage.go). Each
// usage gets a rule: a free one where a proof covers it (free.go), and otherwise one with the code's own block, or
// with a gap for the user (fixed.go). The rules of a template's instances are then merged and named (family.go).
// A recording's launches are sites too (recording.go), and bench may verify other blocks for them (replayed.go).
//
// # The rule of a launch
//
//   - A kernel without a proof keeps the code's block. A comment says what stood in the way, and where the launch
//     fails.
//   - A proven kernel gets a free block of the launch's rank, with the tile and the conditions that the proof needs.
//   - One that is if-divisible gets the same if the grid is constant. Otherwise it gets only blocks that divide the
//     code's own, so that the grid can keep its threads.
//   - A block that is known in part or not at all is free if the proof holds whatever the code launches. Otherwise the
//     table is commented out, with block = [].
//   - A constant grid gives the problem: the grid times the block, or times the tile. The grids of --launches are not
//     used.
//   - Dynamic shared memory gives dynamic_smem, and smem_opt_in if the launch needs it and the program may opt in. A
//     kernel that uses that memory keeps its block even with a proof, since the size may depend on the block. A size
//     that is known only at run time is commented out, and tune warns until it is filled in.
//   - A cooperative launch gives grid = "cooperative".
//   - A launch with clusters from a launch attribute keeps its block. A rule cannot state such clusters, so only check
//     judges them.
//
// A template's instances, and overloads, share their rules if they all need the same. Otherwise each has its own, such
// as fold_float_3. Kernels with the same symbol always share theirs. A device whose code lacks a kernel is in that
// rule's not_on. No number in a rule is an example.
package starter
