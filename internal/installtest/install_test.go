//go:build linux

package installtest

import (
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/launchfit/launchfit/internal/basics/testenv"
)

const (
	module = "github.com/launchfit/launchfit"
	// tag is always the same, so that Go's cache can serve the packages that have not changed.
	tag = "v0.0.1"
)

// publish returns a clone of a new repository, which has the working tree under the tag.
func publish(t *testing.T) (clone string) {
	t.Setenv("GIT_CONFIG_GLOBAL", os.DevNull)
	root := testenv.Path(t, ".")
	bare := t.TempDir()
	git := func(args ...string) string {
		options := []string{"--git-dir", bare, "--work-tree", root, "-c", "user.name=test", "-c", "user.email=test"}
		return testenv.Run(t, root, "git", append(options, args...)...)
	}
	testenv.Run(t, bare, "git", "init", "--bare")
	git("add", "--all")
	git("commit", "--message", "Release")
	git("tag", tag)
	// go test repeats an earlier result unless a file that the test itself has looked at changes.
	for name := range strings.Lines(git("ls-files")) {
		_, _ = os.Stat(filepath.Join(root, strings.TrimSpace(name)))
	}
	clone = t.TempDir()
	testenv.Run(t, clone, "git", "clone", bare, ".")
	return clone
}

// install returns the program that go install makes of a repository, with the settings of a release. Other modules
// come from those that this machine has downloaded. The tag stays out of its module cache.
func install(t *testing.T, repository string) (program string) {
	goEnv := func(name string) string { return strings.TrimSpace(testenv.Run(t, ".", "go", "env", name)) }
	bin := t.TempDir()
	// Under a toolchain that Go has downloaded itself, this is the command that needs no second download.
	goCommand := filepath.Join(goEnv("GOROOT"), "bin", "go")
	for name, value := range map[string]string{
		"GOPROXY":            "file://" + goEnv("GOMODCACHE") + "/cache/download," + goEnv("GOPROXY"),
		"GONOPROXY":          module,
		"GOSUMDB":            "off",
		"GOTOOLCHAIN":        "local",
		"GOMODCACHE":         t.TempDir(),
		"GOBIN":              bin,
		"GOFLAGS":            "-modcacherw -trimpath",
		"CGO_ENABLED":        "0",
		"GIT_ALLOW_PROTOCOL": "file",
		"GIT_CONFIG_COUNT":   "1",
		"GIT_CONFIG_KEY_0":   "url.file://" + repository + ".insteadOf",
		"GIT_CONFIG_VALUE_0": "https://" + module,
	} {
		t.Setenv(name, value)
	}
	testenv.Run(t, bin, goCommand, "install", module+"/cmd/launchfit@"+tag)
	return filepath.Join(bin, "launchfit")
}

var archiveFiles = regexp.MustCompile(`(?m)^\s+files: \[(.*)\]$`)

// madeByHooks are the files of an archive that are not in the repository. The program reads none of them.
var madeByHooks = []string{"NOTICES", "completions"}

// layOutArchive returns a folder with what GoReleaser puts into an archive. The files are moved out of the clone.
func layOutArchive(t *testing.T, clone, program string) string {
	listed := archiveFiles.FindSubmatch(testenv.Read(t, filepath.Join(clone, ".goreleaser.yaml")))
	if listed == nil {
		t.Fatal(".goreleaser.yaml lists no files")
	}
	archive := t.TempDir()
	for name := range strings.SplitSeq(string(listed[1]), ", ") {
		if slices.Contains(madeByHooks, name) {
			continue
		}
		if err := os.Rename(filepath.Join(clone, name), filepath.Join(archive, name)); err != nil {
			t.Fatal(err)
		}
	}
	if err := os.Link(program, filepath.Join(archive, "launchfit")); err != nil {
		t.Fatal(err)
	}
	return archive
}
