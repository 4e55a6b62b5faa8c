package main

import (
	"bytes"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/launchfit/launchfit/internal/basics/testenv"
)

var (
	consoleBlock = regexp.MustCompile("(?s)```console\n(.*?)```")
	shellWord    = regexp.MustCompile(`"[^"]*"|'[^']*'|\S+`)
	markdownLink = regexp.MustCompile(`\]\(([^)#:]+)[#)]`)
)

func manual(t *testing.T) map[string]string {
	t.Helper()
	pages := map[string]string{}
	docs := testenv.Must(filepath.Glob(testenv.Path(t, "docs/*.md")))
	for _, path := range append(docs, testenv.Path(t, "README.md")) {
		pages[path] = strings.ReplaceAll(string(testenv.Read(t, path)), "\r", "")
	}
	return pages
}

// TestDocsCommands runs each "$ launchfit" of a console block, in a folder that holds the examples, and
// compares what it prints with the lines below it. There, "..." stands for any text.
func TestDocsCommands(t *testing.T) {
	pages, dir := manual(t), t.TempDir()
	if err := os.CopyFS(filepath.Join(dir, "examples"), os.DirFS(testenv.Path(t, "examples"))); err != nil {
		t.Fatal(err)
	}
	t.Chdir(dir)
	ran := 0
	for path, page := range pages {
		for _, block := range consoleBlock.FindAllStringSubmatch(page, -1) {
			for _, example := range strings.Split(block[1], "$ launchfit ")[1:] {
				command, want, _ := strings.Cut(example, "\n")
				args := shellWord.FindAllString(command, -1)
				for i, arg := range args {
					if arg[0] == '"' || arg[0] == '\'' {
						args[i] = arg[1 : len(arg)-1]
					}
				}
				var out, notes bytes.Buffer
				status := run(args, nil, &out, &notes)
				pattern := strings.NewReplacer(`\.\.\.`+"\n", ".*", `\.\.\.`, ".*").Replace(regexp.QuoteMeta(want))
				if status > 1 || !regexp.MustCompile("(?s)^"+pattern+"$").Match(out.Bytes()) {
					t.Errorf("%s: launchfit %s printed\n%s%s\nand not\n%s",
						filepath.Base(path), command, &out, &notes, want)
				}
				ran++
			}
		}
	}
	if ran == 0 {
		t.Error("the docs hold no command")
	}
}

func TestDocsLinks(t *testing.T) {
	for path, page := range manual(t) {
		for _, link := range markdownLink.FindAllStringSubmatch(page, -1) {
			if _, err := os.Stat(filepath.Join(filepath.Dir(path), link[1])); err != nil {
				t.Errorf("%s: %v", filepath.Base(path), err)
			}
		}
	}
}
