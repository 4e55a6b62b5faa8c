// Package atomicfile replaces files so that a failure, an interrupt or a second writer leaves the
// earlier ones whole.
//
// No file is replaced until all of a run's files are on the disk. Two runs that write to one folder take turns, by a
// lock on the folder. Windows and some network mounts have no such lock, but each file is still replaced whole. The
// next run that writes to a folder removes the half-written files of a killed one, except on Windows.
package atomicfile

import (
	"bytes"
	"crypto/rand"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"os/signal"
	"path/filepath"
	"slices"
	"syscall"

	"github.com/launchfit/launchfit/internal/basics/textfile"
	"github.com/launchfit/launchfit/internal/basics/words"
)

// ErrInterrupted says that a signal came before any file was replaced.
var ErrInterrupted = errors.New("interrupted")

// Stale returns the names, sorted, of the files that dir lacks or holds with other content.
// Line ends do not count, since a checkout may convert them.
func Stale(dir string, files map[string][]byte) []string {
	return slices.DeleteFunc(slices.Sorted(maps.Keys(files)), func(name string) bool {
		old, err := os.ReadFile(filepath.Join(dir, name))
		return err == nil && bytes.Equal(bytes.ReplaceAll(old, []byte("\r\n"), []byte("\n")), files[name])
	})
}

// Write is WriteAll for one file.
func Write(path string, data []byte) error {
	if info, err := os.Stat(path); err == nil && !info.Mode().IsRegular() && !info.IsDir() {
		return writeError(path, os.WriteFile(path, data, 0)) // A pipe or a device cannot be replaced.
	}
	_, err := WriteAll(filepath.Dir(path), map[string][]byte{filepath.Base(path): data})
	return err
}

// WriteAll puts files into dir, which it creates if need be, and returns the names of those that
// changed. No file is replaced until all are safely on the disk.
func WriteAll(dir string, files map[string][]byte) (changed []string, err error) {
	if err := os.MkdirAll(dir, 0o777); err != nil {
		return nil, writeError(dir, err)
	}
	unlock, locked := lock(dir)
	defer unlock()
	if locked {
		sweep(dir, files)
	}

	// A signal is held back, so that it cannot end the process between two renames.
	interrupts := make(chan os.Signal, 1)
	for _, s := range []os.Signal{os.Interrupt, syscall.SIGTERM, syscall.SIGHUP} {
		if !signal.Ignored(s) { // A signal that is ignored, as under nohup, stays so.
			signal.Notify(interrupts, s)
		}
	}
	defer signal.Stop(interrupts)

	changed = Stale(dir, files)
	var staged []stagedFile
	defer func() {
		for _, s := range staged {
			_ = os.Remove(s.temporary) // It is gone already once renamed.
		}
	}()
	for _, name := range changed {
		s := stagedFile{final: filepath.Join(dir, name)}
		err := s.write(files[name])
		staged = append(staged, s) // A failed write may leave a temporary file too.
		if err != nil {
			return nil, writeError(s.final, err)
		}
	}
	if len(interrupts) > 0 {
		return nil, fmt.Errorf("%w; nothing was written", ErrInterrupted)
	}
	for i, s := range staged {
		err := writeError(s.final, os.Rename(s.temporary, s.final))
		if err != nil && i > 0 {
			err = fmt.Errorf("%w; only %s could be written", err, words.And(changed[:i]))
		}
		if err != nil {
			return nil, err
		}
	}
	return changed, nil
}

// writeError names the file that was asked for, and not a temporary one. It is nil if err is.
func writeError(path string, err error) error {
	if err == nil {
		return nil
	}
	if renaming, ok := errors.AsType[*os.LinkError](err); ok {
		err = renaming.Err
	}
	return fmt.Errorf("cannot write %w", textfile.FileError(path, err))
}

// A stagedFile is written under a temporary path beside its final one, to which it is then renamed.
type stagedFile struct{ temporary, final string }

// write creates the temporary file. Where the final path is a link, the file that it points to is replaced.
func (s *stagedFile) write(data []byte) error {
	if target, err := filepath.EvalSymlinks(s.final); err == nil {
		s.final = target
	}
	mode := fs.FileMode(0o666)
	replaces := false
	if info, err := os.Stat(s.final); err == nil {
		if !info.Mode().IsRegular() {
			return errors.New("it is not a plain file")
		}
		mode = info.Mode().Perm()
		replaces = true
	}
	s.temporary = filepath.Join(filepath.Dir(s.final), "."+filepath.Base(s.final)+stagedMark+rand.Text()[:8])
	f, err := os.OpenFile(s.temporary, os.O_WRONLY|os.O_CREATE|os.O_EXCL, mode)
	if err != nil {
		return err
	}
	if replaces {
		// The umask must not narrow the old file's mode. Some file systems have no modes, which is no error.
		_ = f.Chmod(mode)
	}
	_, err = f.Write(data)
	if err == nil {
		err = f.Sync()
	}
	if closeErr := f.Close(); err == nil {
		err = closeErr
	}
	return err
}
