// Package scratch makes temporary files and folders that even a killed run does not leave behind for good.
//
// The copy of a stream has no name, so nothing is left of it. The next run removes a folder that a killed one left for
// a compiler. On Windows both stay.
package scratch

import (
	"os"
	"path/filepath"
	"strings"

	"github.com/gofrs/flock"
)

const prefix = "launchfit-scratch-"

// File returns a temporary file, and the function that disposes of it. The file has no name, so the system frees it
// however the process ends. Only on Windows, which cannot remove an open file, does it keep its name until then.
func File() (f *os.File, dispose func(), err error) {
	f, err = os.CreateTemp("", prefix)
	if err != nil {
		return nil, nil, err
	}
	hasName := os.Remove(f.Name()) != nil
	return f, func() {
		// Nothing reads the file again, so an error here changes no result.
		_ = f.Close()
		if hasName {
			_ = os.Remove(f.Name())
		}
	}, nil
}

// Dir returns a temporary folder, for a program that needs named files, and the function that removes it.
// The folder is locked until then, or until the process ends. That tells Sweep whether it is in use.
func Dir() (path string, remove func(), err error) { return DirIn(os.TempDir()) }

// DirIn is Dir in another place than the system's, for which there is SweepIn.
func DirIn(parent string) (path string, remove func(), err error) {
	for {
		dir, err := os.MkdirTemp(parent, prefix)
		if err != nil {
			return "", nil, err
		}
		lock := lockOf(dir)
		_ = lock.Lock() // Where this cannot lock the folder, Sweep cannot either, and leaves it.
		remove := func() {
			_ = os.RemoveAll(dir) // What stays is for Sweep.
			_ = lock.Close()
		}
		// Another run may have swept the folder before it was locked.
		if _, err := os.Stat(dir); err == nil {
			return dir, remove, nil
		}
		remove()
	}
}

// Sweep removes the folders of runs that were killed. What it cannot remove, it leaves.
func Sweep() { SweepIn(os.TempDir()) }

// SweepIn is Sweep for the folders of DirIn.
func SweepIn(parent string) {
	entries, _ := os.ReadDir(parent)
	for _, entry := range entries {
		if !entry.IsDir() || !strings.HasPrefix(entry.Name(), prefix) {
			continue
		}
		dir := filepath.Join(parent, entry.Name())
		lock := lockOf(dir)
		if abandoned, _ := lock.TryLock(); abandoned {
			_ = os.RemoveAll(dir)
		}
		_ = lock.Close()
	}
}

func lockOf(dir string) *flock.Flock { return flock.New(dir, flock.SetFlag(os.O_RDONLY)) }
