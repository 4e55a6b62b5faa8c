package buildlog

import (
	"bytes"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"golang.org/x/text/encoding/unicode"
	"pgregory.net/rapid"

	"github.com/launchfit/launchfit/internal/basics/testenv"
	"github.com/launchfit/launchfit/occupancy"
)

func kernelsOf(t interface{ Fatal(...any) }, text string) []*occupancy.Kernel {
	log, err := Read("build.log", strings.NewReader(text), nil)
	if err != nil {
		t.Fatal(err)
	}
	var kernels []*occupancy.Kernel
	for _, m := range log.Modules {
		for _, image := range m.Images {
			kernels = append(kernels, image.Kernels...)
		}
	}
	return kernels
}

// summary gives symbol, target, registers, shared memory, stack and spill stores of each kernel.
func summary(t *testing.T, text string) string {
	var lines []string
	for _, k := range kernelsOf(t, text) {
		line := fmt.Sprintf("%s %s %s %s %d %d", k.Symbol, k.Target, k.Registers, k.StaticSmem, k.Stack, k.SpillStores)
		if k.Stage != occupancy.Final {
			line += " " + k.Stage.String()
		}
		lines = append(lines, strings.ReplaceAll(line, "-1", "?"))
	}
	return strings.Join(lines, "; ")
}

func report(symbol, arch, usage string) string {
	return fmt.Sprintf("ptxas info    : Compiling entry function '%s' for '%s'\n"+
		"ptxas info    : Function properties for %[1]s\n"+
		"    8 bytes stack frame, 4 bytes spill stores, 12 bytes spill loads\nptxas info    : Used %[3]s\n", symbol,
		arch, usage)
}

func linkReport(symbol, usage, suffix string) string {
	return fmt.Sprintf("nvlink info    : Function properties for '%s':%s\nnvlink info    : used %s%[2]s\n", symbol,
		suffix, usage)
}

func dump(arch, usage string) string {
	return "Fatbin elf code:\n====\narch = " + arch + "\ncode version = [1,7]\n\n" +
		"Resource usage:\n Common:\n  GLOBAL:0\n Function k:\n  " + usage + " TEXTURE:0\n"
}

const helper = "ptxas info    : Function properties for k_worker\n" +
	"    96 bytes stack frame, 92 bytes spill stores, 92 bytes spill loads\n"

