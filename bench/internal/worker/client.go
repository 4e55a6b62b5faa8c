package worker

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os/exec"
	"time"
)

// A Fault is a launch that failed, crashed the worker or ran out of time.
type Fault string

func (f Fault) Error() string { return string(f) }

// loadLimit is long, because the driver may have to compile PTX.
const loadLimit = 10 * time.Minute

// A Client keeps a worker running with a job loaded, and replaces one that has died.
type Client struct {
	// Start returns a command that runs Serve on its standard streams.
	Start func() *exec.Cmd
	// Limit is the time that one launch may take.
	Limit time.Duration

	job, loaded *Job
	cmd         *exec.Cmd
	requests    io.WriteCloser
	replies     chan Reply
}

// Load makes job the current one, runs its reference, and returns the worker's warning, if any.
func (c *Client) Load(ctx context.Context, job *Job) (string, error) {
	c.job = job
	if c.cmd == nil {
		if err := c.start(); err != nil {
			return "", fmt.Errorf("cannot start a worker: %w", err)
		}
	}
	complaint := "cannot load the kernel and its arguments"
	reply, err := c.ask(ctx, Request{Load: job}, loadLimit)
	if err == nil {
		c.loaded, complaint = job, "the kernel does not run at its reference block"
		reply, err = c.ask(ctx, Request{Verify: &job.Reference}, c.Limit)
	}
	if fault, ok := errors.AsType[Fault](err); ok {
		// Without its reference the job cannot go on, so this is no candidate's fault.
		return "", fmt.Errorf("%s: %s", complaint, string(fault))
	}
	return reply.Remark, err
}

// Ask sends a request about the current job. If the error is a Fault, the next call starts afresh.
func (c *Client) Ask(ctx context.Context, r Request) (Reply, error) {
	if c.loaded != c.job {
		if _, err := c.Load(ctx, c.job); err != nil {
			return Reply{}, err
		}
	}
	return c.ask(ctx, r, c.Limit)
}

func (c *Client) start() error {
	cmd := c.Start()
	requests, errIn := cmd.StdinPipe()
	output, errOut := cmd.StdoutPipe()
	if err := errors.Join(errIn, errOut); err != nil {
		return err
	}
	if err := cmd.Start(); err != nil {
		return err
	}
	c.cmd, c.requests, c.replies = cmd, requests, make(chan Reply, 1)
	go readReplies(output, c.replies)
	return nil
}

func (c *Client) ask(ctx context.Context, r Request, limit time.Duration) (reply Reply, err error) {
	timer := time.NewTimer(limit)
	defer timer.Stop()
	// If the worker is gone, the write fails and the closed channel says so.
	_ = json.NewEncoder(c.requests).Encode(r)
	alive := true
	select {
	case reply, alive = <-c.replies:
		if !alive {
			err = Fault("it crashed the worker")
		} else if reply.Error != "" {
			err = Fault(reply.Error)
		}
	case <-timer.C:
		err = Fault(fmt.Sprintf("it did not finish within %s", limit))
	case <-ctx.Done():
	}
	// Ctrl-C reaches the worker too, and its death must not be held against a block.
	if !alive {
		select {
		case <-ctx.Done():
		case <-time.After(100 * time.Millisecond):
		}
	}
	if ctx.Err() != nil {
		err = ctx.Err()
	}
	if err != nil {
		c.Close()
	}
	return reply, err
}

// Close ends the worker, if one runs.
func (c *Client) Close() {
	if c.cmd != nil {
		// It is killed, since it may be stuck in the driver, and so its exit status says nothing.
		_ = c.cmd.Process.Kill()
		_ = c.cmd.Wait()
	}
	c.cmd, c.loaded = nil, nil
}
