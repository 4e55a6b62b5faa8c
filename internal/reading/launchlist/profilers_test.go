package launchlist

import (
	"strings"
	"testing"

	"github.com/launchfit/launchfit/occupancy"
)

const ncuMetrics = `    Section: Launch Statistics
    -------------------------------- --------------- ---------------
    Block Size                                                 1,024
    Grid Size                                                  4,096
    Registers Per Thread             register/thread              40
    Driver Shared Memory Per Block       Kbyte/block            1.02
    Dynamic Shared Memory Per Block      Kbyte/block            8.19
    Static Shared Memory Per Block        byte/block             128
    Section: Occupancy
    Max Cluster Size                           block               8
`

const ncuLaunchText = "  void k<int, 2>(T1 *) (64, 64, 1)x(32, 32, 1), Context 1, Stream 7, Device 0, CC 8.6\n" +
	ncuMetrics

func TestNcuText(t *testing.T) {
	want := Entry{
		Kernel: "void k<int, 2>(T1 *)",
		Launch: occupancy.Launch{Block: occupancy.Dim3{32, 32, 1}, Grid: occupancy.Dim3{64, 64, 1}, DynamicSmem: 8190},
		Line:   3,
		Count:  2,
		Profile: Profile{
			Recorded:    true,
			CC:          86,
			Registers:   40,
			StaticSmem:  occupancy.Exactly(128),
			Slack:       5,
			DropsScopes: true,
		},
	}
	const start = "==PROF== Disconnected from process 9\n[9] app@127.0.0.1\n"
	german := strings.NewReplacer("1,024", "1.024", "4,096", "4.096", "8.19", "8,19")
	rawPage := strings.NewReplacer("Registers Per Thread", metricRegisters, "Block Size", metricBlockSize)
	summary := strings.NewReplacer("Context 1, Stream 7, ", "", "8.6", "8.6, Invocations 3", " 40",
		" 38.00 40.00 39.00")
	for _, text := range []string{
		ncuLaunchText,
		german.Replace(ncuLaunchText),
		rawPage.Replace(ncuLaunchText),
		summary.Replace(ncuLaunchText),
		"> " + strings.ReplaceAll(ncuLaunchText, "\n ", "\r\n> "),
	} {
		entries, err := Read("ncu.txt", strings.NewReader(start+text+text))
		if err != nil || len(entries) != 1 || entries[0] != want {
			t.Errorf("%s: got %+v, %v", text, entries, err)
		}
	}
}

func TestOldNcuTextHasOnlyTotals(t *testing.T) {
	entries, err := Read("ncu.txt",
		strings.NewReader("  k(int), 2021-Apr-22 00:30:24, Context 1, Stream 7\n"+ncuMetrics))
	if err != nil || entries[0].Kernel != "k(int)" || entries[0].Launch.Block != (occupancy.Dim3{1024, 1, 1}) {
		t.Errorf("got %+v, %v", entries, err)
	}
}

func TestMissingStaticSmemIsUnknown(t *testing.T) {
	cut, _, _ := strings.Cut(ncuLaunchText, "Static")
	entries, err := Read("ncu.txt", strings.NewReader(cut))
	if err != nil || entries[0].Profile.StaticSmem != (occupancy.Range{Max: 49152}) {
		t.Errorf("got %+v, %v", entries, err)
	}
}

func TestDamagedNcuText(t *testing.T) {
	for text, want := range map[string]string{
		ncuMetrics: "ncu.txt:3: these metrics of ncu lack the line",
		ncuLaunchText + strings.Replace(ncuMetrics, " 40", " 80", 1): "ncu.txt:16: these metrics of ncu lack the line",
		strings.Replace(ncuLaunchText, "x(32, ", "x(32,\n", 1):       "ncu.txt:1: this looks like the heading",
		strings.Replace(ncuLaunchText, "1,024", "256", 1):            "the last heading has a block of 32x32",
	} {
		if _, err := Read("ncu.txt", strings.NewReader(text)); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%q: %v; want %q", text, err, want)
		}
	}
}

func TestNoneIsAnEmptyCellOfNsys(t *testing.T) {
	const text = "GrdX,GrdY,GrdZ,BlkX,BlkY,BlkZ,Reg/Trd,StcSMem (MB),DymSMem (MB),Bytes (MB),Name\n" +
		"None,None,None,None,None,None,None,None,None,0.004,[CUDA memcpy HtoD]\n" +
		"2,2,2,8,8,4,16,0.000,0.000,None,None\n"
	entries, err := Read("l.csv", strings.NewReader(text))
	if err != nil || len(entries) != 1 || entries[0].Kernel != "None" || entries[0].Launch.Block.Size() != 256 {
		t.Errorf("got %+v, %v", entries, err)
	}
}

func TestNativeFilesNameTheirExport(t *testing.T) {
	for _, c := range []struct{ file, content, want string }{
		{file: "a.ncu-rep", content: "NVR\x00\x02\x00", want: "ncu -i a.ncu-rep --csv --print-units base"},
		{file: "my run", content: "NVR\x00\x02\x00", want: `ncu -i "my run" --csv`},
		{file: "a.nsys-rep", content: "NVIDIA Tegra Profiler Report 2", want: "--format csv a.nsys-rep"},
		{file: "a.qdrep", content: "\x01\x02\x03\x00\x04\x05", want: "nsys stats --report cuda_gpu_trace"},
		{file: "a.sqlite", content: sqliteMagic, want: "nsys stats --report cuda_gpu_trace --format csv a.sqlite"},
		{file: "a.nvvp", content: sqliteMagic, want: "nvprof -i a.nvvp --print-gpu-trace --csv"},
	} {
		if _, err := Read(c.file, strings.NewReader(c.content)); err == nil || !strings.Contains(err.Error(), c.want) {
			t.Errorf("%s: %v; want %q", c.file, err, c.want)
		}
	}
	if _, err := Read("a.nvprof", strings.NewReader("kernel,block_x\nk,32\n")); err != nil {
		t.Errorf("a list is refused for its extension: %v", err)
	}
}
