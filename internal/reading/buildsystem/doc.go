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
//
// # What a build file is taken to mean
//
//   - =, :=, += and ?= are read as make reads them, with nothing set on the command line or in the environment.
//   - ifeq, CMake's if(), a shell's if and Bazel's build:NAME may take any of their branches.
//   - A function, an include, a target's own variable and recursive make are unknown.
//   - After CMake's setting, so are unset(), a list() that removes items, and the include() of a file before the first
//     target.
//   - Flags, or a project's own variable, that no command is seen to use are unknown, unless they are all that
//     --built-for is given.
//   - A target's own CUDA_ARCHITECTURES with no CMAKE_CUDA_ARCHITECTURES is unknown, unless every target that may have
//     CUDA sources has one.
//   - Flags in CMake's flags.make or build.ninja were built. echo, message() and option() say nothing.
//
// nvcc also takes flags from --options-file, NVCC_PREPEND_FLAGS and NVCC_APPEND_FLAGS. They can only add to a -gencode,
// but the last -arch wins. Where a text has an options file, or gives one of these variables something that may be an
// architecture, only the code that is built in any case counts. CMake's files of include folders and libraries are
// known to hold no architecture.
//
// # The toolkit of a text
//
// It is the first of these:
//
//  1. --toolkit, with a warning if the text names another.
//  2. The path of the command's own nvcc, such as /usr/local/cuda-12.6/bin/nvcc.
//  3. The output of nvcc --version, or CMake's "CUDA compiler identification".
//  4. Another path of nvcc, or the version that FindCUDA, FindCUDAToolkit or OpenCV reports.
//  5. A toolkit's folder in -I, CUDA_HOME or the like, or a Dockerfile's FROM nvidia/cuda:12.6.0-devel.
//  6. 12.0 for cuda-12/bin/nvcc, if the assumption below has another major version.
//  7. As an assumption, the driver's version if all devices have the same, or else CUDA 12.9.
//
// PTX is never taken to be older than the newest architecture of its list allows, except that a setting is taken to be
// trimmed for a Jetson whose releases have ended. A program's message is judged without 2 to 6, since the nvcc beside
// it rarely built the program.
package buildsystem
