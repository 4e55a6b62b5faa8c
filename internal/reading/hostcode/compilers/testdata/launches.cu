// Host code that launches kernels in many ways. Each case has a kernel of its own, whose namespace says what must
// be found of it. For every kernel, what is found must cover each launch and claim none that cannot happen.
//
//   exact     Every number of every launch, and no item with a run-time value.
//   block     The block of every launch.
//   rows      The block's y and z.
//   partly    Both an item with a known block and one without.
//   loose     Nothing more: the numbers may be unknown.
//   unnamed   Not even which kernel it is.
//
// The cases share one translation unit, because reading the toolkit's headers takes most of a build's time.
#include "opaque.h"

#define KERNEL(space, name) namespace space { __global__ void name(int) {} }
// A case is a function of its own at every optimisation level.
#define CASE __attribute__((noinline)) static void

#include "constants.cuh"
#include "choices.cuh"
#include "api.cuh"
#include "unknowns.cuh"
#include "streams.cuh"
