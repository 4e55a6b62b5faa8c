package proof

import (
	"errors"
	"fmt"

	"github.com/launchfit/launchfit/internal/analysis/proof/internal/term"
	"github.com/launchfit/launchfit/internal/analysis/proof/internal/trace"
	"github.com/launchfit/launchfit/internal/behavior"
	"github.com/launchfit/launchfit/internal/reading/ptx"
)

// A Prover proves the kernels of one module. It is not safe for concurrent use.
type Prover struct {
	module   *ptx.Module
	follower *trace.Follower
}

// New returns a prover for a module.
func New(m *ptx.Module) *Prover { return &Prover{module: m, follower: trace.NewFollower(m)} }

// Kernel returns a kernel's proofs for launches with one, two and three axes.
func (p *Prover) Kernel(f *ptx.Function) (proofs [3]behavior.Proof) {
	var k *kernel
	if obstacle := catch(func() { k = newKernel(p.follower.Follow(f)) }); obstacle != nil {
		failed := behavior.Proof{Obstacle: p.describe(obstacle)}
		return [3]behavior.Proof{failed, failed, failed}
	}
	for axis := range proofs {
		if axis == 0 || k.reads(axis, trace.ThreadIdx, trace.BlockDim, trace.BlockIdx, trace.GridDim) {
			proofs[axis] = p.prove(k, axis+1)
			continue
		}
		// One more axis that the kernel knows nothing of changes nothing, as long as its grid is the same.
		proofs[axis] = proofs[axis-1]
		if proofs[axis].Holds {
			proofs[axis].Axes[axis] = behavior.Axis{Unread: true, Limit: "it never reads blockIdx." + axisNames[axis]}
		}
	}
	return proofs
}

// prove tries blocks of any size first, and then blocks of whole warps.
func (p *Prover) prove(k *kernel, rank int) (proof behavior.Proof) {
	var obstacle *trace.Obstacle
	if !k.UsesWarps {
		obstacle = catch(func() { proof = p.attempt(k, k.launches(rank, false)) })
	}
	if k.UsesWarps || obstacle != nil && k.dividesThreadIdx {
		obstacle = catch(func() { proof = p.attempt(k, k.launches(rank, true)) })
	}
	if obstacle != nil {
		return behavior.Proof{Obstacle: p.describe(obstacle)}
	}
	return proof
}

// attempt returns the proof for one family of launches, or panics with an obstacle.
func (p *Prover) attempt(k *kernel, family launches) behavior.Proof {
	if family.layouts[0] == behavior.OneThread {
		panic(&trace.Obstacle{What: "it does not use threadIdx.x, so more threads would repeat each other's work"})
	}
	j := newJudge(k, family)
	for i := range k.Events {
		j.judgeEvent(i)
	}
	j.checkBarriers()

	proof := j.proof
	proof.Holds = true
	proof.WholeWarps = family.wholeWarps
	if k.NarrowGrid {
		proof.MaxBlocks = 1<<23 - 1
	}
	for axis, limit := range j.limits {
		if limit != nil {
			proof.Axes[axis].Limit = p.describe(limit)
		}
	}
	return proof
}

// catch returns the obstacle that a step has met, or nil.
func catch(step func()) (obstacle *trace.Obstacle) {
	defer func() {
		recovered := recover()
		err, _ := recovered.(error)
		switch {
		case recovered == nil, errors.As(err, &obstacle):
		case errors.Is(err, term.ErrTooLarge):
			obstacle = &trace.Obstacle{What: "it is too large to follow"}
		default:
			panic(recovered)
		}
	}()
	step()
	return nil
}

func (p *Prover) describe(o *trace.Obstacle) string {
	if place := p.module.Place(o.Position); place != "" {
		return fmt.Sprintf("%s (%s)", o.What, place)
	}
	return o.What
}
