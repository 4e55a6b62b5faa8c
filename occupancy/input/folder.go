package input

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"strings"

	"github.com/launchfit/launchfit/internal/basics/parallel"
	"github.com/launchfit/launchfit/internal/basics/textfile"
)

// cmakeProbes matches where CMake keeps the programs with which it tested the compiler.
var cmakeProbes = regexp.MustCompile(`(^|/)CMakeFiles/(\d+\.\d+[^/]*|CMakeScratch|CMakeTmp)$`)

// readFolder reads every file below a folder that holds device code or resource usage.
func readFolder(root string, opts Options, total *census) (*Program, error) {
	paths, err := listFiles(root)
	if err != nil {
		return nil, err
	}
	// Makefiles and scripts mention architectures that may never have been built.
	opts.AllowLists = false
	parts := make([]*Program, len(paths))
	err = parallel.For(len(paths), func(i int) error {
		release := admit(paths[i])
		defer release()
		part, err := readPath(paths[i], opts, total)
		if err == nil {
			parts[i] = part
		} else if hostOnly, ok := errors.AsType[errHostOnly](err); ok {
			parts[i] = &Program{hostFiles: hostOnly.hostFiles}
			if errors.Is(err, errLinkTimeIR) {
				parts[i].warnings = []string{err.Error()}
			}
		}
		hasNoDeviceCode := errors.As(err, new(errNothing)) || errors.As(err, new(errHostOnly))
		if hasNoDeviceCode || errors.Is(err, textfile.ErrLongLine) {
			return nil
		}
		return err
	})
	if err != nil {
		return nil, err
	}
	p := &Program{}
	for _, part := range parts {
		if part != nil {
			p.add(part)
		}
	}
	if len(p.modules) == 0 {
		return nil, fmt.Errorf("%s: no file in the folder has CUDA device code or resource usage", root)
	}
	return p, nil
}

// listFiles returns the plain files below root, each once however many links lead to it.
func listFiles(root string) ([]string, error) {
	var paths []string
	seen := map[string]bool{}
	// The separator makes the walk enter a root that is a link.
	start := root + string(filepath.Separator)
	err := filepath.WalkDir(start, func(path string, entry fs.DirEntry, err error) error {
		switch {
		case err != nil:
			return textfile.FileError(path, err)
		case entry.IsDir() && path != start && skipsFolder(path):
			return filepath.SkipDir
		}
		if target, ok := plainFile(path); ok && !seen[target] {
			seen[target] = true
			paths = append(paths, path)
		}
		return nil
	})
	return paths, err
}

// skipsFolder reports whether a folder is hidden or holds CMake's probes. libtool keeps real libraries in .libs.
func skipsFolder(path string) bool {
	name := filepath.Base(path)
	hidden := strings.HasPrefix(name, ".") && name != ".libs"
	return hidden || cmakeProbes.MatchString(filepath.ToSlash(path))
}

// plainFile follows links, and reports false for a dangling one, a folder or a special file.
func plainFile(path string) (target string, ok bool) {
	target, err := filepath.EvalSymlinks(path)
	if err != nil {
		return "", false
	}
	info, err := os.Stat(target)
	return target, err == nil && info.Mode().IsRegular()
}
