// Package worker runs kernels in a process of their own, so that one that faults or hangs takes
// only that process down.
package worker

import (
	"bufio"
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"

	"github.com/launchfit/launchfit/occupancy"
	"github.com/launchfit/launchfit/tuner"
)

// A Job is a kernel with its arguments.
type Job struct {
	GPU       int
	Code      []byte
	Symbol    string
	Workload  tuner.Workload
	Reference occupancy.Launch
	// Flush empties the L2 cache before each timed launch.
	Flush bool
}

// A Request has one of Load, Verify and Time.
type Request struct {
	Load         *Job
	Verify, Time *occupancy.Launch
	// Expected is roughly the microseconds of the launch to time.
	Expected float64
}

// A Reply answers a Request.
type Reply struct {
	// Error says that the request failed. The worker then ends, since a fault ruins its context.
	Error string
	// Remark is how Verify's output differs, or for the reference a warning.
	Remark       string
	Microseconds float64
}

// A Session is what a worker does. The GPU is one; tests have their own.
type Session interface {
	Load(*Job) error
	// Verify runs a launch on fresh inputs, and says how its output differs from the reference's.
	// A job's first launch is its reference.
	Verify(*occupancy.Launch) (difference string, microseconds float64, err error)
	Time(l *occupancy.Launch, expected float64) (microseconds float64, err error)
}

// marker starts each reply, because a kernel's printf writes to the same stream.
const marker = "\x1eworker:"

// Serve answers requests until in ends or one fails. It does not wait for a request that is under
// way when in ends, so that a hung kernel does not keep the GPU after its client was killed.
func Serve(s Session, in io.Reader, out io.Writer) error {
	requests, ended := make(chan Request, 1), make(chan error, 2)
	go func() { ended <- readRequests(in, requests) }()
	go func() { // A GPU needs all its calls from one goroutine.
		for request := range requests {
			reply := answer(s, request)
			text, err := json.Marshal(reply)
			if err == nil {
				_, err = fmt.Fprintf(out, "\n%s%s\n", marker, text)
			}
			if err != nil || reply.Error != "" {
				ended <- err
				return
			}
		}
	}()
	return <-ended
}

// readRequests sends each request in r, and closes the channel at its end.
func readRequests(r io.Reader, requests chan<- Request) error {
	defer close(requests)
	for decoder := json.NewDecoder(r); ; {
		var request Request
		if err := decoder.Decode(&request); errors.Is(err, io.EOF) {
			return nil
		} else if err != nil {
			return err
		}
		requests <- request
	}
}

func answer(s Session, request Request) (reply Reply) {
	var err error
	switch {
	case request.Load != nil:
		err = s.Load(request.Load)
	case request.Verify != nil:
		reply.Remark, reply.Microseconds, err = s.Verify(request.Verify)
	default:
		reply.Microseconds, err = s.Time(request.Time, request.Expected)
	}
	if err != nil {
		return Reply{Error: err.Error()}
	}
	return reply
}

// readReplies sends each reply in r, and closes the channel at its end.
func readReplies(r io.Reader, replies chan<- Reply) {
	defer close(replies)
	for lines := bufio.NewReader(r); ; {
		line, err := lines.ReadSlice('\n')
		if err != nil && !errors.Is(err, bufio.ErrBufferFull) {
			return
		}
		var reply Reply
		if text, ok := bytes.CutPrefix(line, []byte(marker)); ok && json.Unmarshal(text, &reply) == nil {
			replies <- reply
		}
	}
}
