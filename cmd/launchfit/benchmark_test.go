package main

import (
	"cmp"
	"fmt"
	"io"
	"os"
	"strings"
	"testing"

	"github.com/launchfit/launchfit/internal/basics/testenv"
)

// BenchmarkTune takes 10,000 kernels for 8 devices from a log to JSON.
func BenchmarkTune(b *testing.B) {
	var log, rules strings.Builder
	for i := range 10_000 {
		for _, arch := range []int{53, 62, 72, 75, 80, 86, 87, 90} {
			fmt.Fprintf(&log, "ptxas info    : Compiling entry function '_Z11kernel%05dPf' for 'sm_%d'\n"+
				"ptxas info    : Function properties for _Z11kernel%05[1]dPf\n"+
				"    0 bytes stack frame, 0 bytes spill stores, 0 bytes spill loads\n"+
				"ptxas info    : Used %[3]d registers, used 1 barriers, %d bytes smem\n",
				i, arch, 16+i%100, i%97*64)
		}
		fmt.Fprintf(&rules, "[kernel.kernel%05d]\nproblem = [%d, 1080]\n", i, 1000+i)
	}
	dir := b.TempDir()
	args := []string{"tune", testenv.Write(b, dir, "build.log", log.String()), "--json", "-q", "-d",
		"nano,tx2,xavier,t4,a100,3090,agx-orin,h100", "--config"}
	for name, config := range map[string]string{"no rules": "", "a 2-D rule each": rules.String()} {
		b.Run(name, func(b *testing.B) {
			path := testenv.Write(b, dir, "launchfit.toml", config)
			for b.Loop() {
				if run(append(args, path), nil, io.Discard, os.Stderr) != 0 {
					b.Fatal("tune failed")
				}
			}
		})
	}
}

// BenchmarkTunePTX takes 1,008 kernels from PTX to JSON: 56 renamed copies of a file of 18.
func BenchmarkTunePTX(b *testing.B) {
	source, dir := string(testenv.Read(b, testenv.Path(b, "testdata/binaries/shapes.ptx"))), b.TempDir()
	for i := range 56 {
		rename := strings.NewReplacer("bound_", fmt.Sprint("bound", i, "_"), "free_", fmt.Sprint("free", i, "_"))
		testenv.Write(b, dir, fmt.Sprint(i, ".ptx"), rename.Replace(source))
	}
	for b.Loop() {
		if run([]string{"tune", dir, "--json", "-d", "a100,agx-orin"}, nil, io.Discard, io.Discard) != 0 {
			b.Fatal("tune failed")
		}
	}
}

// BenchmarkKernels lists the library that LAUNCHFIT_LIBRARIES names, for profiling.
func BenchmarkKernels(b *testing.B) {
	library := cmp.Or(os.Getenv("LAUNCHFIT_LIBRARIES"), testenv.Path(b, "testdata/binaries/zoo-zstd.fatbin"))
	for name, flags := range map[string][]string{"all": nil, "one device": {"-d", "sm_86"}} {
		b.Run(name, func(b *testing.B) {
			b.ReportAllocs()
			for b.Loop() {
				if run(append([]string{"kernels", "--json", library}, flags...), nil, io.Discard, os.Stderr) != 0 {
					b.Fatal("kernels failed")
				}
			}
		})
	}
}
