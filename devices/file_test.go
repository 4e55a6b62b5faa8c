package devices

import (
	"reflect"
	"strings"
	"testing"
)

const pastedQuery = `# Detected 2 CUDA Capable device(s)
#
# Device 0: “Orin”
#	CUDA Driver Version / Runtime Version 11.4 / 11.4
#   CUDA Capability Major/Minor version number:    8.7
MapSMtoCores for SM 8.7 is undefined.  Default to use 128 Cores/SM
#   (008) Multiprocessors, (128) CUDA Cores/MP:    1024 CUDA Cores
#   Memory Clock rate:                             13 Mhz
#   L2 Cache Size:                                 2,097,152 bytes
#   Total number of registers available per block: 32768
#   Supports Cooperative Kernel Launch:            No
# Device 1: "A GPU of the future"
#   CUDA Capability Major/Minor version number:    13.0
#   (020) Multiprocessors x (192) CUDA Cores/MP:
#   Maximum number of threads per multiprocessor:  1024
`

func TestDeviceQuery(t *testing.T) {
	found, err := Parse("query.txt", pastedQuery)
	if err != nil || len(found) != 2 {
		t.Fatal(found, err)
	}
	if d := found[0]; d.Name != "Orin" || d.CC != 87 || d.SMs != 8 || d.L2 != 2<<20 || d.RegsPerBlock != 32768 ||
		d.CooperativeLaunch || d.CUDA != (Version{11, 4}) || d.SmemPerBlockOptIn != 166912 {
		t.Errorf("the first device is %+v", d)
	}
	if d := found[1]; d.CC != 130 || d.SMs != 20 || d.MaxThreadsPerSM != 1024 || !d.Provisional {
		t.Errorf("the second device is %+v", d)
	}
	for _, d := range found {
		if again, err := Parse("saved.toml", d.TOML()); err != nil || !reflect.DeepEqual(again[0], d) {
			t.Errorf("%s\nreads back as %+v, %v", d.TOML(), again, err)
		}
	}
}

func TestDeviceFile(t *testing.T) {
	found, err := Parse("boards/robot.toml", "base = \"agx-orin\"\nsm_count = 6\ncuda = 12.0\n")
	if err != nil || found[0].Name != "robot" || found[0].VisibleSMs() != 6 || found[0].Bandwidth != 204.8 ||
		found[0].CUDA != (Version{12, 0}) {
		t.Errorf("got %+v, %v", found, err)
	}
	for text, want := range map[string]string{
		"cc = 8.7\nsm_cuont = 4":                "d.toml:2: sm_cuont: unknown key; did you mean sm_count?",
		"cc = 8.7\nsm_count = 0":                "d.toml:2: sm_count: 0 is not from 1",
		"\ncc = 8.4":                            "d.toml:2: cc: no GPU is sm_84",
		"name = 'x'":                            "needs a compute capability",
		"cc = 8.7\nversion = 2":                 "d.toml:2: version: this launchfit reads version 1",
		"cc = 8.7\nregs_per_block = 99999":      "more than regs_per_sm",
		"cc = 8.7\nbase = 'nano'":               "contradicts the base",
		strings.Repeat(pastedQuery, maxQueried): "limit of 256 devices",
		"cc = ":                                 "d.toml:1:",
	} {
		if _, err := Parse("d.toml", text); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%q: %v; want %q", text, err, want)
		}
	}
}

func FuzzParse(f *testing.F) {
	f.Add(pastedQuery)
	f.Add("version = 1\ncc = \"8.7\"\nsm_count = 4\nsmem_per_sm = 65536\nbandwidth = 1e3\n")
	f.Fuzz(func(t *testing.T, text string) {
		found, _ := Parse("d.toml", text)
		for _, d := range found {
			if _, err := Parse("again.toml", d.TOML()); err != nil {
				t.Errorf("%s\ndoes not read back: %v", d.TOML(), err)
			}
		}
	})
}
