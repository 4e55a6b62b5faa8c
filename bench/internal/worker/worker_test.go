package worker

import (
	"bytes"
	"encoding/binary"
	"encoding/json"
	"io"
	"math"
	"slices"
	"strings"
	"testing"

	"github.com/launchfit/launchfit/internal/basics/testenv"
	"github.com/launchfit/launchfit/tuner"
)

// A stuckSession does not return from Load until it is released.
type stuckSession struct {
	Session
	entered, release chan struct{}
}

func (s stuckSession) Load(*Job) error {
	close(s.entered)
	<-s.release
	return nil
}

func TestAStuckWorkerEndsWithItsClient(t *testing.T) {
	s := stuckSession{entered: make(chan struct{}), release: make(chan struct{})}
	defer close(s.release)
	in, client := io.Pipe()
	go func() {
		err := json.NewEncoder(client).Encode(Request{Load: &Job{}})
		<-s.entered
		client.CloseWithError(err)
	}()
	if err := Serve(s, in, io.Discard); err != nil {
		t.Error(err)
	}
}

func TestRepliesAreFoundAmongAKernelsOutput(t *testing.T) {
	output := strings.Repeat("x", 100_000) + "\n" + `{"Microseconds":1}` + "\n" + marker + `{"Microseconds":2}` + "\n" + marker + `{"Micro`
	replies := make(chan Reply, 3)
	readReplies(strings.NewReader(output), replies)
	if first, count := <-replies, 1+len(replies); first.Microseconds != 2 || count != 1 {
		t.Errorf("%d replies, the first %+v", count, first)
	}
}

func TestRandomBuffersRepeatAndFillTheirRange(t *testing.T) {
	le := binary.LittleEndian
	for a, decode := range map[tuner.Argument]func([]byte) float64{
		{Type: "int8", Min: -100, Max: 100}:        func(b []byte) float64 { return float64(int8(b[0])) },
		{Type: "int32", Max: 1000}:                 func(b []byte) float64 { return float64(int32(le.Uint32(b))) },
		{Type: "uint64", Min: 1e19, Max: 1.8e19}:   func(b []byte) float64 { return float64(le.Uint64(b)) },
		{Type: "float", Max: 1}:                    func(b []byte) float64 { return float64(math.Float32frombits(le.Uint32(b))) },
		{Type: "double", Min: -2.5, Max: -1.0 / 3}: func(b []byte) float64 { return math.Float64frombits(le.Uint64(b)) },
	} {
		data, again, other := make([]byte, 1<<15), make([]byte, 1<<15), make([]byte, 1<<15)
		fillRandom(data, &a, 1)
		fillRandom(again, &a, 1)
		fillRandom(other, &a, 2)
		if !bytes.Equal(data, again) || bytes.Equal(data, other) {
			t.Errorf("%s does not follow its seed", a.Type)
		}
		least, most := math.Inf(1), math.Inf(-1)
		for element := range slices.Chunk(data, a.ElementSize()) {
			least, most = min(least, decode(element)), max(most, decode(element))
		}
		if least < a.Min || most >= a.Max || most-least < 0.98*(a.Max-a.Min) {
			t.Errorf("%+v goes from %g to %g", a, least, most)
		}
	}
}

func TestADataFileMustSuitItsBuffer(t *testing.T) {
	for _, c := range []struct {
		size, wanted int64
		suits        bool
	}{{16, 0, true}, {16, 16, true}, {16, 32, false}, {15, 0, false}, {0, 0, false}} {
		file, size, err := openData(&tuner.Argument{Type: "float", File: testenv.Write(t, t.TempDir(), "data", make([]byte, c.size))}, c.wanted)
		if err == nil {
			file.Close()
		}
		if (err == nil) != c.suits || c.suits && size != c.size {
			t.Errorf("%+v: %d bytes, %v", c, size, err)
		}
	}
}
