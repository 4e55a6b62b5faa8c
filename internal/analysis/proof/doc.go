// Package proof proves from a kernel's PTX that its results do not depend on its block. It never guesses:
// whatever it does not understand is an obstacle, and the kernel stays unproven. docs/resizing.md says
// what a proof promises, and what it assumes.
//
// Package trace reduces the kernel to its events (stores, atomics, loads, barriers), each with a condition
// and operands as terms. The proof then takes four steps.
//
//  1. Change variables (view.go). threadIdx becomes G - blockIdx*blockDim, for the global index G, and
//     gridDim*blockDim becomes the total T. In a kernel that may be resized, blockIdx and blockDim then
//     cancel out of every event. That proves equal results for equal T: a block that divides the problem.
//
//  2. Free the total (guard.go, growth.go, stride.go, loops.go). An event behind a bounds check on G does not
//     happen in the extra threads of a grid that is rounded up. An event in a grid-stride loop happens once
//     for each element whatever T is. The loop is recognised by one more substitution, G = I - k*T for the
//     element I of iteration k, after which T and k must have cancelled too. Where the compiler has unrolled
//     it, the copies must be equal (body.go) and miss no element (remainder.go).
//
//  3. Look at the block on its own (events.go). What is stored in shared memory must be the same in every
//     block. There threadIdx takes the place of G and blockDim that of T, and step 2 must succeed in full.
//     A kernel with a block for each row is seen that way throughout. sums.go adds per-block histograms.
//
//  4. Order the memory (barriers.go, fills.go). Barriers must separate the writes of shared memory from its
//     reads, be reached by all threads, and order nothing in global memory.
//
// proof.go takes these steps for launches with one, two and three axes, with the layouts that kernel.go finds
// likely. A step that cannot go on panics with a *trace.Obstacle, since that can happen at any depth, and proof.go
// recovers it as the reason. Package resize then compares the proofs with the launches that a rule allows.
package proof
