package main

import (
	"bytes"
	"cmp"
	"encoding/csv"
	"encoding/json"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/launchfit/launchfit/devices"
	"github.com/launchfit/launchfit/internal/basics/testenv"
)

// output is what tests read of the JSON. Null comes out as zero.
type output struct {
	Kernels, Launches, Images, Configs, Failures []item
}

type item struct {
	Symbol, Name, Arch, Kernel, Device, Verdict, Error, Reason, Basis string
	Registers                                                         int
	StaticSmem                                                        int `json:"static_smem"`
	MaxThreads                                                        int `json:"max_threads"`
	BlocksPerSM                                                       int `json:"blocks_per_sm"`
	Block                                                             [3]int
	Fixes, Assumptions                                                []string
}

func runJSON(t *testing.T, args ...string) output {
	t.Helper()
	var stdout, stderr bytes.Buffer
	var out output
	if run(append(args, "--json"), nil, &stdout, &stderr) == exitUsage || json.Unmarshal(stdout.Bytes(), &out) != nil {
		t.Fatalf("%v:\n%s%s", args, &stdout, &stderr)
	}
	return out
}

func failing(launches []item) []item {
	return slices.DeleteFunc(launches, func(l item) bool { return l.Verdict == "ok" })
}

func TestSampleCCTag(t *testing.T) {
	for _, name := range []string{"cctag.log", "cctag.cuobjdump.txt"} {
		log := testenv.Sample(t, "logs/"+name)
		list := testenv.Sample(t, "logs/cctag-launches.csv")
		bad := failing(runJSON(t, "check", log, "-d", "nano,xavier,orin", "--launches", list).Launches)
		var got []string
		for _, l := range bad {
			got = append(got, fmt.Sprint(l.Kernel, l.Arch, l.MaxThreads))
		}
		want := "cctag::vote::eval_chosensm_53384 cctag::vote::eval_chosensm_72768 cctag::vote::eval_chosensm_87768"
		if strings.Join(got, " ") != want {
			t.Errorf("%s: %v", name, got)
		}
		config := testenv.Write(t, t.TempDir(), "c.toml", "[kernel.eval_chosen]\nblock = [32, 32]")
		fix := runJSON(t, "tune", log, "-d", "nano", "--config", config).Failures[0].Fixes[0]
		if !strings.Contains(fix, "__launch_bounds__(1024)") || !strings.Contains(fix, "-maxrregcount=32") {
			t.Errorf("%s: %s", name, fix)
		}
	}
}

func TestSampleRegisters(t *testing.T) {
	for name, want := range map[string]string{
		"sharpen.log":                      "sharpenKernel=47",
		"rdc-callee.log":                   "caller=177",
		"rdc-static-archive.cuobjdump.txt": "caller=177",
		"static-dup.log":                   "kern=31 kern=72",
		"static-dup-rdc.log":               "kern=72 kern=31",
	} {
		var got []string
		for _, k := range runJSON(t, "kernels", testenv.Sample(t, "logs/"+name)).Kernels {
			if strings.HasPrefix(want, k.Name+"=") {
				got = append(got, fmt.Sprint(k.Name, "=", k.Registers))
			}
		}
		if strings.Join(got, " ") != want {
			t.Errorf("%s: %v", name, got)
		}
	}
}

func TestSampleParallelBuild(t *testing.T) {
	truth := map[string]int{}
	for _, k := range runJSON(t, "kernels", testenv.Sample(t, "logs/parallel-serial.log")).Kernels {
		truth[k.Symbol+k.Arch] = k.Registers
	}
	mixed := runJSON(t, "kernels", testenv.Sample(t, "logs/parallel.log")).Kernels
	for _, k := range mixed {
		if len(mixed) != len(truth) || k.Registers != 0 && k.Registers != truth[k.Symbol+k.Arch] {
			t.Errorf("%+v", k)
		}
	}
}

func TestSampleH200Launches(t *testing.T) {
	list := testenv.Sample(t, "logs/h200-launches.csv")
	rows := testenv.Must(csv.NewReader(bytes.NewReader(testenv.Read(t, list))).ReadAll())[1:]
	log := testenv.Sample(t, "logs/h200-launches.log")
	for column, cuda := range map[int]string{10: "12.9", 11: "13.0"} {
		launches := runJSON(t, "check", log, "-d", "h200", "--cuda", cuda, "--launches", list).Launches
		for i, row := range rows {
			l := launches[i]
			verdictAgrees := l.Verdict != "unknown" && cmp.Or(l.Error, "cudaSuccess") == row[column]
			maxThreadsAgree := strconv.Itoa(l.MaxThreads) == row[12]
			blocksAgree := row[13] == "-1" || strconv.Itoa(l.BlocksPerSM) == row[13]
			if !verdictAgrees || !maxThreadsAgree || !blocksAgree {
				t.Errorf("CUDA %s, %v: %+v", cuda, row, l)
			}
		}
	}
}

