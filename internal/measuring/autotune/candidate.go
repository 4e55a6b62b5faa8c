package autotune

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/launchfit/launchfit/internal/analysis/plan"
	"github.com/launchfit/launchfit/internal/analysis/resize"
	"github.com/launchfit/launchfit/internal/analysis/variants"
	"github.com/launchfit/launchfit/internal/compiler"
	"github.com/launchfit/launchfit/internal/measuring/race"
	"github.com/launchfit/launchfit/internal/measuring/worker"
	"github.com/launchfit/launchfit/internal/project/config"
	"github.com/launchfit/launchfit/internal/project/measurements"
	"github.com/launchfit/launchfit/occupancy"
	"github.com/launchfit/launchfit/tuner"
)

// A candidate is a variant at a block, compiled and ready to run. The methods that make one may be called concurrently.
type candidate struct {
	race.Entry
	recipe variants.Recipe
	// obstacle is the reason for its rejection if it cannot run. The fields below may then be zero.
	obstacle string
	// needsCap is true if the obstacle is too many registers.
	needsCap bool

	// at has all the kernels of the rule, and kernel is the one to run.
	at     plan.Placement
	kernel *occupancy.Kernel
	code   worker.Variant
}

// launch returns the candidate as the worker knows it.
func (c *candidate) launch() worker.Launch {
	if c.Variant.Code == "" {
		return worker.Launch{Config: c.Launch}
	}
	// Variants with the same code may have other scalars, so the key has the parameters too.
	return worker.Launch{Config: c.Launch, Variant: c.String()}
}

// compilePoint returns the candidate of a point.
func (t *task) compilePoint(ctx context.Context, p variants.Point) (*candidate, error) {
	rule, _, err := t.rule.At(p.Values)
	if err != nil {
		return nil, err
	}
	return t.compileToLaunch(ctx, rule, p.Block)
}

// compileToLaunch is compile without a cap of its own choice, unless only that lets the block launch.
func (t *task) compileToLaunch(ctx context.Context, rule *config.Rule, block occupancy.Dim3) (*candidate, error) {
	c, err := t.compile(ctx, t.recipe.With(rule, rule.Caps.Fixed), block)
	if err != nil || !c.needsCap {
		return c, err
	}
	if caps := variants.CapsToLaunch(rule.Caps, t.recipe.Device, block); len(caps) > 0 {
		return t.compile(ctx, t.recipe.With(rule, caps[0]), block)
	}
	return c, nil
}

// compileAgain returns the candidate of a timing whose variant the rule allows. The compiler's cache mostly has it.
func (t *task) compileAgain(ctx context.Context, timed tuner.Candidate) (*candidate, error) {
	rule, maxRegisters, ok := variants.FromParams(t.rule, timed.Variant.Params.Values())
	if !ok {
		return nil, fmt.Errorf("the rule does not allow %s", timed)
	}
	return t.compile(ctx, t.recipe.With(rule, maxRegisters), timed.Block)
}

const compilesTooLong = measurements.DoesNotCompile + "the compiler was stopped at its time limit"

// compile builds a variant, and judges its launch at a block.
func (t *task) compile(ctx context.Context, recipe variants.Recipe, block occupancy.Dim3) (*candidate, error) {
	c := &candidate{recipe: recipe}
	c.Block = block
	c.Variant.Params = tuner.NewParams(recipe.Params())
	build, err := t.maker.Build(ctx, recipe)
	if rejection, ok := errors.AsType[*variants.Rejection](err); ok {
		c.obstacle = measurements.DoesNotCompile + rejection.Reason
		return c, nil
	}
	// If this ended the search, a run that resumes it would come to the same variant again.
	if errors.Is(err, compiler.ErrTimeLimit) && ctx.Err() == nil {
		c.obstacle = compilesTooLong
		return c, nil
	}
	if err != nil {
		return nil, err
	}
	c.Variant.Code = build.Hash
	if mismatch := t.chooseKernel(c, build); mismatch != nil {
		c.obstacle = measurements.DoesNotLaunch + mismatch.Error()
		return c, nil //nolint:nilerr // It concerns only this variant.
	}
	return c, t.judgeLaunch(c)
}

// chooseKernel finds the one kernel of a build to run, and checks that it takes the arguments.
func (t *task) chooseKernel(c *candidate, build *variants.Build) (err error) {
	program, binding := variants.Bind(build)
	c.at = binding.On(program.On(*build.Device))
	index := slices.IndexFunc(build.Kernels, func(k *occupancy.Kernel) bool {
		return t.recorded != nil && k.Symbol == t.recorded.Symbol
	})
	if index < 0 {
		k, err := c.at.KernelToTime(program)
		if err != nil {
			return err
		}
		index = slices.IndexFunc(build.Kernels, func(other *occupancy.Kernel) bool { return other.Symbol == k.Symbol })
	}
	c.kernel = build.Kernels[index]
	c.code.Symbol = c.kernel.Symbol
	if build.Cubins == nil {
		c.code.Code = t.given.Loaded.CodeOf(c.kernel)
	} else {
		c.code.Code = build.Cubins[index]
	}
	if t.recorded != nil {
		return checkRecordedParams(c.kernel, t.recorded.Snapshot)
	}
	c.code.Scalars, err = scalarsOf(build.Rule, c.kernel)
	return err
}

// judgeLaunch sets a candidate's launch, and its obstacle if that would fail or go beyond the kernel's proof.
func (t *task) judgeLaunch(c *candidate) error {
	shape, launch, err := c.at.LaunchAnyway(c.Block)
	if err != nil {
		return err
	}
	if t.recorded != nil {
		launch.Cluster = t.recorded.Snapshot.Config.Cluster
		launch.ClusterOptIn = t.recorded.Snapshot.Config.ClusterOptIn
	}
	c.Launch = launch

	result := c.at.Evaluate(&launch)
	// The reference block is known to be right, and is tried even if PTX leaves in doubt whether it launches.
	isVouchedFor := c.Block == t.referenceBlock()
	isInDoubt := result.Verdict == occupancy.Unknown && !isVouchedFor
	if result.Verdict == occupancy.Fails || isInDoubt {
		c.obstacle = measurements.DoesNotLaunch + whyNotLaunching(&c.at, &launch, result.Verdict)
		c.needsCap = result.Cause == occupancy.TooManyRegisters
		return nil
	}
	if t.rule.Exact || isVouchedFor {
		return nil
	}
	if limits := t.limitsOf(c); !limits.Admit(&shape, launch.Grid, c.at.Problem) {
		c.obstacle = measurements.DoesNotLaunch + "the block is outside the conditions of the kernel's proof"
	}
	return nil
}

func whyNotLaunching(at *plan.Placement, launch *occupancy.Launch, verdict occupancy.Verdict) string {
	worst := slices.IndexFunc(at.Kernels, func(k *occupancy.Kernel) bool {
		return occupancy.Evaluate(at.Device(), k, launch).Verdict == verdict
	})
	return occupancy.Explain(at.Device(), at.Kernels[worst], launch).Reason
}

// limitsOf returns what the proofs of a candidate's kernels need of a block. Comparing buffers does not show a write
// beyond them, so no other block is tried.
func (t *task) limitsOf(c *candidate) resize.Limits {
	return resize.JudgeFree(c.recipe.Rule, t.rank(), c.at.Kernels).Limits
}
