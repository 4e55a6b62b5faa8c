package launchlist

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"

	"github.com/launchfit/launchfit/devices"
	"github.com/launchfit/launchfit/internal/basics/textfile"
	"github.com/launchfit/launchfit/occupancy"
)

type traceEvent struct {
	Cat, Name, Args json.RawMessage // Events of other kinds put anything here.
}

type kernelArgs struct {
	Device      int
	Registers   int64 `json:"registers per thread"`
	Smem        int64 `json:"shared memory"`
	Grid, Block occupancy.Dim3
}

// A trace is a PyTorch profile, read an event at a time since it may be gigabytes.
type trace struct {
	*json.Decoder
	// window bounds one value, which the decoder must hold whole.
	window *io.LimitedReader
	gpus   map[int]devices.CC
}

func (t *trace) next(into any) error {
	t.window.N = textfile.MaxLine
	return t.Decode(into)
}

func (l *list) readTrace(r io.Reader) error {
	window := &io.LimitedReader{R: r, N: textfile.MaxLine}
	t := &trace{json.NewDecoder(window), window, map[int]devices.CC{}}
	err := l.readTraceRoot(t)
	for err == nil && t.More() { // Several ranks' traces may be joined with cat.
		err = l.readTraceRoot(t)
	}
	switch {
	case err == nil:
		return nil
	case window.N == 0:
		err = fmt.Errorf("a value is over the limit of %d MiB", textfile.MaxLine>>20)
	case errors.Is(err, io.EOF), errors.Is(err, io.ErrUnexpectedEOF):
		err = errors.New("the trace is cut short")
	}
	return fmt.Errorf("offset %d: %w", t.InputOffset(), err)
}

func (l *list) readTraceRoot(t *trace) error {
	start, err := t.Token()
	if err != nil {
		return err
	}
	if start == json.Delim('[') {
		return l.readEvents(t)
	}
	hasEvents := false
	for t.More() && err == nil {
		var key json.Token
		switch key, err = t.Token(); key {
		case nil:
		case "traceEvents":
			if start, err = t.Token(); start == json.Delim('[') {
				hasEvents, err = true, l.readEvents(t)
			}
		case "deviceProperties":
			var gpus []struct{ ID, ComputeMajor, ComputeMinor int }
			err = t.next(&gpus)
			for _, g := range gpus {
				t.gpus[g.ID] = devices.CC(10*g.ComputeMajor + g.ComputeMinor)
			}
		default:
			err = t.next(new(json.RawMessage))
		}
	}
	if err == nil && !hasEvents {
		return errors.New(`the JSON has no "traceEvents", as a PyTorch trace has`)
	}
	if err == nil {
		_, err = t.Token()
	}
	return err
}

func (l *list) readEvents(t *trace) error {
	for t.More() {
		var event traceEvent
		if err := t.next(&event); err != nil {
			return err
		}
		if !bytes.EqualFold(event.Cat, []byte(`"kernel"`)) {
			continue
		}
		var name string
		if json.Unmarshal(event.Name, &name) != nil || name == "" {
			return errors.New(`a kernel has no "name"`)
		}
		var args kernelArgs
		if err := json.Unmarshal(event.Args, &args); err != nil || args.Block.IsZero() || args.Grid.IsZero() || args.Smem < 0 || args.Registers < 0 {
			return fmt.Errorf(`the kernel %.80q has no usable "block", "grid" or "shared memory"`, name)
		}
		e := Entry{Kernel: name, Profile: Profile{CC: t.gpus[args.Device], SmemIsTotal: true}}
		e.Launch.Block, e.Launch.Grid = args.Block, args.Grid
		e.setFigures(args.Registers, size{}, size{bytes: args.Smem})
		if err := l.record(e); err != nil {
			return err
		}
	}
	_, err := t.Token()
	return err
}
