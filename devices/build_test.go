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
	for _, c := range []struct{ text, want string }{
		{text: "sm_72,compute_70", want: "p70 72"},
		{text: "8.6+PTX", want: "86 p86"},
		{text: "75-real;86-virtual", want: "75 p86"},
		{text: "3.5 3.7", want: "35 37"},
		{text: "Maxwell+Tegra", want: "53"},
		{text: "native", want: "?"},
		{text: "-arch=sm_90a", want: "p90 90a p90a"},
		{text: "-arch compute_80 -code sm_86", want: "86"},
		{text: "--gpu-architecture=compute_86", want: "p86"},
		{text: "-gencode arch=compute_100f,code=sm_103", want: "103f"},
		{text: `--generate-code=arch=compute_53,code=\"sm_53,compute_53\"`, want: "53 p53"},
		{text: "-gencode;arch=compute_70,code=[compute_70,sm_72]", want: "p70 72"},
		{text: "-arch=all-major", want: "50 60 70 80 90 100 120 p120"},
		{text: "nvcc -O3 -c a.cu", want: "52 p52"},
		{text: "nvcc -arch=sm_53 -c a.cu\nnvcc -arch=sm_62 -c b.cu\nnvcc a.o b.o", want: "53 p53 | 62 p62"},
		{
			text: "F += -gencode arch=compute_53,code=sm_53 \\\n" +
				" -gencode arch=compute_62,code=sm_62\n" +
				"# -gencode arch=compute_72,code=sm_72\n" +
				"\tnvcc $(F) a.cu",
			want: "53 62",
		},
		{text: "clang++ --offload-arch=sm_70,sm_80 --cuda-include-ptx=sm_80 a.cu", want: "70 80 p80"},
		{text: `cmake -DCMAKE_CUDA_ARCHITECTURES="70;86-real" -DX=1 ..`, want: "70 p70 86"},
		{text: "set(CMAKE_CUDA_ARCHITECTURES 53 62)", want: "53 p53 62 p62"},
		{text: "CMAKE_CUDA_ARCHITECTURES:STRING=75", want: "75 p75"},
		{text: "-DRPU_CUDA_ARCHITECTURES=80 -DCMAKE_CUDA_ARCHITECTURES=53", want: "80 p80"},
		{text: "-D CUDA_ARCH_BIN=5.3,8.6(8.0) -D CUDA_ARCH_PTX=8.6", want: "53 86 p86"},
		{text: "-DCUDA_ARCH_BIN=7.2 -DCUDA_GENERATION=Volta", want: "70"},
		{text: "--     NVIDIA GPU arch:   53 62\n--     NVIDIA PTX archs:\n", want: "53 62"},
		{text: "-DCUDA_ARCH_BIN=7.2 -DCUDA_ARCH_PTX= -DCUDA_GENERATION=", want: "72"},
		{text: "TORCH_CUDA_ARCH_LIST='Pascal;9.0a' pip install .", want: "60 61 p61 90a"},
		{text: "export TORCH_CUDA_ARCH_LIST=8.7", want: "87"},
		{text: "TF_CUDA_COMPUTE_CAPABILITIES=sm_70,compute_80", want: "70 80 p80"},
		{text: "TF_CUDA_COMPUTE_CAPABILITIES=8.0,12.0", want: "80 p80 120"},
		{text: `make computes="50 60"`, want: "50 p50 60 p60"},
		{text: "SMS ?= 50 60", want: "50 60 p60"},
		{text: "-DKokkos_ARCH_MAXWELL53=ON", want: "53 p53"},
		{text: "-DMXNET_CUDA_ARCH=5.3;7.2+PTX", want: "53 72 p72"},
		{text: "CUDA_ARCH_BIN=all", want: "?"},
		{text: "nvcc -cubin -arch=sm_86 k.cu", want: "86"},
		{text: "A = -arch=compute_86\nA = -arch=compute_61 # -arch=compute_75", want: "p61"},
		{text: "ifdef X\nA = -arch=sm_86\nendif", want: "?"},
		{text: "A = -arch=compute_61\nA += -gencode arch=compute_$(N),code=sm_$(N)", want: "p61?"},
		{text: "nvcc -gencode code=sm_86,arch=compute_86 k.cu", want: "86"},
		{text: "nvcc -x cu -arch=compute_86 -c a.cpp && nvcc -arch=compute_61 a.o", want: "p86 | p61"},
		{
			text: "set(CMAKE_CUDA_ARCHITECTURES 61-real)\n" +
				"list(APPEND CMAKE_CUDA_ARCHITECTURES 86-real)\n" +
				"set_property(TARGET a PROPERTY CUDA_ARCHITECTURES 75-real)",
			want: "75 | 61 86",
		},
	} {
		if got := listed(c.text); got != c.want {
			t.Errorf("%q: got %q, want %q", c.text, got, c.want)
		}
	}
	for _, text := range []string{"-DCUDA_GENERATION=Foo -DCUDA_ARCH_BIN=8.6", `TORCH_CUDA_ARCH_LIST="7.5 bogus 8.6"`} {
		if got := listed(text); !strings.Contains(got, "is not an architecture") {
			t.Errorf("%q: %s", text, got)
		}
	}
	for _, text := range []string{
		"84", "-arch=sm_84", "-DCUDA_ARCH_BIN=8.4", "nvcc fatal : Unsupported gpu architecture 'compute_84'",
	} {
		if got := listed(text); !strings.Contains(got, "no GPU is sm_84") {
			t.Errorf("%q: %s", text, got)
		}
	}
}