func TestForms(t *testing.T) {
	plain := report("k", "sm_53", "40 registers, 16 bytes smem")
	for name, c := range map[string]struct{ text, want string }{
		"newer fields": {report("k", "sm_90a",
			"168 registers, used 9 barriers, 72 bytes cumulative stack size, 36 bytes smem"), "k sm_90a 168 36 8 4"},
		"sums, no properties": {"ptxas info\t: Compiling entry function 'k'\n" +
			"ptxas info\t: Used 47 registers, 60+0 bytes lmem, 28+16 bytes smem\n",
			"k unknown 47 44 ? ?"},
		"device functions": {helper + plain + helper, "k sm_53 40 16 8 4"},
		"demangled": {report("void fold<float, 4>(float*, int)", "sm_80", "46 registers"),
			"void fold<float, 4>(float*, int) sm_80 46 0 8 4"},
		"curly quotes":     {strings.NewReplacer(" '", " ‘", "'", "’").Replace(plain), "k sm_53 40 16 8 4"},
		"usage line alone": {"ptxas : info : Used 45 registers, 384 bytes cmem[0]\n", " unknown 45 0 ? ?"},
		"starts and ends in mid-block": {plain[strings.Index(plain, "\n")+1:] +
			"ptxas info : Compiling entry function 'j' for 'sm_70'\n",
			"k unknown 40 16 8 4; j sm_70 0 to 255 0 to 49152 ? ? garbled"},
		"cut in a line":     {report("k", "sm_53", "40 registers, 81"), "k sm_53 40 0 to 49152 8 4 garbled"},
		"same symbol twice": {plain + report("k", "sm_53", "72 registers"), "k sm_53 40 16 8 4; k sm_53 72 0 8 4"},
		"linker alone":      {linkReport("k", "28 registers, 8 stack, 40 bytes smem", ""), "k unknown 28 40 8 ?"},
		"driver's link": {strings.ReplaceAll(linkReport("k$1", "28 registers, 0 stack, 0 bytes smem", ""),
			"nvlink ", ""), "k$1 unknown 28 0 0 ?"},
		"linked wins": {plain + linkReport("k", "177 registers, 16 stack, 64 bytes smem", ""),
			"k sm_53 177 64 16 4"},
		"reserved smem": {linkReport("k", "30 registers, 0 stack, 1028 bytes smem", " (target: sm_90)"),
			"k sm_90 30 4 0 ?"},
		"not in link": {plain + linkReport("j", "9 registers, 0 stack, 0 bytes smem", ""),
			"k sm_53 40 16 8 4; j unknown 9 0 0 ?"},
		"a callee's unit": {plain + "ptxas info : 0 bytes gmem\n" + helper,
			"k sm_53 40 to 255 16 to 49152 8 4 unlinked"},
		"after the link": {linkReport("j", "9 registers, 0 stack, 0 bytes smem", "") + "nvcc -dc k.cu\n" + plain,
			"j unknown 9 0 0 ?; k sm_53 40 to 255 16 to 49152 8 4 unlinked"},
		"link of another k": {plain + linkReport("k", "50 registers, 0 stack, 0 bytes smem", ""),
			"k sm_53 40 16 8 4; k sm_53 50 0 0 4"},
		"never linked": {"nvcc -dc k.cu\n" + plain, "k sm_53 40 to 255 16 to 49152 8 4 unlinked"},
		"unknown stack": {"ptxas warning : Stack size for entry function 'k' cannot be statically determined\n" +
			plain, "k sm_53 40 16 ? 4"},
		"cuobjdump":      {dump("sm_70", "REG:33 STACK:112 SHARED:2048 CONSTANT[0]:424"), "k sm_70 33 2048 112 ?"},
		"dump, reserved": {dump("sm_90", "REG:33 STACK:UNKNOWN SHARED:9248 CONSTANT[0]:424"), "k sm_90 33 8224 ? ?"},
		"dump, function": {dump("sm_70", "REG:33 STACK:0 SHARED:0"), ""},
		"bare cubin": {"Resource usage:\n Function a::k<1>(int):\n  REG:38 STACK:8 SHARED:4 CONSTANT[0]:532\n",
			"a::k<1>(int) unknown 38 4 8 ?"},
		"link for which target?": {plain + report("k", "sm_72", "8 registers") +
			linkReport("k", "177 registers, 0 stack, 0 bytes smem", ""),
			"k sm_53 40 to 255 16 to 49152 8 4 unlinked; k sm_72 8 to 255 0 to 49152 8 4 unlinked"},
	} {
		if got := summary(t, c.text); got != c.want {
			t.Errorf("%s: got %q, want %q", name, got, c.want)
		}
	}
}

func TestDecorationChangesNothing(t *testing.T) {
	for _, name := range []string{"zoo.log", "linked.log", "zoo.cuobjdump.txt"} {
		clean := string(testenv.Read(t, testenv.Path(t, "testdata/logs/"+name)))
		variants := []string{
			strings.ReplaceAll(clean, "\n", "\r\n"), strings.ReplaceAll(clean, "\n", "\r"),
			strings.ReplaceAll(clean, "\n", "\n\n"),
			"\uFEFF" + clean, strings.ReplaceAll(clean, "registers", "\x1b[1;32mregisters\x1b[0m"),
			regexp.MustCompile(" +").ReplaceAllString(clean, " "),
			testenv.Must(unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(clean)),
			testenv.Must(unicode.UTF16(unicode.BigEndian, unicode.IgnoreBOM).NewEncoder().String(clean)),
		}
		for _, prefix := range []string{"1>  ", "//1>", "      ", "> ", "#12 3.412 ", "2025-01-02T03:04:05.6789012Z "} {
			variants = append(variants, prefix+strings.ReplaceAll(clean, "\n", "\n"+prefix))
		}
		want := summary(t, clean)
		for _, text := range variants {
			if got := summary(t, text); got != want || want == "" {
				t.Errorf("%s as %.60q:\n got %s\nwant %s", name, text, got, want)
			}
		}
	}
}

