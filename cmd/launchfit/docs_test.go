package main

import (
	"bytes"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/launchfit/launchfit/internal/basics/testenv"
)

var (
	consoleBlock = regexp.MustCompile("(?s)```console\n(.*?)```")
	shellWord    = regexp.MustCompile(`"[^"]*"|'[^']*'|\S+`)
	markdownLink = regexp.MustCompile(`\]\(([^)#:]*)(?:#([^)]+))?\)`)
	pageHeading  = regexp.MustCompile(`(?m)^#+ (.+)$`)
	notInAnchor  = regexp.MustCompile(`[^\w -]`)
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

// TestDocsCommands runs each "$ launchfit" of a console block, in a folder that holds the examples and
// what the page's earlier commands wrote. It compares what it prints with the lines below it. There, "..." stands for
// any text.
func TestDocsCommands(t *testing.T) {
	examples := os.DirFS(testenv.Path(t, "examples"))
	ran := 0
	for path, page := range manual(t) {
		t.Chdir(t.TempDir())
		if err := os.CopyFS("examples", examples); err != nil {
			t.Fatal(err)
		}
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
	pages := manual(t)
	for path, page := range pages {
		for _, link := range markdownLink.FindAllStringSubmatch(page, -1) {
			target, anchor := path, link[2]
			if link[1] != "" {
				target = filepath.Join(filepath.Dir(path), link[1])
			}
			if _, err := os.Stat(target); err != nil {
				t.Errorf("%s: %v", filepath.Base(path), err)
			} else if anchor != "" && !slices.Contains(anchorsOf(pages[target]), anchor) {
				t.Errorf("%s: %s has no heading for #%s", filepath.Base(path), filepath.Base(target), anchor)
			}
		}
	}
}

// anchorsOf returns the anchors that GitHub gives a page's headings.
func anchorsOf(page string) []string {
	var anchors []string
	for _, heading := range pageHeading.FindAllStringSubmatch(page, -1) {
		plain := notInAnchor.ReplaceAllString(strings.ToLower(heading[1]), "")
		anchors = append(anchors, strings.ReplaceAll(plain, " ", "-"))
	}
	return anchors
}
