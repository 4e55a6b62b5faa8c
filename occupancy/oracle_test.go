package occupancy_test

import (
	"bytes"
	"fmt"
	"math/rand/v2"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/launchfit/launchfit/devices"
	"github.com/launchfit/launchfit/internal/basics/testenv"
	"github.com/launchfit/launchfit/occupancy"
)

type oracleCase struct {
	device   *devices.Device
	kernel   occupancy.Kernel
	launch   occupancy.Launch
	carveout int
}

func seededCases(count int) []oracleCase {
	random := rand.New(rand.NewPCG(1, 2))
	var all []devices.Device
	for _, a := range devices.Archs() {
		all = append(all, devices.Generic(a))
	}
	// Sizes cluster near zero and at the limit, where the rounding matters.
	size := func(most int) int {
		sizes := []int{0, random.IntN(2048), random.IntN(most/8 + 1), random.IntN(most + 1),
			max(most-random.IntN(3), 0)}
		return sizes[random.IntN(len(sizes))]
	}
	cases := make([]oracleCase, count)
	for i := range cases {
		c := &cases[i]
		c.device, c.carveout = &all[i%len(all)], -1
		static := size(c.device.SmemPerBlock)
		c.kernel = occupancy.Kernel{
			Registers:  occupancy.Exactly(random.IntN(min(32<<random.IntN(4), c.device.MaxRegsPerThread) + 1)),
			StaticSmem: occupancy.Exactly(static), Barriers: occupancy.Exactly(random.IntN(17) * random.IntN(2)),
		}
		c.launch = launchOf(1+random.Int64N(64<<random.IntN(5)+8), 1)
		c.launch.SmemOptIn = random.IntN(2) == 0
		limit := []int{c.device.SmemPerBlock, c.device.SmemPerBlockOptIn}[random.IntN(2)]
		c.launch.DynamicSmem = int64(size(limit - static + 1))
		if random.IntN(3) == 0 {
			c.carveout = random.IntN(101)
			c.launch.Carveout = occupancy.PreferCarveout(c.carveout)
		}
	}
	return cases
}

func buildOracle(t testing.TB) string {
	oracle := filepath.Join(t.TempDir(), "oracle")
	testenv.Run(t, ".", "g++", "-O2", "-I", testenv.Toolkit(t, "include"), "testdata/oracle.cpp", "-o", oracle)
	return oracle
}

func askOracle(t testing.TB, oracle string, cases []oracleCase, args ...string) []string {
	var in bytes.Buffer
	for _, c := range cases {
		d, optIn := c.device, 0
		if c.launch.SmemOptIn {
			optIn = 1
		}
		fmt.Fprintln(&in, d.CC.Major(), d.CC.Minor(), d.MaxThreadsPerSM, d.RegsPerBlock, d.RegsPerSM, d.SmemPerBlock,
			d.SmemPerSM,
			d.SmemPerBlockOptIn, d.ReservedSmem, c.kernel.Registers, c.kernel.StaticSmem, c.kernel.Barriers,
			c.launch.Block.Size(), c.launch.DynamicSmem, optIn, c.carveout)
	}
	cmd := exec.CommandContext(t.Context(), oracle, args...)
	cmd.Stdin = &in
	return strings.Fields(string(testenv.Must(cmd.Output())))
}

func TestBlocksPerSMEqualTheToolkitsCalculator(t *testing.T) {
	cases := seededCases(260_000)
	answers := askOracle(t, buildOracle(t), cases)
	compared, resident, archs := 0, 0, map[devices.CC]bool{}
	for i, c := range cases {
		if answers[i] == "-1" {
			continue
		}
		got := occupancy.Evaluate(c.device, &c.kernel, &c.launch).BlocksPerSM
		if strconv.Itoa(got) != answers[i] {
			t.Fatalf("%s, kernel %+v, launch %+v: %d blocks, and the toolkit says %s", c.device, c.kernel, c.launch,
				got, answers[i])
		}
		compared, resident, archs[c.device.CC] = compared+1, resident+min(got, 1), true
	}
	t.Logf("compared %d launches on %d architectures; %d of them fit", compared, len(archs), resident)
	if resident < 100_000 || len(archs) < 24 {
		t.Error("too few launches were compared")
	}
}

// A kernel that wants every register gets the most that its launch bounds allow.
func TestRegisterLimitsEqualPtxas(t *testing.T) {
	dir, sizes := t.TempDir(), []int{128, 160, 288, 416, 544, 704, 800, 1024}
	source := fmt.Sprintf("#include %q\n", testenv.Path(t, "testdata/kernels/hungry.cuh"))
	for _, threads := range sizes {
		source += fmt.Sprintf("extern \"C\" __global__ void __launch_bounds__(%d, 1) k%[1]d(float* p) { "+
			"hungry<260>(p); }\n", threads)
	}
	testenv.Write(t, dir, "k.cu", source)
	known := strings.Fields(testenv.Nvcc(t, dir, "--list-gpu-code"))
	oldest := slices.MinFunc(known, func(a, b string) int {
		return testenv.Must(devices.ParseTarget(a)).Compare(testenv.Must(devices.ParseTarget(b)))
	})
	testenv.Nvcc(t, dir, "-ptx", "-arch="+oldest, "k.cu")
	report := regexp.MustCompile(`(?s)entry function 'k(\d+)'.*?Used (\d+) registers`)
	for _, name := range known {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			d := lookup(name)
			found := report.FindAllStringSubmatch(testenv.Run(t, dir, "ptxas", "-v", "-O1", "-arch="+name, "k.ptx",
				"-o", name+".cubin"), -1)
			if len(found) != len(sizes) {
				t.Fatalf("ptxas reported %d kernels", len(found))
			}
			for _, m := range found {
				// ptxas may leave a register or two of its last unit unused.
				threads, used := testenv.Must(strconv.Atoi(m[1])), testenv.Must(strconv.Atoi(m[2]))
				if want := occupancy.MaxRegisters(&d.Arch, threads); min((used+7)/8*8, 255) != want {
					t.Errorf("%d threads: ptxas uses %d registers, and the model allows %d", threads, used, want)
				}
			}
		})
	}
}

var sink occupancy.Result

// BenchmarkEvaluate also reports its time over that of cuda_occupancy.h at -O2 on the same launches.
func BenchmarkEvaluate(b *testing.B) {
	cases := slices.DeleteFunc(seededCases(1024), func(c oracleCase) bool {
		return c.device.CC == 107 || c.device.CC == 110
	})
	b.ReportAllocs()
	next := 0
	for b.Loop() {
		c := &cases[next]
		sink = occupancy.Evaluate(c.device, &c.kernel, &c.launch)
		if next++; next == len(cases) {
			next = 0
		}
	}
	ours := float64(b.Elapsed().Nanoseconds()) / float64(b.N)
	if _, err := exec.LookPath("nvcc"); err == nil {
		theirs := testenv.Must(strconv.ParseFloat(askOracle(b, buildOracle(b), cases, strconv.Itoa(b.N))[0], 64))
		b.ReportMetric(ours/theirs, "x-toolkit")
	}
}
