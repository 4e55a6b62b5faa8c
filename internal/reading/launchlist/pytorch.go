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

// A traceEvent is an event of the Chrome trace format, in which PyTorch's profiler writes. Its fields
// stay raw until it is known to be a kernel's, since events of other kinds put anything there.
type traceEvent struct {
	Cat, Name, Args json.RawMessage
}

// kernelArgs are the Args of a kernel's event.
type kernelArgs struct {
	Device      int
	Registers   int64 `json:"registers per thread"`
	Smem        int64 `json:"shared memory"` // Static and dynamic together, in bytes.
	Grid, Block occupancy.Dim3
}

func (a *kernelArgs) usable() bool {
	return !a.Block.IsZero() && !a.Grid.IsZero() && a.Smem >= 0 && a.Registers >= 0
}

// maxTraceValue bounds the bytes of one JSON value, which the decoder must hold whole.
const maxTraceValue = textfile.MaxLine

// A traceReader reads a PyTorch profile an event at a time, since it may be gigabytes.
type traceReader struct {
	*json.Decoder
	list *list
	// input is the decoder's input. Its limit is renewed for each value.
	input *io.LimitedReader
	// gpus holds the profiled GPUs by their device numbers.
	gpus map[int]devices.CC
}

func (l *list) readTrace(file string, r io.Reader) error {
	input := &io.LimitedReader{R: r, N: maxTraceValue}
	t := &traceReader{Decoder: json.NewDecoder(input), list: l, input: input, gpus: map[int]devices.CC{}}
	err := t.readRoot()
	for err == nil && t.More() { // Several ranks' traces may be joined with cat.
		err = t.readRoot()
	}
	switch {
	case err == nil:
		return nil
	case input.N == 0:
		err = fmt.Errorf("a value is over the limit of %d MiB", maxTraceValue>>20)
	case errors.Is(err, io.EOF), errors.Is(err, io.ErrUnexpectedEOF):
		err = errors.New("the trace is cut short")
	}
	return textfile.FileError(file, fmt.Errorf("offset %d: %w", t.InputOffset(), err))
}

// decodeValue decodes the next value, which may have up to maxTraceValue bytes.
func (t *traceReader) decodeValue(into any) error {
	t.input.N = maxTraceValue
	return t.Decode(into)
}

// readRoot reads one trace: an array of events, or an object that has such an array.
func (t *traceReader) readRoot() error {
	if isArray, err := t.readIfEventArray(); isArray || err != nil {
		return err
	}
	hasEvents := false
	for t.More() {
		wasEvents, err := t.readMember()
		if err != nil {
			t.More() // This skips white space, so that the error's offset is that of the text at fault.
			return err
		}
		hasEvents = hasEvents || wasEvents
	}
	if !hasEvents {
		return errors.New(`the JSON has no "traceEvents", as a PyTorch trace has`)
	}
	_, err := t.Token() // The closing brace.
	return err
}

// readMember reads a key of the trace's object and its value, and reports whether that was the events.
func (t *traceReader) readMember() (wasEvents bool, err error) {
	key, err := t.Token()
	if err != nil {
		return false, err
	}
	switch key {
	case "traceEvents":
		return t.readIfEventArray()
	case "deviceProperties":
		return false, t.readDeviceProperties()
	case nil: // A null is no key, and has no value to skip.
		return false, nil
	}
	return false, t.decodeValue(new(json.RawMessage))
}

func (t *traceReader) readDeviceProperties() error {
	var gpus []struct{ ID, ComputeMajor, ComputeMinor int }
	if err := t.decodeValue(&gpus); err != nil {
		return err
	}
	for _, gpu := range gpus {
		t.gpus[gpu.ID] = devices.CC(10*gpu.ComputeMajor + gpu.ComputeMinor)
	}
	return nil
}

// readIfEventArray reads one token and, if that opens an array, the array's events.
func (t *traceReader) readIfEventArray() (isArray bool, err error) {
	token, err := t.Token()
	if err != nil || token != json.Delim('[') {
		return false, err
	}
	for t.More() {
		if err := t.readEvent(); err != nil {
			return true, err
		}
	}
	_, err = t.Token() // The closing bracket.
	return true, err
}

// readEvent adds a kernel's launch to the list, and passes over any other event.
func (t *traceReader) readEvent() error {
	var event traceEvent
	if err := t.decodeValue(&event); err != nil {
		return err
	}
	if !bytes.EqualFold(event.Cat, []byte(`"kernel"`)) {
		return nil
	}
	var name string
	if err := json.Unmarshal(event.Name, &name); err != nil || name == "" {
		return errors.New(`a kernel has no "name"`)
	}
	var args kernelArgs
	if err := json.Unmarshal(event.Args, &args); err != nil || !args.usable() {
		return fmt.Errorf(`the kernel %.80q has no usable "block", "grid" or "shared memory"`, name)
	}
	e := Entry{
		Kernel:  name,
		Launch:  occupancy.Launch{Block: args.Block, Grid: args.Grid},
		Profile: Profile{CC: t.gpus[args.Device], SmemIsTotal: true},
	}
	e.setResourceUsage(args.Registers, size{}, size{bytes: args.Smem})
	return t.list.addProfiled(e)
}