func TestMixedLinesNeverGiveWrongUsage(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		type resources struct{ registers, smem, stack int }
		truth := map[string]resources{}
		var compilers [][]string
		for _, arch := range []string{"sm_53", "sm_62", "sm_72"}[:rapid.IntRange(2, 3).Draw(t, "compilers")] {
			var text string
			for _, name := range []string{"a", "b", "c"} {
				f := resources{8 + len(truth), 64 * len(truth), 8 * len(truth)}
				truth[name+arch] = f
				lines := report(name, arch, fmt.Sprintf("%d registers, %d bytes smem", f.registers, f.smem))
				text += strings.Replace(lines, " 8 bytes stack", fmt.Sprintf(" %d bytes stack", f.stack), 1)
				if rapid.Bool().Draw(t, "helper") {
					text += helper
				}
			}
			compilers = append(compilers, slices.Collect(strings.Lines(text)))
		}
		var mixed strings.Builder
		for len(compilers) > 0 {
			i := rapid.IntRange(0, len(compilers)-1).Draw(t, "turn")
			mixed.WriteString(compilers[i][0])
			if compilers[i] = compilers[i][1:]; len(compilers[i]) == 0 {
				compilers = slices.Delete(compilers, i, i+1)
			}
		}
		kernels := kernelsOf(t, mixed.String())
		if len(kernels) != len(truth) {
			t.Fatalf("%d kernels in\n%s", len(kernels), &mixed)
		}
		for _, k := range kernels {
			want := truth[k.Symbol+k.Target.String()]
			if want.registers < k.Registers.Min || want.registers > k.Registers.Max || want.smem < k.StaticSmem.Min ||
				want.smem > k.StaticSmem.Max ||
				k.Stack != occupancy.NotShown && k.Stack != want.stack {
				t.Fatalf("got %+v, want %+v, from\n%s", k, want, &mixed)
			}
		}
	})
}

func TestALogWithoutUsageSaysWhatToDo(t *testing.T) {
	for text, want := range map[string]string{
		"": "add --resource-usage",
		"nvcc warning : Resource usage is not shown as the final resource allocation is not done.\n": "link step",
		"ELF file    1: libblur.1.sm_90.cubin\n":                                                     "-res-usage",
		"ptxas error   : Entry function '_Z1kPf' uses too much shared data " +
			"(0xc400 bytes, 0xc000 max)\n": "k has 50,176 bytes",
		"nvlink error   : entry function 'k' with max regcount of 80 " +
			"calls function '_Z4stepf' with regcount of 96\n": "-maxrregcount=80",
	} {
		err := testenv.Must(Read("build.log", strings.NewReader(text), nil)).NoResourceUsage
		if err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%q: %v; want %q", text, err, want)
		}
	}
}

func TestAnAbsurdNumberNamesItsLine(t *testing.T) {
	_, err := Read("build.log", strings.NewReader(report("k", "sm_53", "99999999999999999999 registers")), nil)
	if err == nil || !strings.HasPrefix(err.Error(), "build.log:4: ") {
		t.Error(err)
	}
}

func FuzzRead(f *testing.F) {
	f.Add(report("k", "sm_53", "40 registers") + linkReport("k", "50 registers, 0 stack", " (target: sm_53)") + helper)
	f.Add("member a:b.o:\n" + dump("sm_90", "REG:33 STACK:0 SHARED:9248 CONSTANT[0]:424") + "PTX file 1: a.sm_53.ptx\n")
	f.Fuzz(func(t *testing.T, text string) {
		if _, err := Read("build.log", strings.NewReader(text), nil); err != nil &&
			!strings.HasPrefix(err.Error(), "build.log:") {
			t.Error(err)
		}
	})
}

// BenchmarkScaling reports the time for a log of 50,000 kernels over that for 5,000.
func BenchmarkScaling(b *testing.B) {
	var log []byte
	for i := range 50_000 {
		log = append(log, report(fmt.Sprintf("_Z11kernel%05dPf", i), "sm_53", "40 registers, 16 bytes smem")...)
	}
	timed := func(text []byte, times int) time.Duration {
		start := time.Now()
		for range times {
			testenv.Must(Read("build.log", bytes.NewReader(text), nil))
		}
		return time.Since(start) / time.Duration(times)
	}
	var small, large time.Duration
	for b.Loop() {
		small, large = small+timed(log[:len(log)/10], 10), large+timed(log, 1)
	}
	b.ReportMetric(float64(large)/float64(small), "x-for-10x")
}
