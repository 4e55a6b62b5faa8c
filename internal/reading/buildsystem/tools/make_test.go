package tools

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/launchfit/launchfit/devices"
	"github.com/launchfit/launchfit/internal/basics/testenv"
)

const (
	topMakefile = `SMS = 61 86
export GPUS = $(foreach sm,$(SMS),-gencode arch=compute_$(sm),code=sm_$(sm))
UNUSED = -arch=sm_75

app: a.o
	@echo "to add a T4: nvcc $(UNUSED) a.cu"
	$(MAKE) -C lib
	nvcc -o $@ a.o lib/b.o $$(pkg-config --libs opencv4)

a.o: a.cu
	nvcc -M $< > a.d
	@echo nvcc $<; nvcc -O2 \
	    $(GPUS) \
	    -c $< -o $@
`
	libMakefile = `b.o: b.cu
	@printf '%s\n' "nvcc $<" && cd . && nvcc $(GPUS) -gencode arch=compute_90,code=sm_90 -c $<
`
)

func TestWhatMakePrintsIsRead(t *testing.T) {
	dir := t.TempDir()
	testenv.Write(t, dir, "Makefile", topMakefile)
	testenv.Write(t, dir, "lib/Makefile", libMakefile)
	testenv.Write(t, dir, "a.cu", "")
	testenv.Write(t, dir, "lib/b.cu", "")
	printed := testenv.Run(t, dir, "make", "-n")
	var got []string
	for _, b := range testenv.Must(devices.ParseBuilds(printed, devices.Version{})) {
		got = append(got, fmt.Sprint(b.Targets, b.Open))
	}
	if want := []string{"[sm_61 sm_86]", "[sm_61 sm_86 sm_90]"}; !slices.Equal(got, want) {
		t.Errorf("got %q, want %q, from\n%s", got, want, printed)
	}
}

// randomMakefile assigns three variables in several ways, partly under conditions on X and Y.
func randomMakefile(random *rand.Rand) string {
	names := []string{"A", "B", "C"}
	text := pick(random, "A =\nB =\nC =\n", "A =\n")
	for range 2 + random.IntN(5) {
		i := random.IntN(len(names))
		sm := pick(random, "61", "75", "86")
		value := pick(random, "-O2", "-arch=sm_"+sm, fmt.Sprintf("-gencode arch=compute_%s,code=sm_%[1]s", sm))
		if later := names[i+1:]; len(later) > 0 && random.IntN(2) == 0 {
			value += " $(" + pick(random, later...) + ")" // Referring only to later names avoids cycles.
		}
		line := pick(random, "", "", "", "", "override ", "app: ") + names[i] +
			pick(random, " = ", " := ", " += ", " ?= ")
		condition := pick(random, "%s\n", "%s\n", "ifdef X\n%s\nendif\n", "ifdef Y\nelse\n%s\nendif\n")
		text += fmt.Sprintf(condition, line+value)
	}
	return text + "app: a.cu\n\tnvcc $(A) $(B) -o $@ $<\n"
}

func TestWhatAMakefileIsSureToBuildIsBuiltUnderEveryCondition(t *testing.T) {
	const makefiles = 150
	dir := t.TempDir()
	testenv.Write(t, dir, "a.cu", "")
	random := rand.New(rand.NewPCG(3, 4))
	complete := 0
	for range makefiles {
		text := randomMakefile(random)
		testenv.Write(t, dir, "Makefile", text)
		read := testenv.Must(devices.ParseBuilds(text, devices.Version{}))[0]
		if read.Open == "" {
			complete++
		}
		for _, conditions := range []string{"", "X=1", "Y=1", "X=1 Y=1"} {
			printed := testenv.Run(t, dir, "make", strings.Fields("-n "+conditions)...)
			built := testenv.Must(devices.ParseBuilds(printed, devices.Version{}))[0].Targets
			isMissing := func(target devices.Target) bool { return !slices.Contains(built, target) }
			claimsTooLittle := read.Open == "" && len(read.Targets) < len(built)
			if slices.ContainsFunc(read.Targets, isMissing) || claimsTooLittle {
				t.Fatalf("read %+v, but make %s builds %v:\n%s", read, conditions, built, text)
			}
		}
	}
	if complete < makefiles/10 {
		t.Errorf("only %d of %d Makefiles were read as complete", complete, makefiles)
	}
}
