package preload

import (
	"crypto/sha256"
	"debug/elf"
	"embed"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"strings"

	"github.com/launchfit/launchfit/internal/basics/scratch"
)

//go:embed c
var source embed.FS

const libraryName = "liblaunchfit-record.so"

// compileArgs do not take the user's CFLAGS, since dlsym needs its tail call.
var compileArgs = []string{
	"-std=gnu11", "-O2", "-shared", "-fPIC", "-fvisibility=hidden", "-Wfatal-errors", "-o", libraryName,
	"c/channel.c", "c/intercept.c", "c/launch.c", "-ldl", "-lpthread",
}

// machines holds the processors that the library is written for, by GOARCH.
var machines = map[string]elf.Machine{"amd64": elf.EM_X86_64, "arm64": elf.EM_AARCH64}

var errUnsupported = errors.New("a program can be recorded only on Linux, for x86-64 or arm64")

// Build returns the path of the library, which it compiles unless the user's cache has it. Where there is no cache,
// the library is temporary, and cleanup deletes it.
func Build() (path string, cleanup func(), err error) {
	if runtime.GOOS != "linux" || machines[runtime.GOARCH] == elf.EM_NONE {
		return "", nil, errUnsupported
	}
	if dir, ok := cacheDir(); ok {
		scratch.SweepIn(dir)
		path = filepath.Join(dir, libraryName)
		if info, err := os.Stat(path); err == nil && info.Size() > 0 {
			return path, func() {}, nil
		}
		if compile(dir) == nil {
			return path, func() {}, nil
		}
		// If the fault is not the cache's own, such as a full disk, the second try reports it.
	}
	dir, cleanup, err := scratch.Dir()
	if err != nil {
		return "", nil, fmt.Errorf("there is no place for the recorder's library; set XDG_CACHE_HOME: %w", err)
	}
	err = compile(dir)
	if err == nil && !fitsPreloadList(dir) {
		err = fmt.Errorf("LD_PRELOAD cannot name a library in %q; set XDG_CACHE_HOME to a plainer path", dir)
	}
	if err != nil {
		cleanup()
		return "", nil, err
	}
	return filepath.Join(dir, libraryName), cleanup, nil
}

// fitsPreloadList reports whether LD_PRELOAD, which has no quoting, can hold a path.
func fitsPreloadList(path string) bool {
	return filepath.IsAbs(path) && !strings.ContainsAny(path, " :$")
}

// cacheDir returns the folder for this source and this system. Machines and containers may share a home.
func cacheDir() (dir string, ok bool) {
	cache, err := os.UserCacheDir()
	if err != nil {
		return "", false
	}
	hash := sha256.New()
	system, _ := os.ReadFile("/etc/os-release") // It stands for the version of the C library.
	fmt.Fprintln(hash, runtime.GOARCH, compileArgs, string(system))
	names, _ := fs.Glob(source, "c/*") // Embedded files can always be listed and read.
	for _, name := range names {
		text, _ := source.ReadFile(name)
		hash.Write(text)
	}
	dir = filepath.Join(cache, "launchfit", fmt.Sprintf("record-%x", hash.Sum(nil)[:8]))
	return dir, fitsPreloadList(dir) && os.MkdirAll(dir, 0o700) == nil
}

// compile puts the library into dir, where it appears whole or not at all.
func compile(dir string) error {
	compiler, err := findCompiler()
	if err != nil {
		return err
	}
	work, remove, err := scratch.DirIn(dir)
	if err != nil {
		return err
	}
	defer remove()
	if err := compileWith(compiler, work); err != nil {
		return err
	}
	library := filepath.Join(work, libraryName)
	if !isForThisMachine(library) {
		return fmt.Errorf("%s does not compile for this machine's processor; set CC to a C compiler that does",
			compiler[0])
	}
	return os.Rename(library, filepath.Join(dir, libraryName))
}

// isForThisMachine keeps the output of a cross compiler, which CC often names, out of the cache.
func isForThisMachine(library string) bool {
	file, err := elf.Open(library)
	if err != nil {
		return false
	}
	defer func() { _ = file.Close() }()
	return file.Machine == machines[runtime.GOARCH]
}

// compileWith builds the library in an empty folder. compiler is a program, and any first arguments.
func compileWith(compiler []string, dir string) error {
	if err := os.CopyFS(dir, source); err != nil {
		return err
	}
	cmd := exec.Command(compiler[0], slices.Concat(compiler[1:], compileArgs)...)
	cmd.Dir = dir
	if output, err := cmd.CombinedOutput(); err != nil {
		return fmt.Errorf("%s cannot compile the recorder's library (%w); set CC to a C compiler for this machine, "+
			"with the C library's headers, as from apt install libc6-dev\n%s", compiler[0], err, output)
	}
	return nil
}

// findCompiler returns the words of $CC, or else a usual compiler.
func findCompiler() ([]string, error) {
	const need = "recording needs a C compiler, once, to build the library that it preloads"
	if chosen := strings.Fields(os.Getenv("CC")); len(chosen) > 0 {
		path, err := exec.LookPath(chosen[0])
		if err != nil {
			return nil, fmt.Errorf("%s, and CC names %s, which is not there; correct CC or unset it", need, chosen[0])
		}
		chosen[0], err = filepath.Abs(path)
		return chosen, err
	}
	for _, name := range []string{"cc", "gcc", "clang"} {
		if path, err := exec.LookPath(name); err == nil {
			return []string{path}, nil
		}
	}
	return nil, errors.New(need + "; install one, as with apt install gcc, or name it in CC")
}
