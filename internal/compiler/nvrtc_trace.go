package compiler

import (
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/launchfit/launchfit/internal/compiler/nvccflags"
)

// trace returns every file that the unit may include, since NVRTC does not list those that it did.
func (n *nvrtc) trace(u *unit) *trace {
	folders := n.folders(u)
	t := &trace{folders: append(slices.Clone(folders), ".", folderOf(u.file))}
	// A file can be reached by endless paths, through .. and links. What it includes depends on its folder.
	seen := map[string]bool{}
	var unread []string
	add := func(name string, places []string) {
		for _, place := range places {
			file := nvccflags.Resolve(place, name)
			if !isFile(u.path(file)) {
				continue
			}
			folder, _ := filepath.EvalSymlinks(u.path(folderOf(file))) // The folder exists, since the file does.
			if identity := filepath.Join(folder, filepath.Base(file)); !seen[identity] {
				seen[identity] = true
				t.files = append(t.files, file)
				unread = append(unread, file)
			}
		}
	}

	add(u.file, []string{""})
	for _, name := range u.flags.Values("include") {
		add(name, t.folders)
	}
	for len(unread) > 0 {
		file := unread[0]
		unread = unread[1:]
		text, err := os.ReadFile(u.path(file))
		if err != nil {
			t.isPartial = true
		}
		for _, include := range includesOf(text) {
			if include.name != "" {
				add(include.name, append([]string{folderOf(file), folderOf(u.file)}, folders...))
			} else if !n.isInstalled(file) {
				t.isPartial = true
			}
		}
	}
	return t
}

// isInstalled reports whether a file is one of CUDA's own headers, whose macros name only others of them.
func (n *nvrtc) isInstalled(file string) bool {
	return slices.ContainsFunc(n.includes, func(folder string) bool {
		return strings.HasPrefix(filepath.Clean(file), folder+string(filepath.Separator))
	})
}
