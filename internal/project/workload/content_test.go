package workload

import (
	"bytes"
	"encoding/binary"
	"hash/crc32"
	"math"
	"path/filepath"
	"slices"
	"testing"

	"github.com/launchfit/launchfit/internal/basics/testenv"
)

// contentOf returns the bytes of a buffer.
func contentOf(t *testing.T, a Argument, position int) []byte {
	t.Helper()
	content, err := NewContent(&a, position)
	if err != nil {
		t.Fatal(err)
	}
	data := make([]byte, content.Size)
	err = content.EachChunk(func(offset int64, chunk []byte) error {
		copy(data[offset:], chunk)
		return nil
	})
	if err != nil {
		t.Fatal(err)
	}
	return data
}

// randomExtremes returns the least and the largest element of a random buffer.
func randomExtremes(t *testing.T, a Argument) (least, most float64) {
	t.Helper()
	le := binary.LittleEndian
	decode := map[string]func([]byte) float64{
		"int8":   func(b []byte) float64 { return float64(int8(b[0])) },
		"int32":  func(b []byte) float64 { return float64(int32(le.Uint32(b))) },
		"int64":  func(b []byte) float64 { return float64(int64(le.Uint64(b))) },
		"uint64": func(b []byte) float64 { return float64(le.Uint64(b)) },
		"float":  func(b []byte) float64 { return float64(math.Float32frombits(le.Uint32(b))) },
		"double": func(b []byte) float64 { return math.Float64frombits(le.Uint64(b)) },
	}[a.Type]
	a.Random = true
	a.Count = 1 << 20
	least, most = math.Inf(1), math.Inf(-1)
	for element := range slices.Chunk(contentOf(t, a, 1), a.ElementSize()) {
		least = min(least, decode(element))
		most = max(most, decode(element))
	}
	return least, most
}

func TestRandomContentFillsItsRange(t *testing.T) {
	for _, a := range []Argument{
		{Type: "int8", Min: -100, Max: 100},
		{Type: "int32", Max: 1000},
		{Type: "uint64", Min: 1e19, Max: 1.8e19},
		{Type: "float", Max: 1},
		{Type: "float", Min: -math.MaxFloat32, Max: math.MaxFloat32},
		{Type: "double", Min: -2.5, Max: -1.0 / 3},
	} {
		least, most := randomExtremes(t, a)
		if least < a.Min || most >= a.Max || most-least < 0.98*(a.Max-a.Min) {
			t.Errorf("%+v goes from %g to %g", a, least, most)
		}
	}
}

func TestRoundingTakesNoRandomValueOutOfItsRange(t *testing.T) {
	const floatStep = 1.0 / (1 << 24) // Between 0.5 and 1.
	for _, c := range []struct {
		argument    Argument
		least, most float64
	}{
		{argument: Argument{Type: "float", Min: 255, Max: 256}, least: 255, most: 256 - 1.0/(1<<16)},
		{argument: Argument{Type: "float", Min: -256, Max: -255}, least: -256, most: -255 - 1.0/(1<<16)},
		{argument: Argument{Type: "float", Min: 1 << 24, Max: 1<<24 + 0.5}, least: 1 << 24, most: 1 << 24},
		// The float nearest to min is below it, and the float nearest to max is what a kernel compares with.
		{
			argument: Argument{Type: "float", Min: 0.5 + 0.25*floatStep, Max: 0.5 + 8.25*floatStep},
			least:    0.5 + floatStep,
			most:     0.5 + 7*floatStep,
		},
		{argument: Argument{Type: "double", Min: 1 << 52, Max: 1<<52 + 4}, least: 1 << 52, most: 1<<52 + 3},
		{argument: Argument{Type: "int32", Min: 0.5, Max: 3.5}, least: 1, most: 3},
		{argument: Argument{Type: "int64", Min: -1<<52 - 4, Max: -1 << 52}, least: -1<<52 - 4, most: -1<<52 - 1},
		// Here max itself would wrap around.
		{argument: Argument{Type: "int64", Min: 1<<63 - 4096, Max: 1 << 63}, least: 1<<63 - 4096, most: 1<<63 - 1024},
		{argument: Argument{Type: "uint64", Min: 1<<64 - 8192, Max: 1 << 64}, least: 1<<64 - 8192, most: 1<<64 - 2048},
	} {
		if least, most := randomExtremes(t, c.argument); least != c.least || most != c.most {
			t.Errorf("%+v goes from %v to %v, want %v to %v", c.argument, least, most, c.least, c.most)
		}
	}
}

func TestARandomRangeMustHoldAValue(t *testing.T) {
	for want, a := range map[string]Argument{
		"no int32 is at least min = 0.25 and below max = 0.75":      {Type: "int32", Min: 0.25, Max: 0.75},
		"no float is at least min = 0.7 and below max = 0.70000001": {Type: "float", Min: 0.7, Max: 0.70000001},
	} {
		a.Random = true
		a.Count = 1
		if _, err := NewContent(&a, 1); err == nil || err.Error() != want {
			t.Errorf("%v, want %s", err, want)
		}
	}
}

// Stored measurements were taken with the inputs that have these checksums.
func TestRandomContentIsTheSameInEveryRelease(t *testing.T) {
	for a, want := range map[Argument]uint32{
		{Type: "float", Max: 1, Count: 5 << 20}:               0xe0169faa,
		{Type: "float", Min: -0.5, Max: 255, Count: 1000}:     0x8fdeb0d3,
		{Type: "double", Max: 1, Count: 1000}:                 0xa8b7fad8,
		{Type: "uint8", Count: 1001}:                          0x8dc03829,
		{Type: "int16", Min: -9, Max: 9, Count: 1000}:         0x193286ea,
		{Type: "uint64", Min: 1e19, Max: 1.8e19, Count: 1000}: 0x77d191ff,
	} {
		a.Random = true
		data := contentOf(t, a, 2)
		if got := crc32.ChecksumIEEE(data); got != want {
			t.Errorf("%+v has the checksum %#x, want %#x", a, got, want)
		}
		if bytes.Equal(data, contentOf(t, a, 3)) {
			t.Errorf("%+v is the same at another position", a)
		}
	}
}

func TestADataFileIsPassedOnWhole(t *testing.T) {
	data := bytes.Repeat([]byte("seven b"), contentChunk/7+10)
	file := testenv.Write(t, t.TempDir(), "data", data)
	if !bytes.Equal(contentOf(t, Argument{Type: "uint8", File: file}, 1), data) {
		t.Error("the content is not the file's")
	}
}

func TestADataFileMustSuitItsBuffer(t *testing.T) {
	for _, c := range []struct {
		size, count int64
		suits       bool
	}{
		{size: 16, suits: true},
		{size: 16, count: 4, suits: true},
		{size: 16, count: 8},
		{size: 15},
		{size: 0},
	} {
		file := testenv.Write(t, t.TempDir(), "data", make([]byte, c.size))
		content, err := NewContent(&Argument{Type: "float", Count: c.count, File: file}, 1)
		if (err == nil) != c.suits {
			t.Errorf("%+v: %v", c, err)
		} else if c.suits && content.Size != c.size {
			t.Errorf("%+v: %d bytes", c, content.Size)
		}
	}
	if _, err := NewContent(&Argument{Type: "float", File: filepath.Join(t.TempDir(), "missing")}, 1); err == nil {
		t.Error("a missing file is accepted")
	}
}
