package compiler

import (
	"crypto/sha256"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/launchfit/launchfit/internal/compiler/nvccflags"
	"github.com/launchfit/launchfit/internal/compiler/store"
)

// A trace is what a compiler says that it used. Its paths are absolute, or relative to the unit's folder.
type trace struct {
	// files are the source and its headers, and folders those in which headers were looked for.
	files, folders []string
	programs       []string
	// isPartial is true if other files may have been read too.
	isPartial bool
}

// inputs are the state of all that an output depends on, beyond its job. The variants of a source mostly share them.
type inputs struct {
	Files    []fileState
	Programs []programState
	// Absent and Present are the other paths at which an #include or a __has_include may have looked. A new file at
	// one of them could take a header's place.
	Absent, Present []string
	// Dir is the unit's folder if the output depends on it, or else "".
	Dir string
}

type fileState struct {
	Path string
	Hash [sha256.Size]byte
}

type programState struct{ Path, Stamp string }

// readInputs returns the state of what a run used, or nil if some of it is gone or has changed since the run's start.
func readInputs(dir string, t *trace, start time.Time) *inputs {
	in := &inputs{}
	includes := map[string][]include{}
	for _, file := range slices.Compact(slices.Sorted(slices.Values(t.files))) {
		path := nvccflags.Resolve(dir, file)
		content, err := os.ReadFile(path)
		if err != nil || changedSince(path, start) {
			return nil
		}
		in.Files = append(in.Files, fileState{Path: file, Hash: sha256.Sum256(content)})
		includes[file] = includesOf(content)
	}
	for _, path := range soughtPaths(includes, t.folders) {
		switch resolved := nvccflags.Resolve(dir, path); {
		case !isFile(resolved):
			in.Absent = append(in.Absent, path)
		case changedSince(resolved, start):
			return nil
		default:
			in.Present = append(in.Present, path)
		}
	}
	for _, program := range t.programs {
		in.Programs = append(in.Programs, programState{Path: program, Stamp: stamp(nvccflags.Resolve(dir, program))})
	}
	return in
}

// hold reports whether the inputs are as they were, for a unit in dir.
func (in *inputs) hold(dir string) bool {
	if in.Dir != "" && in.Dir != dir {
		return false
	}
	for _, file := range in.Files {
		content, err := os.ReadFile(nvccflags.Resolve(dir, file.Path))
		if err != nil || sha256.Sum256(content) != file.Hash {
			return false
		}
	}
	for _, program := range in.Programs {
		if stamp(nvccflags.Resolve(dir, program.Path)) != program.Stamp {
			return false
		}
	}
	exists := func(path string) bool { return isFile(nvccflags.Resolve(dir, path)) }
	isGone := func(path string) bool { return !exists(path) }
	return !slices.ContainsFunc(in.Absent, exists) && !slices.ContainsFunc(in.Present, isGone)
}

// key does not come from the stored form, in which gob numbers the types as each process happens to meet them.
func (in *inputs) key() store.Key { return store.KeyOf(cacheFormat, fmt.Sprintf("%q", *in)) }

func (in *inputs) files() (paths []string) {
	for _, file := range in.Files {
		paths = append(paths, file.Path)
	}
	return paths
}

// absolutePaths returns the paths of files, sorted and each once.
func absolutePaths(dir string, files []string) (paths []string) {
	for _, file := range files {
		path := nvccflags.Resolve(dir, file)
		if strings.Contains(path, "..") {
			if resolved, err := filepath.EvalSymlinks(path); err == nil {
				path = resolved
			}
		}
		paths = append(paths, filepath.Clean(path))
	}
	slices.Sort(paths)
	return slices.Compact(paths)
}

// folderOf is filepath.Dir, but leaves each .. in place. It is "" for a bare name.
func folderOf(file string) string {
	folder, _ := filepath.Split(file)
	return strings.TrimRight(folder, `/\`)
}

func isFile(path string) bool {
	info, err := os.Stat(path)
	return err == nil && !info.IsDir()
}

// changedSince reports whether a file was written after a moment. A time in the future comes from another clock.
func changedSince(path string, moment time.Time) bool {
	info, err := os.Stat(path)
	if err != nil {
		return true
	}
	return info.ModTime().After(moment) && info.ModTime().Before(time.Now())
}
