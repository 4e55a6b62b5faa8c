package atomicfile

import (
	"bytes"
	"cmp"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/launchfit/launchfit/internal/basics/testenv"
)

func TestAnUnchangedFileIsUntouched(t *testing.T) {
	dir := t.TempDir()
	before := testenv.Must(os.Stat(testenv.Write(t, dir, "a", "same")))
	changed := testenv.Must(WriteAll(dir, map[string][]byte{"a": []byte("same"), "b": []byte("new")}))
	if after := testenv.Must(os.Stat(filepath.Join(dir, "a"))); !os.SameFile(before, after) ||
		!slices.Equal(changed, []string{"b"}) {
		t.Errorf("changed %v", changed)
	}
}

func TestOneUnwritableFileLeavesAllWhole(t *testing.T) {
	dir := t.TempDir()
	a := testenv.Write(t, dir, "a", "old")
	testenv.Write(t, dir, "b/in the way", "")
	_, err := WriteAll(dir, map[string][]byte{"a": []byte("new"), "b": []byte("new")})
	if err == nil || string(testenv.Read(t, a)) != "old" || len(testenv.Must(os.ReadDir(dir))) != 2 {
		t.Errorf("error %v, and the folder holds %v", err, testenv.Must(os.ReadDir(dir)))
	}
}

func TestAReplacedFileKeepsItsMode(t *testing.T) {
	path := testenv.Write(t, t.TempDir(), "a", "old")
	if err := cmp.Or(os.Chmod(path, 0o666), Write(path, []byte("new"))); err != nil {
		t.Fatal(err)
	}
	if mode := testenv.Must(os.Stat(path)).Mode(); mode != 0o666 {
		t.Errorf("the mode became %v", mode)
	}
}

func TestAnErrorNamesNoTemporaryFile(t *testing.T) {
	dir := t.TempDir()
	err := writeError("a", os.Rename(filepath.Join(dir, ".a.staged"), filepath.Join(dir, "a")))
	if text := err.Error(); !strings.HasPrefix(text, "cannot write a: ") || strings.Contains(text, "staged") {
		t.Error(text)
	}
}

func TestTwoWritersDoNotMix(t *testing.T) {
	if runtime.GOOS == "windows" {
		t.Skip("folders cannot be locked")
	}
	dir := t.TempDir()
	for range 10 {
		var writers sync.WaitGroup
		for writer := range byte(4) {
			writers.Go(func() { testenv.Must(WriteAll(dir, map[string][]byte{"a": {writer}, "b": {writer}})) })
		}
		writers.Wait()
		if !bytes.Equal(testenv.Read(t, filepath.Join(dir, "a")), testenv.Read(t, filepath.Join(dir, "b"))) {
			t.Fatal("the files are from different writers")
		}
	}
}

func TestTheStagedFilesOfAKilledWriterAreCleared(t *testing.T) {
	dir := t.TempDir()
	killed := stagedFile{final: filepath.Join(dir, "other.h")}
	if err := killed.write([]byte("half")); err != nil {
		t.Fatal(err)
	}
	own := testenv.Write(t, dir, ".a.h.swp", "an editor's")
	if err := Write(filepath.Join(dir, "a.h"), []byte("whole")); err != nil {
		t.Fatal(err)
	}
	hidden := testenv.Must(filepath.Glob(filepath.Join(dir, ".*")))
	if len(hidden) != 1 || hidden[0] != own {
		t.Errorf("the hidden files are %q", hidden)
	}
}
