package main

import (
	"bytes"
	"strings"
	"testing"

	"github.com/launchfit/launchfit/internal/basics/testenv"
)

// At -O3 the generated launch is inlined, so the host code shows the block of every architecture at the one site.
func TestTheHeadersBlockForAnotherGPUIsNoFailure(t *testing.T) {
	example := string(testenv.Read(t, testenv.Path(t, "examples/nano/filters.cu")))
	kernels, _, _ := strings.Cut(example, "void process(")
	dir := t.TempDir()
	testenv.Write(t, dir, "filters.cu", kernels)
	testenv.Write(t, dir, "launchfit.toml", "[kernel.median]\nproblem = [1920, 1080]\nverified = [[32, 32], [1, 1]]\n")
	testenv.Write(t, dir, "app.cu", `
#include "filters.cu"
#include "launch_config.h"
void process(float* in, float* out, int width, int height) {
  launchfit::Launch l = launchfit::median::launch(median, width, height);
  if (l.status == launchfit::Status::ok) median<<<l.grid, l.block, l.dynamic_smem>>>(in, out, width, height);
}`)
	const forNano = "-gencode=arch=compute_53,code=sm_53"
	testenv.Nvcc(t, dir, forNano, "-gencode=arch=compute_90,code=sm_90", "-fatbin", "filters.cu")
	t.Chdir(dir)
	succeed := func(command string) string {
		t.Helper()
		var out bytes.Buffer
		if status := run(strings.Fields(command), nil, &out, &out); status != 0 {
			t.Fatalf("%s ended with %d:\n%s", command, status, &out)
		}
		return out.String()
	}

	succeed("tune filters.fatbin -d jetson-nano -d h100 --out .")
	testenv.Nvcc(t, dir, forNano, "-O3", "-c", "app.cu")
	if found := succeed("launches app.o"); !strings.Contains(found, "32x32") {
		t.Skipf("this compiler hides the H100's block, which does not launch on a Nano:\n%s", found)
	}
	succeed("check app.o -d jetson-nano")
}
