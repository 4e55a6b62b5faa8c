package scan

import (
	"archive/zip"
	"bytes"
	"encoding/binary"
	"strings"
	"testing"

	"github.com/launchfit/launchfit/internal/basics/testenv"
	"github.com/launchfit/launchfit/internal/reading/blob"
	"github.com/launchfit/launchfit/internal/reading/code"
	"github.com/launchfit/launchfit/internal/reading/fatbin"
)

// claim returns a fat binary with one zstd cubin that claims to unpack to size bytes.
func claim(size uint64) []byte {
	const container, header, payload = 16, 64, 8
	le, b := binary.LittleEndian, make([]byte, container+header+payload)
	copy(b, "\x50\xED\x55\xBA\x01\x00\x10\x00")
	le.PutUint64(b[8:], header+payload)
	for offset, value := range map[int]uint32{0: 2, 4: header, 8: payload, 16: payload, 28: 53, 40: 0x8000} {
		le.PutUint32(b[container+offset:], value)
	}
	le.PutUint64(b[container+56:], size)
	return b
}

func zipWithIndex(size int) []byte {
	var b bytes.Buffer
	w, comment := zip.NewWriter(&b), strings.Repeat("c", 60_000)
	for range size/len(comment) + 1 {
		testenv.Must(w.CreateRaw(&zip.FileHeader{Name: "a", Comment: comment}))
	}
	return testenv.Must(&b, w.Close()).Bytes()
}

func TestBombsAreRefusedUnread(t *testing.T) {
	for want, data := range map[string][]byte{
		"limit of 512 MiB":        claim(fatbin.MaxImageSize + 1),
		"limit of 100000 modules": bytes.Repeat(claim(1), code.MaxModules+1),
		"limit of 32 MiB":         zipWithIndex(maxZipIndex),
		"limit of 32 GiB":         bytes.Repeat(claim(fatbin.MaxImageSize), maxUnpackedSize/fatbin.MaxImageSize+1),
		"limit of 1048576 functions": []byte(".version 6.5\n.target sm_53\n" +
			strings.Repeat(".entry k(){}\n", code.MaxKernels+1)),
	} {
		if _, err := Read(blob.Of("bomb", data), ".", Options{}); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v; want %q", err, want)
		}
	}
}

func TestFewLargeKernelsAreFollowedAtOnce(t *testing.T) {
	s := scanner{Options: Options{Inspect: true}}
	for size, want := range map[uint64]uint64{8 << 20: 2, fatbin.MaxImageSize: 1} {
		if atOnce := fatbin.MaxImageSize / s.memoryFor(size, true); atOnce != want {
			t.Errorf("%d images of %d bytes at once; want %d", atOnce, size, want)
		}
	}
}
