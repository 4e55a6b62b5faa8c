package cmakemodule

import (
	"encoding/json"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/launchfit/launchfit/internal/basics/testenv"
)

func TestVariantsGetTheFlagsThatBearOnDeviceCode(t *testing.T) {
	dir := t.TempDir()
	source := testenv.Write(t, dir, "b.cu", "")
	testenv.Write(t, dir, "includes.rsp", `-I"/my headers" -isystem=local`)
	entries := []compileCommand{
		{File: "main.cpp", Command: "g++ -DHOST -o CMakeFiles/app.dir/Debug/main.o -c main.cpp"},
		{File: "a.cu", Command: "nvcc -DOTHER -x cu -c a.cu -o CMakeFiles/other.dir/Debug/a.o"},
		{File: "a.cu", Command: "nvcc -DNDEBUG -x cu -c a.cu -o CMakeFiles/app.dir/Release/a.o"},
		{File: "a.cu", Command: "nvcc -G -x cu -c a.cu -o CMakeFiles/app.dir/Debug/a.o"},
		{File: source, Directory: dir, Command: `nvcc -forward-unknown-to-host-compiler -Wall -Xcompiler -DFOR_HOST ` +
			`-DN=2 '-DPRICE=$5' --options-file includes.rsp --use_fast_math ` +
			`-x cu -c b.cu -o CMakeFiles/app.dir/Debug/b.o`},
	}
	commands := testenv.Write(t, dir, "compile_commands.json", testenv.Must(json.Marshal(entries)))
	probe := Probe{Commands: commands, Target: "app", Headers: "/stand-ins"}

	flags, refused, err := probe.FlagsFor(source, "Debug", "")
	want := "-I|/stand-ins|-D|N=2|-I|/my headers|-isystem|" + filepath.Join(dir, "local") + "|--use_fast_math"
	if got := strings.Join(flags, "|"); got != want || len(refused) != 1 || err != nil {
		t.Errorf("its own command gives %s, and refuses %v: %v", got, refused, err)
	}
	flags, _, err = probe.FlagsFor("not_in_the_target.cuh", "Debug", "-O3 -std=c++14")
	if got := strings.Join(flags, "|"); got != "-I|/stand-ins|-G|-std=c++14" || err != nil {
		t.Errorf("the first command gives %s: %v", got, err)
	}
}

func TestAKeptStateShowsChanges(t *testing.T) {
	dir := t.TempDir()
	header := testenv.Write(t, dir, "my header.h", "")
	state := testenv.Write(t, dir, "state", State([]string{header}))
	if HasChanged(state) {
		t.Error("nothing has changed")
	}
	if HasChanged(state + ".never-kept") {
		t.Error("a configuration that was never tuned counts as changed")
	}
	if err := os.Remove(header); err != nil || !HasChanged(state) {
		t.Errorf("the header is gone: %v", err)
	}
}
