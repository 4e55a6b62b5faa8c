package variants

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"sync"
	"sync/atomic"

	"github.com/launchfit/launchfit/internal/basics/scratch"
	"github.com/launchfit/launchfit/internal/basics/textfile"
	"github.com/launchfit/launchfit/internal/compiler"
	"github.com/launchfit/launchfit/internal/project/measurements"
	"github.com/launchfit/launchfit/occupancy"
	"github.com/launchfit/launchfit/occupancy/input"
)

// A Maker builds variants. It looks for a compiler when it first needs one. Its methods may be called concurrently.
type Maker struct {
	cuda, ptx func() (compiler.Compiler, error)
	// compiled and cached count the outputs that were made, and those that the cache had.
	compiled, cached atomic.Int64
	// files has the path of each source and header as a key.
	files sync.Map
}

// NewMaker returns a Maker for this machine's compilers.
func NewMaker(ctx context.Context) *Maker {
	return &Maker{
		cuda: sync.OnceValues(func() (compiler.Compiler, error) { return compiler.ForCUDA(ctx) }),
		ptx:  sync.OnceValues(func() (compiler.Compiler, error) { return compiler.ForPTX(ctx) }),
	}
}

// Counts returns how many builds were compiled so far, and how many came from the cache.
func (m *Maker) Counts() (compiled, cached int) { return int(m.compiled.Load()), int(m.cached.Load()) }

// Files returns the sorted paths of the sources and headers of all builds so far.
func (m *Maker) Files() (paths []string) {
	for path := range m.files.Range {
		paths = append(paths, path.(string))
	}
	slices.Sort(paths)
	return paths
}

// A Rejection is the error for a variant that cannot be built, where others may be.
type Rejection struct{ Reason string }

func (r *Rejection) Error() string { return r.Reason }

// Build compiles a variant, unless it is the input's own code.
func (m *Maker) Build(ctx context.Context, r Recipe) (*Build, error) {
	b := &Build{Recipe: r}
	var err error
	switch {
	case r.Rule.Source != nil:
		err = m.buildSource(ctx, b)
	case r.MaxRegisters > 0:
		err = m.buildCapped(ctx, b)
	default:
		b.Kernels = r.own
		return b, nil
	}
	if refusal, ok := errors.AsType[*compiler.Refusal](err); ok {
		return nil, &Rejection{Reason: refusal.Error()}
	}
	if err != nil {
		return nil, err
	}
	var hashes []string
	for _, k := range b.Kernels {
		hashes = append(hashes, k.CodeHash)
	}
	b.Hash = measurements.Hash(hashes)
	return b, nil
}

func (m *Maker) buildSource(ctx context.Context, b *Build) error {
	source := b.Rule.Source
	if _, err := os.Stat(source.File()); err != nil {
		return b.Rule.Errorf("source", "%w", textfile.FileError(source.File(), err))
	}
	output, err := m.compile(ctx, m.cuda, b, compiler.Job{
		File:    source.Path,
		Dir:     source.Dir,
		Flags:   source.Flags,
		Macros:  b.Rule.Macros(),
		Virtual: b.Virtual,
	})
	if err != nil {
		return err
	}
	b.files = output.Files
	program, err := readOutput(output)
	if err != nil {
		return err
	}
	symbols, err := program.Match(b.Rule.Match)
	if err != nil {
		return &Rejection{Reason: fmt.Sprintf("in %s, %v%s", source.Path, err, instantiationHint(program))}
	}
	for _, k := range program.Kernels() {
		if !k.Target.PTX && slices.Contains(symbols, k.Symbol) {
			b.add(*k, output, source.File())
		}
	}
	return nil
}

func instantiationHint(p *input.Program) string {
	if len(p.Kernels()) > 0 {
		return ""
	}
	return "; a template needs an instance, as in template __global__ void gemm<TILE>(...);"
}

// buildCapped compiles the PTX of each of the input's kernels.
func (m *Maker) buildCapped(ctx context.Context, b *Build) error {
	for _, own := range b.own {
		output, err := m.compile(ctx, m.ptx, b, compiler.Job{Source: own.Behavior.Source.Text, Entry: own.Symbol})
		if err != nil {
			return err
		}
		program, err := readOutput(output)
		if err != nil {
			return err
		}
		kernels := program.Kernels()
		i := slices.IndexFunc(kernels, func(k *occupancy.Kernel) bool { return k.Symbol == own.Symbol })
		if i < 0 {
			return fmt.Errorf("the compiler's output lacks %s", own.Name)
		}
		capped := *kernels[i]
		capped.Behavior = own.Behavior
		capped.Virtual = cmp.Or(own.Virtual, b.Virtual)
		b.add(capped, output, own.Source)
	}
	return nil
}

// compile completes a job from a build's recipe, and runs it.
func (m *Maker) compile(
	ctx context.Context, find func() (compiler.Compiler, error), b *Build, job compiler.Job,
) (*compiler.Output, error) {
	c, err := find()
	if err != nil {
		return nil, fmt.Errorf("rule %s needs a compiler: %w", b.Rule.Name, err)
	}
	job.Target = b.Target
	job.MaxRegisters = b.MaxRegisters
	output, err := c.Compile(ctx, job)
	switch {
	case err != nil:
		return nil, fmt.Errorf("rule %s: %w", b.Rule.Name, err)
	case output.FromCache:
		m.cached.Add(1)
	default:
		m.compiled.Add(1)
	}
	for _, path := range output.Files {
		m.files.LoadOrStore(path, nil)
	}
	return output, nil
}

// readOutput reads a compiler's cubin like any other input, with its PTX beside it for the analysis.
func readOutput(output *compiler.Output) (*input.Program, error) {
	dir, remove, err := scratch.Dir()
	if err != nil {
		return nil, err
	}
	defer remove()
	paths := []string{filepath.Join(dir, "variant.cubin")}
	err = os.WriteFile(paths[0], output.Cubin, 0o600)
	if err == nil && output.PTX != nil {
		paths = append(paths, filepath.Join(dir, "variant.ptx"))
		err = os.WriteFile(paths[1], output.PTX, 0o600)
	}
	if err != nil {
		return nil, err
	}
	return input.Read(paths, input.Options{})
}
