// Package autotune is bench for the rules that have a source or max_registers: it finds their fastest correct variant.
//
//	rules.go      finds the rules, and for each the recorded kernel if there is a recording
//	task.go       takes one rule through the steps below
//	reference.go  finds the variant that the others must agree with, and arguments.go gives it its arguments
//	space.go      lists the points, each of which is values for the parameters and a block
//	search.go     chooses points and has candidate.go compile them, ahead of the GPU
//	evaluate.go   verifies one candidate and times it briefly
//	final.go      races the best few, and then the caps on registers that caps.go finds for them
//	results.go    keeps the timings and saves them, and resume.go takes over those of an earlier run
//
// # The search
//
// A space of over 200,000 points is replaced by a random sample of that size, which takes at most 60 MB with 32
// parameters.
//
//  1. The author's variant gives the reference output. If it does not compile or launch on this GPU, the nearest one
//     that does stands in, with a warning. If there is none, that is the error.
//  2. Variants compile on all cores, ahead of the GPU. Under --evaluations a search starts with up to 4 at a time and
//     adds one for every 8 results, because it chooses each without knowing the others' times.
//  3. Each runs once, and is compared with the reference. A clear loser gets at most one sample, and a close one five.
//  4. The 8 fastest and the author's race. The author's stays unless another wins beyond the noise.
//  5. With a list or "search" in max_registers, the winner and the 3 fastest are timed with caps. "search" tries the
//     most registers for each higher occupancy, and the most with which the block launches. Caps that give the same
//     code are timed once. A cap is kept only if it passes the race's test and saves 2%. Caps are not counted as
//     evaluations. If the input is built with one of the rule's caps already, the winner keeps that one unless another
//     beats it so.
package autotune
