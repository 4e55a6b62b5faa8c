package proof_test

import (
	"fmt"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
	"testing"

	"github.com/launchfit/launchfit/internal/analysis/proof"
	"github.com/launchfit/launchfit/internal/basics/symbol"
	"github.com/launchfit/launchfit/internal/basics/testenv"
	"github.com/launchfit/launchfit/internal/behavior"
	"github.com/launchfit/launchfit/internal/reading/ptx"
)

// A sample is a kernel in testdata, with what the comments above it expect. testdata/README.md lists them.
type sample struct {
	name string
	// source is the kernel's definition, without those comments.
	source string
	// truth is the most that may be proven, and isRequired says that no less will do.
	truth      claim
	isRequired bool
	// weakerInDebug is true if a build with -G need not get that far.
	weakerInDebug bool
	// place is where the obstacle must be said to be, such as "guards.cu:12". It is empty if any place will do.
	place string
}

var (
	// kernelPattern matches comment lines, and then a kernel of CUDA or PTX down to the brace that closes it.
	kernelPattern = regexp.MustCompile(
		`(?m)((?:^//.*\n)*)(^(?:__global__ void|\.visible \.entry) (?:__launch_bounds__\(\d+\) )?(\w+)\((?s:.*?)^}\n)`)
	unprovenPattern = regexp.MustCompile(`^// unproven(?: on ([23]) axes)?(?:: (.+))?$`)
)

// readSamples returns the kernels of the files in testdata that match a pattern.
func readSamples(t testing.TB, pattern string) (samples []sample) {
	t.Helper()
	for _, path := range testenv.Must(filepath.Glob(filepath.Join("testdata", pattern))) {
		text := string(testenv.Read(t, path))
		for _, at := range kernelPattern.FindAllStringSubmatchIndex(text, -1) {
			s := sample{name: text[at[6]:at[7]], source: text[at[4]:at[5]]}
			if err := s.readComments(text[at[2]:at[3]]); err != nil {
				t.Fatalf("%s: %s: %v", path, s.name, err)
			}
			if mark := strings.Index(s.source, "// obstacle\n"); mark >= 0 {
				s.place = fmt.Sprintf("%s:%d", filepath.Base(path), 1+strings.Count(text[:at[4]+mark], "\n"))
			}
			samples = append(samples, s)
		}
	}
	if len(samples) == 0 {
		t.Fatalf("testdata/%s has no kernels", pattern)
	}
	return samples
}

func (s *sample) readComments(comments string) (err error) {
	for line := range strings.SplitSeq(comments, "\n") {
		key, value, _ := strings.Cut(line, ": ")
		switch unproven := unprovenPattern.FindStringSubmatch(line); {
		case key == "// proof" || key == "// at most":
			s.truth, err = parseClaim(value)
			s.isRequired = key == "// proof"
		case unproven != nil:
			rank, _ := strconv.Atoi(unproven[1])
			s.truth = claim{Proof: behavior.Proof{Obstacle: unproven[2]}, rank: max(rank, 1)}
		case line == "// weaker with -G":
			s.weakerInDebug = true
		}
	}
	if err == nil && s.truth.rank == 0 {
		return fmt.Errorf("no line of %q says what is expected", comments)
	}
	return err
}

// proofs holds each kernel's proofs for one to three axes, by its name.
type proofs map[string][3]behavior.Proof

func proveAll(t testing.TB, text []byte) proofs {
	t.Helper()
	module, err := ptx.Parse(text)
	if err != nil {
		t.Fatal(err)
	}
	prover := proof.New(module)
	all := proofs{}
	for _, f := range module.Functions {
		if f.Kernel {
			all[symbol.Short(symbol.NameOf(f.Name))] = prover.Kernel(f)
		}
	}
	return all
}

// of returns what is claimed for a kernel in launches with some number of axes.
func (p proofs) of(t testing.TB, name string, rank int) claim {
	t.Helper()
	byRank, exists := p[name]
	if !exists {
		t.Fatalf("the PTX has no kernel %s", name)
	}
	return claim{Proof: byRank[rank-1], rank: rank}
}

// compile returns the PTX of CUDA source, which may include the files in testdata.
func compile(t testing.TB, source string, flags ...string) []byte {
	t.Helper()
	dir := t.TempDir()
	testenv.Write(t, dir, "all.cu", source)
	testdata := testenv.Must(filepath.Abs("testdata"))
	testenv.Nvcc(t, dir, append([]string{"-ptx", "-w", "-I", testdata, "all.cu"}, flags...)...)
	return testenv.Read(t, filepath.Join(dir, "all.ptx"))
}

// including returns source that includes the files in testdata that match a pattern.
func including(pattern string) string {
	var source strings.Builder
	for _, path := range testenv.Must(filepath.Glob(filepath.Join("testdata", pattern))) {
		fmt.Fprintf(&source, "#include %q\n", filepath.ToSlash(testenv.Must(filepath.Rel("testdata", path))))
	}
	return source.String()
}