// The reader of lists decides by the compute capability which suffixes exist, and the loading rules by archs.toml.
func TestFamilyTargetsExistWhereTheCatalogueHasAFamily(t *testing.T) {
	for _, a := range Archs() {
		_, err := ParseBuilds(a.CC.String()+"f", Version{})
		if hasFamily := a.loading.TargetFamily != 0; hasFamily != (err == nil) {
			t.Errorf("%sf: target_family is %d, and reading it gives error %v", a.CC, a.loading.TargetFamily, err)
		}
	}
}

func TestBuildReaderFollowsAToolkitThatChanges(t *testing.T) {
	var r BuildReader
	for _, toolkit := range []Version{{Major: 10, Minor: 2}, {}, {Major: 13}} {
		r.Toolkit = toolkit
		if err := r.ReadLine("nvcc -c a.cu"); err != nil {
			t.Fatal(err)
		}
	}
	var got []string
	for _, b := range testenv.Must(r.Builds()) {
		got = append(got, fmt.Sprint(b.Targets))
	}
	if want := "[sm_30 compute_30] [sm_52 compute_52] [sm_75 compute_75]"; strings.Join(got, " ") != want {
		t.Errorf("got %s, want %s", got, want)
	}
}

func TestChoose(t *testing.T) {
	for _, c := range []struct{ device, cuda, images, want string }{
		{device: "4090", images: "sm_80 sm_86 sm_87 compute_89", want: "ok sm_86"},
		{device: "nano", images: "sm_50 sm_52", want: "fails"},
		{device: "nano", images: "sm_50 compute_50", want: "jit compute_50"},
		{device: "t4", images: "sm_72", want: "fails"},
		{device: "orin", images: "sm_80", want: "unknown sm_80"},
		{device: "orin", cuda: "12.6", images: "sm_80", want: "fails"},
		{device: "orin", cuda: "13.2", images: "sm_86", want: "ok sm_86"},
		{device: "orin", images: "sm_80 compute_80", want: "jit compute_80"},
		{device: "h100", images: "sm_90 sm_90a", want: "ok sm_90a"},
		{device: "b200", images: "sm_90a compute_90a", want: "fails"},
		{device: "b300", images: "sm_100a sm_100f", want: "ok sm_100f"},
		{device: "5090", images: "compute_100f", want: "fails"},
		{device: "thor", images: "sm_101a", want: "ok sm_101a"},
		{device: "b300", images: "sm_101 compute_101f", want: "fails"},
		{device: "gb10", images: "sm_120", want: "ok sm_120"},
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
			if err != nil && (system == "findcuda" || system == "torch") {
				continue
			}
			text := strings.Join(spelled, " ")
			read := testenv.Must(ParseBuilds(text, Version{}))[0].Targets
			showsPTX := system != "make" && system != "nvhpc"
			if showsPTX && fmt.Sprint(read) != fmt.Sprint(coverage.Targets) {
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
	f.Add("nvcc -gencode arch=compute_53,code=[sm_53,compute_53] -arch=all a.cu \\\n" +
		"-DCUDA_ARCH_BIN='Volta 8.6(8.0)' SMS+=50 --offload-arch=sm_80")
	f.Fuzz(func(t *testing.T, text string) {
		if builds, err := ParseBuilds(text, Version{}); err == nil && len(builds) == 0 {
			t.Error("neither a list nor an error")
		}
	})
}
