package flow

import (
	"encoding/binary"
	"slices"
	"testing"

	"pgregory.net/rapid"
)

// The frame under test is small, so that writes overlap often. Its offsets lie on both sides of 0.
const frameStart, frameBytes = -16, 32

// A plainFrame holds each byte of a frame, and which of its bits are known.
type plainFrame struct{ bits, known [frameBytes]byte }

func (p *plainFrame) write(offset int64, size uint8, v Value) {
	copy(p.bits[offset-frameStart:], binary.LittleEndian.AppendUint64(nil, v.bits)[:size])
	copy(p.known[offset-frameStart:], binary.LittleEndian.AppendUint64(nil, v.known)[:size])
}

// read extends the bytes with zeros, as a load does.
func (p *plainFrame) read(offset int64, size uint8) Value {
	var bits [8]byte
	known := [8]byte(slices.Repeat([]byte{0xff}, 8))
	copy(bits[:size], p.bits[offset-frameStart:])
	copy(known[:size], p.known[offset-frameStart:])
	return Value{bits: binary.LittleEndian.Uint64(bits[:]), known: binary.LittleEndian.Uint64(known[:])}
}

func offsetsFor(size uint8) *rapid.Generator[int64] {
	return rapid.Int64Range(frameStart, frameStart+frameBytes-int64(size))
}

func TestMemoryIsAnArrayOfBytes(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		x := expressions{}
		var m memory
		var plain plainFrame
		t.Repeat(map[string]func(*rapid.T){
			"write": func(t *rapid.T) {
				size := sizes.Draw(t, "size")
				offset := offsetsFor(size).Draw(t, "offset")
				v := x.low(partly(rapid.Uint64().Draw(t, "bits"), knownBits.Draw(t, "known")), size)
				m.replace(x, span{start: offset, end: offset + int64(size)}, slot{offset: offset, size: size, value: v})
				plain.write(offset, size, v)
			},
			"forget": func(t *rapid.T) {
				size := rapid.Uint8Range(1, frameBytes/2).Draw(t, "size")
				offset := offsetsFor(size).Draw(t, "offset")
				m.replace(x, span{start: offset, end: offset + int64(size)})
				for i := range int64(size) {
					plain.write(offset+i, 1, Value{})
				}
			},
			// rapid runs the action without a name after each of the others.
			"": func(t *rapid.T) {
				for _, size := range []uint8{1, 2, 4, 8} {
					for offset := int64(frameStart); offset+int64(size) <= frameStart+frameBytes; offset++ {
						if got, want := m.read(x, offset, size), plain.read(offset, size); got != want {
							t.Fatalf("%d bytes at %d: got %+v, want %+v", size, offset, got, want)
						}
					}
				}
			},
		})
	})
}

func TestHalfOfAnAddressIsUnknown(t *testing.T) {
	x := expressions{}
	address := atFrame(-64)
	m := memory{slots: []slot{{offset: 0, size: 8, value: address}}}
	if got := m.read(x, 0, 8); got != address {
		t.Errorf("the whole address: got %+v, want %+v", got, address)
	}
	m.replace(x, span{start: 4, end: 8}, slot{offset: 4, size: 4, value: Constant(7)})
	if got, want := m.read(x, 0, 8), partly(7<<32, 0xffffffff<<32); got != want {
		t.Errorf("with its upper half overwritten: got %+v, want %+v", got, want)
	}
}

func TestWithSpanCoversTheUnion(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		var spans []span
		var want [frameBytes]bool
		for range rapid.IntRange(1, 8).Draw(t, "spans") {
			size := sizes.Draw(t, "size")
			start := offsetsFor(size).Draw(t, "start")
			added := want[start-frameStart:][:size]
			wantsChange := slices.Contains(added, false)
			copy(added, slices.Repeat([]bool{true}, int(size)))

			before := slices.Clone(spans)
			all, changed := withSpan(spans, span{start: start, end: start + int64(size)})
			if changed != wantsChange || !slices.Equal(spans, before) {
				t.Fatalf("%v became %v (changed: %t), and the argument is %v", before, all, changed, spans)
			}
			spans = all

			var got [frameBytes]bool
			for _, s := range spans {
				copy(got[s.start-frameStart:], slices.Repeat([]bool{true}, int(s.end-s.start)))
			}
			if got != want {
				t.Fatalf("%v covers %v, want %v", spans, got, want)
			}
		}
	})
}
