package devices

import (
	"fmt"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/launchfit/launchfit/internal/basics/testenv"
)

func listed(text string) string {
	builds, err := ParseBuilds(text, Version{})
	if err != nil {
		return err.Error()
	}
	var lists []string
	for _, b := range builds {
		list := strings.NewReplacer("sm_", "", "compute_", "p", "[", "", "]", "").Replace(fmt.Sprint(b.Targets))
		if b.Open != "" {
			list += "?"
		}
		lists = append(lists, list)
	}
	return strings.Join(lists, " | ")
}

func TestSpellingsOfLists(t *testing.T) {
	for text, want := range map[string]string{
		"sm_72,compute_70": "p70 72", "8.6+PTX": "86 p86", "75-real;86-virtual": "75 p86", "3.5 3.7": "35 37", "Maxwell+Tegra": "53", "native": "?",
		"-arch=sm_90a": "p90 90a p90a", "-arch compute_80 -code sm_86": "86", "--gpu-architecture=compute_86": "p86",
		"-gencode arch=compute_100f,code=sm_103": "103f", `--generate-code=arch=compute_53,code=\"sm_53,compute_53\"`: "53 p53",
		"-gencode;arch=compute_70,code=[compute_70,sm_72]": "p70 72", "-arch=all-major": "50 60 70 80 90 100 120 p120",
		"nvcc -O3 -c a.cu": "52 p52", "nvcc -arch=sm_53 -c a.cu\nnvcc -arch=sm_62 -c b.cu\nnvcc a.o b.o": "53 p53 | 62 p62",
		"F += -gencode arch=compute_53,code=sm_53 \\\n -gencode arch=compute_62,code=sm_62\n# -gencode arch=compute_72,code=sm_72\n\tnvcc $(F) a.cu": "53 62",
		"clang++ --offload-arch=sm_70,sm_80 --cuda-include-ptx=sm_80 a.cu":                                                                           "70 80 p80",
		`cmake -DCMAKE_CUDA_ARCHITECTURES="70;86-real" -DX=1 ..`:                                                                                     "70 p70 86", "set(CMAKE_CUDA_ARCHITECTURES 53 62)": "53 p53 62 p62",
		"CMAKE_CUDA_ARCHITECTURES:STRING=75": "75 p75", "-DRPU_CUDA_ARCHITECTURES=80 -DCMAKE_CUDA_ARCHITECTURES=53": "80 p80",
		"-D CUDA_ARCH_BIN=5.3,8.6(8.0) -D CUDA_ARCH_PTX=8.6": "53 86 p86", "-DCUDA_ARCH_BIN=7.2 -DCUDA_GENERATION=Volta": "70",
		"--     NVIDIA GPU arch:   53 62\n--     NVIDIA PTX archs:\n": "53 62", "-DCUDA_ARCH_BIN=7.2 -DCUDA_ARCH_PTX= -DCUDA_GENERATION=": "72",
		"TORCH_CUDA_ARCH_LIST='Pascal;9.0a' pip install .": "60 61 p61 90a", "export TORCH_CUDA_ARCH_LIST=8.7": "87",
		"TF_CUDA_COMPUTE_CAPABILITIES=sm_70,compute_80": "70 80 p80", "TF_CUDA_COMPUTE_CAPABILITIES=8.0,12.0": "80 p80 120",
		`make computes="50 60"`: "50 p50 60 p60", "SMS ?= 50 60": "50 60 p60", "-DKokkos_ARCH_MAXWELL53=ON": "53 p53",
		"-DMXNET_CUDA_ARCH=5.3;7.2+PTX": "53 72 p72", "CUDA_ARCH_BIN=all": "?", "nvcc -cubin -arch=sm_86 k.cu": "86",
		"A = -arch=compute_86\nA = -arch=compute_61 # -arch=compute_75": "p61", "ifdef X\nA = -arch=sm_86\nendif": "?",
		"A = -arch=compute_61\nA += -gencode arch=compute_$(N),code=sm_$(N)": "p61?", "nvcc -gencode code=sm_86,arch=compute_86 k.cu": "86",
		"nvcc -x cu -arch=compute_86 -c a.cpp && nvcc -arch=compute_61 a.o":                                                                                "p86 | p61",
		"set(CMAKE_CUDA_ARCHITECTURES 61-real)\nlist(APPEND CMAKE_CUDA_ARCHITECTURES 86-real)\nset_property(TARGET a PROPERTY CUDA_ARCHITECTURES 75-real)": "75 | 61 86",
	} {
		if got := listed(text); got != want {
			t.Errorf("%q: got %q, want %q", text, got, want)
		}
	}
	for _, text := range []string{"-DCUDA_GENERATION=Foo -DCUDA_ARCH_BIN=8.6", `TORCH_CUDA_ARCH_LIST="7.5 bogus 8.6"`} {
		if got := listed(text); !strings.Contains(got, "is not an architecture") {
			t.Errorf("%q: %s", text, got)
		}
	}
	for _, text := range []string{"84", "-arch=sm_84", "-DCUDA_ARCH_BIN=8.4", "nvcc fatal : Unsupported gpu architecture 'compute_84'"} {
		if got := listed(text); !strings.Contains(got, "no GPU is sm_84") {
			t.Errorf("%q: %s", text, got)
		}
	}
}

