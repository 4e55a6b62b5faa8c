package worker

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os/exec"
	"time"

	"github.com/launchfit/launchfit/internal/project/measurements"
	"github.com/launchfit/launchfit/internal/project/recording"
)

// A Fault is a launch that failed, crashed the worker or ran out of time, or whose code does not load.
type Fault string

func (f Fault) Error() string { return string(f) }

// A damagedError is a [recording.ErrDamaged] that the worker has met.
type damagedError string

func (e damagedError) Error() string { return string(e) }
func (e damagedError) Unwrap() error { return recording.ErrDamaged }

// loadLimit is long, because the driver may have to compile PTX.
const loadLimit = 10 * time.Minute

// A Client keeps a worker running with a job loaded. After a Fault, its next call starts another worker.
type Client struct {
	// Start returns a command that runs Serve on its standard streams.
	Start func() *exec.Cmd
	// Limit is the time that one launch may take.
	Limit time.Duration

	job *Job
	// variants holds the job's by Launch.Variant.
	variants map[string]Variant
	// unloadable holds why a variant of the job does not load, so that its other blocks cost no worker.
	unloadable map[string]Fault

	// worker is nil if none runs. Otherwise it has the job, and the variants in loaded.
	worker *process
	loaded map[string]bool
}

// Load makes job the current one, and runs its reference. The warning, if there is one, says why
// wrong output would not be noticed.
func (c *Client) Load(ctx context.Context, job *Job) (warning string, err error) {
	// Only a fresh context is sure to hand out the handles of textures in order.
	if job.hasTextures() || c.job.hasTextures() {
		c.Close()
	}
	c.job = job
	c.unloadable = map[string]Fault{}
	c.variants = map[string]Variant{}
	for hash, code := range job.VariantCode {
		c.variants[hash] = Variant{Code: code}
	}
	return c.loadJob(ctx)
}

// Verify runs a launch once on fresh inputs. The difference says how its output differs from the
// reference's, and is empty if they agree.
func (c *Client) Verify(ctx context.Context, l Launch) (difference string, microseconds float64, err error) {
	answer, err := c.verifyOnce(ctx, l)
	if answer.Spoiled {
		// The culprit may have been an earlier launch, so this one gets a fresh worker.
		answer, err = c.verifyOnce(ctx, l)
	}
	return answer.Difference, answer.Microseconds, err
}

func (c *Client) verifyOnce(ctx context.Context, l Launch) (reply, error) {
	if err := c.prepare(ctx, l.Variant); err != nil {
		return reply{}, err
	}
	answer, err := c.ask(ctx, request{Verify: &l}, cmp.Or(l.Limit, c.Limit))
	if answer.Spoiled {
		c.Close()
	}
	return answer, err
}

// Time takes one sample of a launch's time, given roughly what it is. Both are in microseconds.
func (c *Client) Time(ctx context.Context, l Launch, expected float64) (float64, error) {
	if err := c.prepare(ctx, l.Variant); err != nil {
		return 0, err
	}
	answer, err := c.ask(ctx, request{Time: &timeRequest{Launch: l, Expected: expected}}, c.Limit)
	return answer.Microseconds, err
}

// Close ends the worker, if one runs.
func (c *Client) Close() {
	if c.worker != nil {
		c.worker.kill()
		c.worker = nil
	}
}

func (c *Client) loadJob(ctx context.Context) (warning string, err error) {
	if c.worker == nil {
		c.worker, err = startProcess(c.Start())
		if err != nil {
			return "", fmt.Errorf("cannot start a worker: %w", err)
		}
	}
	c.loaded = map[string]bool{}
	if _, err := c.ask(ctx, request{Load: c.job}, loadLimit); err != nil {
		return "", jobError("cannot load the kernel and its arguments", err)
	}
	answer, err := c.ask(ctx, request{RunReference: true}, c.Limit)
	if err != nil && c.job.Snapshot != nil {
		return "", replayError(err)
	}
	if err != nil {
		return "", jobError("the kernel does not run at its reference block", err)
	}
	return answer.Warning, nil
}

// jobError turns a Fault into a plain error, since a job that cannot start is no candidate's fault.
func jobError(complaint string, err error) error {
	if fault, ok := errors.AsType[Fault](err); ok {
		return fmt.Errorf("%s: %s", complaint, string(fault))
	}
	return err
}

// prepare makes sure that a worker runs, and has the job and the variant with the given key.
func (c *Client) prepare(ctx context.Context, key string) error {
	if fault, ok := c.unloadable[key]; ok {
		return fault
	}
	if c.worker == nil {
		if _, err := c.loadJob(ctx); err != nil {
			return err
		}
	}
	if key == "" || c.loaded[key] {
		return nil
	}
	_, err := c.ask(ctx, request{LoadVariant: &keyedVariant{Key: key, Variant: c.variants[key]}}, loadLimit)
	if fault, ok := errors.AsType[Fault](err); ok {
		c.unloadable[key] = measurements.DoesNotLoad + fault
		return c.unloadable[key]
	}
	c.loaded[key] = err == nil
	return err
}

// ask ends the worker after any error, since its context may be ruined or its kernel still running.
func (c *Client) ask(ctx context.Context, r request, limit time.Duration) (reply, error) {
	answer, err := c.worker.ask(ctx, r, limit)
	if err != nil {
		c.Close()
	}
	return answer, err
}
