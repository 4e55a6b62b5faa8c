package compiler

import (
	"context"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"testing"
	"time"

	"github.com/launchfit/launchfit/devices"
	"github.com/launchfit/launchfit/internal/basics/testenv"
	"github.com/launchfit/launchfit/internal/compiler/store"
)

func writeProgram(t *testing.T, dir, name, script string) string {
	t.Helper()
	if runtime.GOOS == "windows" {
		t.Skip("the stand-in is a shell script")
	}
	path := testenv.Write(t, dir, name, "#!/bin/sh\n"+script)
	if err := os.Chmod(path, 0o755); err != nil {
		t.Fatal(err)
	}
	return path
}

func TestToolsAreFoundInOrder(t *testing.T) {
	dir := testenv.Must(filepath.EvalSymlinks(t.TempDir()))
	var inOrder []string
	for _, folder := range []string{"path", "linked", "home", "windows", "last"} {
		inOrder = append(inOrder, writeProgram(t, dir, folder+"/bin/ptxas", ""))
	}
	if err := os.Symlink(writeProgram(t, dir, "linked/bin/nvcc", ""), dir+"/path/bin/nvcc"); err != nil {
		t.Fatal(err)
	}
	t.Setenv("PATH", dir+"/path/bin")
	t.Setenv("CUDA_HOME", dir+"/home")
	t.Setenv("CUDA_PATH", dir+"/windows")
	for _, want := range inOrder {
		if got, _ := locate("ptxas", dir+"/last"); got != want {
			t.Errorf("found %q, want %q", got, want)
		}
		if err := os.Remove(want); err != nil {
			t.Fatal(err)
		}
	}
	if _, err := findTool(t.Context(), "no-such-tool", &store.Store{}); err == nil ||
		!strings.Contains(err.Error(), "CUDA_HOME") {
		t.Errorf("the error is %v", err)
	}
}

func TestPtxasExplainsItsFailuresAndLeavesNoFiles(t *testing.T) {
	testenv.Tool(t, "ptxas")
	temporary := t.TempDir()
	t.Setenv("TMPDIR", temporary)
	const valid = ".version 7.8\n.target sm_80\n.address_size 64\n.entry k() { ret; }\n"
	ptxas := testenv.Must(FindPtxas(t.Context()))
	output, err := ptxas.Compile(t.Context(), Job{Source: []byte(valid), Target: sm80, Entry: "k"})
	if err != nil || len(output.Cubin) == 0 || len(output.Spills) != 1 {
		t.Fatalf("got %v and %v", output, err)
	}
	for want, job := range map[string]Job{
		"does not know sm_20":   {Source: []byte(valid), Target: devices.Target{CC: 20}},
		"is older than the PTX": {Source: []byte(strings.Replace(valid, "7.8", "99.9", 1)), Target: sm80},
		"refuses the code: ":    {Source: []byte(valid + "nonsense"), Target: sm80},
	} {
		if _, err := ptxas.Compile(t.Context(), job); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("the error is %v, want %q", err, want)
		}
	}
	if left := testenv.Must(os.ReadDir(temporary)); len(left) > 0 {
		t.Errorf("left behind: %v", left)
	}
}

func TestARunStopsAtItsDeadline(t *testing.T) {
	testenv.Tool(t, "sleep")
	endless := tool{name: "ptxas", path: writeProgram(t, t.TempDir(), "ptxas", "exec sleep 1000")}
	ctx, cancel := context.WithTimeout(t.Context(), 50*time.Millisecond)
	defer cancel()
	if _, err := endless.run(ctx, ""); err == nil || !strings.Contains(err.Error(), "time limit") {
		t.Errorf("the error is %v", err)
	}
}
