package bench

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os/exec"
	"regexp"
	"strconv"
	"strings"
	"time"

	"github.com/launchfit/launchfit/bench/internal/worker"
	"github.com/launchfit/launchfit/occupancy"
	"github.com/launchfit/launchfit/tuner"
)

// kernelRunner launches the kernel itself, in a worker.
type kernelRunner struct {
	*worker.Client
	reference occupancy.Dim3
}

func (k kernelRunner) verify(ctx context.Context, l *occupancy.Launch) (string, float64, error) {
	reply, err := k.Ask(ctx, worker.Request{Verify: l})
	if reply.Remark != "" && l.Block == k.reference {
		return "", 0, fmt.Errorf("two runs at the reference block disagree (%s); raise tolerance, or set compare = false for that argument", reply.Remark)
	}
	return reply.Remark, reply.Microseconds, err
}

func (k kernelRunner) time(ctx context.Context, l *occupancy.Launch, rough float64) (float64, error) {
	reply, err := k.Ask(ctx, worker.Request{Time: l, Expected: rough})
	return reply.Microseconds, err
}

// commandRunner runs the user's own command, which fails if its output is wrong.
type commandRunner struct {
	trial *tuner.Trial
	gpu   int
	limit time.Duration
}

func (c commandRunner) verify(ctx context.Context, l *occupancy.Launch) (string, float64, error) {
	// The first run at a block may build, so only a printed figure says anything about speed.
	rough, err := c.time(ctx, l, 0)
	if c.trial.Workload.Figure == "" && err == nil {
		rough, err = c.time(ctx, l, 0)
	}
	return "", rough, err
}

func (c commandRunner) time(ctx context.Context, l *occupancy.Launch, _ float64) (float64, error) {
	w := &c.trial.Workload
	limited, cancel := context.WithTimeout(ctx, c.limit)
	defer cancel()
	cmd := exec.CommandContext(limited, w.Command[0], w.Command[1:]...)
	var output tail
	cmd.Dir, cmd.Stdout, cmd.Stderr, cmd.WaitDelay = w.Dir, &output, &output, time.Second
	cmd.Env = append(cmd.Environ(), "LAUNCHFIT_RULE="+c.trial.Subject.Rule, fmt.Sprint("LAUNCHFIT_GPU=", c.gpu),
		fmt.Sprint("LAUNCHFIT_THREADS=", l.Block.Size()), fmt.Sprint("LAUNCHFIT_DYNAMIC_SMEM=", l.DynamicSmem))
	for axis, name := range "XYZ" {
		cmd.Env = append(cmd.Env, fmt.Sprintf("LAUNCHFIT_BLOCK_%c=%d", name, l.Block[axis]), fmt.Sprintf("LAUNCHFIT_GRID_%c=%d", name, l.Grid[axis]))
	}
	killWithChildren(cmd)
	start := time.Now()
	err := cmd.Run()
	elapsed := time.Since(start)

	_, exited := errors.AsType[*exec.ExitError](err)
	switch {
	case ctx.Err() != nil:
		return 0, ctx.Err()
	case limited.Err() != nil:
		return 0, worker.Fault(fmt.Sprintf("the command did not finish within %s", c.limit))
	case exited:
		return 0, worker.Fault(fmt.Sprintf("the command ended with %v: %.200s", err, output.lastLine()))
	case err != nil && !errors.Is(err, exec.ErrWaitDelay):
		return 0, err
	case w.Figure == "":
		return float64(elapsed) / float64(time.Microsecond), nil
	}
	return figureIn(&output, w.Figure)
}

func figureIn(output *tail, pattern string) (float64, error) {
	found := regexp.MustCompile(pattern).FindAllSubmatch(output.text, -1) // The config has compiled it once.
	if found == nil {
		return 0, fmt.Errorf("the command printed nothing that matches the figure %q; its last line was %.200q", pattern, output.lastLine())
	}
	text := string(found[len(found)-1][1])
	figure, err := strconv.ParseFloat(text, 64)
	if usable := figure > 0 && figure < 1e300; err != nil || !usable {
		return 0, worker.Fault(fmt.Sprintf("the command printed %.40q, which is no time", text))
	}
	return figure, nil
}

// A tail keeps the end of what is written to it.
type tail struct{ text []byte }

func (t *tail) Write(p []byte) (int, error) {
	const kept = 1 << 20
	if t.text = append(t.text, p...); len(t.text) > 2*kept {
		t.text = t.text[:copy(t.text, t.text[len(t.text)-kept:])]
	}
	return len(p), nil
}

func (t *tail) lastLine() string {
	text := strings.TrimSpace(string(t.text))
	return cmp.Or(text[strings.LastIndexByte(text, '\n')+1:], "no output")
}