type fieldReport struct {
	ID, Kind, CC, Error, Toolkit, API string
	Regs                              int
	StaticSmem                        int  `json:"static_smem"`
	StaticAtLeast                     int  `json:"static_smem_at_least"`
	DynamicSmem                       int  `json:"dynamic_smem"`
	OptIn                             bool `json:"smem_opt_in"`
	Block, Grid, Cluster              []*int64
	LaunchBounds                      []int    `json:"launch_bounds"`
	MaxThreads                        int      `json:"kernel_max_threads"`
	SMs                               int      `json:"sm_count"`
	Resident                          int      `json:"max_resident_blocks"`
	BuiltFor                          []string `json:"built_for"`
	DriverCUDA                        string   `json:"driver_cuda"`
}

func fieldReports(t *testing.T, kind string) (reports []fieldReport) {
	for line := range bytes.Lines(testenv.Read(t, testenv.Sample(t, "field-reports.jsonl"))) {
		var r fieldReport
		if err := json.Unmarshal(line, &r); err != nil {
			t.Fatal(err)
		}
		if r.Kind == kind {
			reports = append(reports, r)
		}
	}
	return reports
}

func sizeFlag(sizes []*int64) string {
	parts := []string{"1", "1", "1"}
	for i, n := range sizes {
		if n != nil {
			parts[i] = fmt.Sprint(*n)
		}
	}
	return strings.Join(parts, ",")
}

func TestSampleLaunchReports(t *testing.T) {
	for _, r := range fieldReports(t, "launch") {
		if r.Regs == 0 && r.Error == "cudaErrorLaunchOutOfResources" {
			continue // The report gives no register count.
		}
		if r.ID == "grid-65536-invalid-argument" {
			r.Toolkit = "13.0" // Only CUDA 13 names a bad grid so.
		}
		args := []string{
			"occupancy",
			"-d", cmp.Or(r.CC, "8.0"),
			"--cuda", cmp.Or(r.Toolkit, "12.9"),
			fmt.Sprint("--regs=", r.Regs),
			fmt.Sprint("--smem=", r.StaticSmem+r.StaticAtLeast),
			fmt.Sprint("--dynamic-smem=", r.DynamicSmem),
			fmt.Sprint("--smem-opt-in=", r.OptIn),
			"--block", sizeFlag(r.Block),
			"--grid", sizeFlag(r.Grid),
			fmt.Sprint("--launch-bounds=", append(r.LaunchBounds, 0)[0]),
		}
		if r.Cluster != nil {
			args = append(args, "--cluster", sizeFlag(r.Cluster), "--grid", "16", "--cluster-opt-in")
		}
		l := runJSON(t, args...).Launches[0]
		launches := r.Error == "ok" || r.Error == ""
		verdictAgrees := l.Verdict != "unknown" && launches == (l.Verdict == "ok")
		errorAgrees := !strings.HasPrefix(r.Error, "cudaError") || l.Error == r.Error
		maxThreadsAgree := r.MaxThreads <= 0 || l.MaxThreads == r.MaxThreads
		blocksAgree := l.BlocksPerSM*r.SMs == r.Resident
		if !verdictAgrees || !errorAgrees || !maxThreadsAgree || !blocksAgree {
			t.Errorf("%s: %+v", r.ID, l)
		}
	}
}

func TestSampleImageReports(t *testing.T) {
	for _, r := range fieldReports(t, "image") {
		if r.DriverCUDA != "" {
			// A list does not say which toolkit wrote its PTX, so these go to the choice itself.
			d := testenv.Must(devices.Lookup(r.CC))
			d.CUDA = testenv.Must(devices.ParseVersion(r.DriverCUDA))
			var images []devices.Image
			for _, name := range r.BuiltFor {
				images = append(images, devices.Image{
					Target:  testenv.Must(devices.ParseTarget(name)),
					Toolkit: testenv.Must(devices.ParseVersion(r.Toolkit)),
				})
			}
			if choice := d.Choose(images); cmp.Or(choice.Error, "ok") != r.Error {
				t.Errorf("%s: %+v", r.ID, choice)
			}
			continue
		}
		image := runJSON(t, "check", "--built-for", strings.Join(r.BuiltFor, ","),
			"-d", r.CC, "--cuda", cmp.Or(r.Toolkit, "12.9")).Images[0]
		if cmp.Or(image.Error, "ok") != r.Error || image.Verdict == "unknown" {
			t.Errorf("%s: %+v", r.ID, image)
		}
	}
}

func TestSampleProfiles(t *testing.T) {
	for _, name := range []string{"ncu-details.csv", "ncu-raw.csv"} {
		launches := runJSON(t, "check", "-d", "nano", "--launches", testenv.Sample(t, "profiles/"+name)).Launches
		total := len(launches)
		bad := failing(launches)
		if total != 5 || len(bad) != 2 || bad[0].Kernel != "r40" || bad[1].Kernel != "s7k" {
			t.Errorf("%s: %+v", name, bad)
		}
	}
	trace := testenv.Sample(t, "profiles/torch-trace.json")
	if bad := failing(runJSON(t, "check", "-d", "h200", "--launches", trace).Launches); len(bad) > 0 {
		t.Errorf("on the GPU that ran them: %+v", bad)
	}
}