func TestChoose(t *testing.T) {
	for _, c := range []struct{ device, cuda, images, want string }{
		{"4090", "", "sm_80 sm_86 sm_87 compute_89", "ok sm_86"}, {"nano", "", "sm_50 sm_52", "fails"}, {"nano", "", "sm_50 compute_50", "jit compute_50"},
		{"t4", "", "sm_72", "fails"}, {"orin", "", "sm_80", "unknown sm_80"}, {"orin", "12.6", "sm_80", "fails"}, {"orin", "13.2", "sm_86", "ok sm_86"},
		{"orin", "", "sm_80 compute_80", "jit compute_80"}, {"h100", "", "sm_90 sm_90a", "ok sm_90a"}, {"b200", "", "sm_90a compute_90a", "fails"},
		{"b300", "", "sm_100a sm_100f", "ok sm_100f"}, {"5090", "", "compute_100f", "fails"}, {"thor", "", "sm_101a", "ok sm_101a"},
		{"b300", "", "sm_101 compute_101f", "fails"}, {"gb10", "", "sm_120", "ok sm_120"},
	} {
		d := testenv.Must(Lookup(c.device))
		if c.cuda != "" {
			d.CUDA = testenv.Must(ParseVersion(c.cuda))
		}
		var images []Image
		for name := range strings.FieldsSeq(c.images) {
			images = append(images, Image{Target: testenv.Must(ParseTarget(name))})
		}
		choice := d.Choose(images)
		got := choice.Verdict.String()
		if choice.Index >= 0 {
			got += " " + images[choice.Index].Target.String()
		}
		if got != c.want {
			t.Errorf("%+v: got %s", c, got)
		}
	}
}

func TestEverySpellingReadsBackAndServesItsDevices(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		targets := rapid.SliceOfN(rapid.SampledFrom(Products()), 1, 4).Draw(t, "devices")
		opts := CoverOptions{Shortest: rapid.Bool().Draw(t, "shortest"), NoPTX: rapid.Bool().Draw(t, "no PTX")}
		coverage, err := Cover(targets, opts)
		if err != nil {
			t.Skip(err)
		}
		for _, system := range BuildSystems() {
			spelled, err := Spell(system, coverage.Targets)
			if err != nil && system == "findcuda" {
				continue
			}
			text := strings.Join(spelled, " ")
			read := testenv.Must(ParseBuilds(text, Version{}))[0].Targets
			if system != "make" && fmt.Sprint(read) != fmt.Sprint(coverage.Targets) {
				t.Fatalf("%s reads back as %v", text, read)
			}
			var images []Image
			for _, target := range read {
				images = append(images, Image{Target: target})
			}
			for _, d := range targets {
				if d.Choose(images).Verdict != LoadOK {
					t.Fatalf("%s does not serve %s", text, d)
				}
			}
		}
	})
}

func FuzzParseBuilds(f *testing.F) {
	f.Add("nvcc -gencode arch=compute_53,code=[sm_53,compute_53] -arch=all a.cu \\\n-DCUDA_ARCH_BIN='Volta 8.6(8.0)' SMS+=50 --offload-arch=sm_80")
	f.Fuzz(func(t *testing.T, text string) {
		if builds, err := ParseBuilds(text, Version{}); err == nil && len(builds) == 0 {
			t.Error("neither a list nor an error")
		}
	})
}
