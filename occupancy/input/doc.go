// Package input reads kernels and launches from files, and says what a device makes of them.
//
// [Read] takes any mix of inputs and tells their kinds by content. [Program.On] applies the
// driver's choice of code for one device, and [Loaded.Check] judges a launch against that code.
//
// # Which PTX describes a kernel
//
// A cubin or a log gets its analysis from the first of these that has the kernel:
//
//  1. PTX for the architecture that it was compiled from, in its own module.
//  2. Such PTX in an input of its device link, or in a PTX file or a fat binary beside it.
//  3. PTX for another architecture: its own module's, or else one of those. The nearest older one wins, or else the
//     oldest.
//
// A log does not show the virtual architecture, so its sm_86 is taken to come from compute_86. Static kernels of two
// files can have one symbol. They keep a proof only if there is PTX for each of them, and all of it gives the same
// proof.
//
// Beside a cubin, or in one folder or wheel with a binary, a PTX file or a fat binary may be code that the program
// loads itself. It counts as such if it has a finished cubin, or if it has kernels and none of them is in the other
// inputs. A linked cubin may have lost all kernels of a file, so beside cubins it is enough that one of the files has a
// kernel of theirs.
//
// # Limits
//
// An input beyond one of these is refused:
//
//   - 512 MiB for one cubin or PTX, decompressed.
//   - 1,048,576 functions and parameters in one PTX, with 16 MiB for one function's header.
//   - 500,000 images in one file, in 100,000 fat binaries, and 1,024 in one fat binary.
//   - 1,048,576 kernels in all inputs, counted for each file and architecture, with 256 MiB of symbols.
//   - 200,000 different kernels in all inputs, with 64 MiB of symbols.
//   - Archives within archives, 4 deep.
//   - 8 GiB for a wheel's member or standard input, and above 64 MiB also 100 times its packed size.
//   - 32 MiB for a wheel's list of members, and 32 GiB for all members of a wheel, or all images of a file, unpacked.
//   - 16 MiB for a line of text, and 100,000 jobs in a log, by MSBuild's or docker's prefix.
//   - 250,000 launches in a list, with 32,768 cells in a row, and kernels' names of 1 MiB each and 128 MiB in all.
//   - 480 MiB of verdicts on a list: the longest list on 8 devices, unless its failures mostly differ.
//
// PTX beside a cubin in a fat binary costs only a warning, also if it is damaged. A PTX file whose functions cannot be
// told apart is refused. A kernel has no proof if it reaches a damaged function, one of over about 300,000
// instructions, or a module's device functions beyond about 600,000 together.
package input
