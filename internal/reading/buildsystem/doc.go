// Package buildsystem reads and writes architecture lists: the targets that a build asks the compiler for.
//
// A [Reader] takes the lines of a command, a build file, a log or a program's message, and looks for these:
//
//   - Flags of a compiler, such as -gencode. There is one file for each compiler: nvcc.go, clang.go and nvhpc.go.
//     flags.go tells a command from flags that merely stand in the text, and makefile.go follows flags from a
//     Makefile's variables into its recipes. unseen.go allows for the flags that a command does not show.
//   - Settings of a build system, such as CMAKE_CUDA_ARCHITECTURES. The table of them is in settings.go,
//     cmakefile.go has the syntax of CMake's files, and cmaketargets.go finds the targets that have no list.
//   - Messages in which a program says what it was built for, such as PyTorch's warning (messages.go).
//   - Signs of the toolkit that built (toolkit.go).
//
// A setting's value is a list in some dialect. "86" is a cubin to PyTorch, but a cubin and PTX to CMake.
// dialect.go has these differences, and keywords.go has the words, such as "all", that depend on the toolkit.
// At the end of the text, [Reader.Builds] decides which of the lists that it found count.
//
// No condition is evaluated and no function is run. Where a text can come to several lists, its [Build] has the
// targets that all of them share, and a [Gap] says that there may be more.
//
// [Spell] goes the other way, from targets to the words of a command line.
//
// To read another compiler's flags, add a file like clang.go and call it from addFlags. To read another setting,
// add it to settings and to the pattern settingName, with a new dialect if it needs one. In both cases
// lineHints, and the hints of its pattern, must let its lines through.
//
// Package devices offers all this to users, so this package cannot import it. The caller passes in what is
// needed of the hardware as a [Catalogue].
package buildsystem
