package compiler

import (
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/launchfit/launchfit/internal/basics/testenv"
)

func TestNothingReachesAShell(t *testing.T) {
	useNvcc(t)
	root := t.TempDir()
	const empty = "__global__ void k() {}\n"
	testenv.Write(t, root, "plain/k.cu", empty)
	for _, text := range []string{"$(touch x)", "`touch x`", `";touch x;"`, `\";touch x;\"`, "\ntouch x\n"} {
		testenv.Write(t, root, text+"/k.cu", empty)
		testenv.Write(t, root, "plain/"+text+".cu", empty)
		link := filepath.Join(t.TempDir(), "link")
		if err := os.Symlink(filepath.Join(root, text), link); err != nil {
			t.Fatal(err)
		}
		jobs := []Job{
			{Dir: filepath.Join(root, text), File: "k.cu"},
			{Dir: link, File: "k.cu"},
			{Dir: root + "/plain", File: link + "/k.cu"},
			{Dir: root + "/plain", File: text + ".cu"},
		}
		for _, flag := range []string{
			"-DA=", "-Ia", "-include=a", "-ccbin=a", "-std=", "-Xcompiler=-f", "-Xptxas=-", "--new=",
		} {
			jobs = append(jobs, Job{Dir: root + "/plain", File: "k.cu", Flags: []string{flag + text}})
		}
		for _, job := range jobs {
			job.Target = sm80
			if _, err := compileAfresh(t, job); err == nil || !strings.Contains(err.Error(), "to a shell") {
				t.Errorf("%q in %q with %q gives %v", job.File, job.Dir, job.Flags, err)
			}
		}
	}

	// All that is allowed arrives as text.
	const odd = "a b,c'; touch x; '&(#*é"
	listed := strings.NewReplacer(",", "", "'", "").Replace(odd)
	t.Setenv("TMPDIR", filepath.Dir(testenv.Write(t, root, "tmp"+listed+"/keep", "")))
	job := Job{
		Dir: filepath.Join(root, odd), File: "-" + odd + ".cu", Target: sm80,
		Flags:  []string{"-Iinclude " + listed, `-DTEXT="a b,c'"`, `-DSUM=sum(1\, 2)`, "-DEND=;int touch(int x);"},
		Macros: []string{"QUOTED=\"$(touch x)`touch x`\""},
	}
	testenv.Write(t, job.Dir, "include "+listed+"/sum.h", "constexpr int sum(int a, int b) { return a + b; }\n")
	testenv.Write(t, job.Dir, job.File, "#include <sum.h>\n"+empty+
		`static_assert(sizeof(TEXT) == 7 && SUM == 3 && sizeof(QUOTED) == 20, "") END`+"\n")
	for _, fromCache := range []bool{false, true} {
		if output, err := compileAfresh(t, job); err != nil || output.FromCache != fromCache {
			t.Errorf("odd text gives the error %v, or FromCache is not %t", err, fromCache)
		}
	}

	for flag, want := range map[string]string{
		"-I" + job.Dir: "at its comma", `-Ia\,;touch x;`: "at its comma", "-ccbin=/usr/bin/gcc;touch x": "to a shell",
	} {
		job.Flags = []string{flag}
		if _, err := compileAfresh(t, job); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s gives %v", flag, err)
		}
	}

	err := filepath.WalkDir(root, func(path string, entry fs.DirEntry, err error) error {
		if err == nil && entry.Name() == "x" {
			t.Errorf("a shell made %s", path)
		}
		return err
	})
	if err != nil {
		t.Fatal(err)
	}
}

func TestTheEnvironmentAndTheCompilersAreInTheKey(t *testing.T) {
	useNvcc(t)
	job := tiledJob(t, t.TempDir())
	job.Flags = nil
	testenv.Write(t, job.Dir, "first/scale.h", "#define SCALE 2\n")
	host := "exec '" + testenv.Tool(t, "g++") + "' \"$@\"\n"
	t.Setenv("NVCC_APPEND_FLAGS", "-DN=2 -arch=sm_75 -ccbin "+writeProgram(t, job.Dir, "g++", host))
	t.Setenv("CPATH", "second")
	expectTile(t, "at first", job, 32, false)
	t.Setenv("CPATH", "first")
	expectTile(t, "with another CPATH", job, 64, false)
	writeProgram(t, job.Dir, "g++", "# another\n"+host)
	expectTile(t, "with another host compiler", job, 64, false)
	expectTile(t, "again", job, 64, true)
}
