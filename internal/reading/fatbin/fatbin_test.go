package fatbin

import (
	"bytes"
	"strings"
	"testing"

	"github.com/launchfit/launchfit/internal/reading/blob"
)

// emptyCubins returns a fat binary of count empty cubins, whose headers claim to have headerSize bytes.
func emptyCubins(count int, headerSize uint32) blob.Blob {
	entry := make([]byte, entryHeaderSize)
	le.PutUint16(entry[entryKindAt:], kindCubin)
	le.PutUint32(entry[entryHeaderSizeAt:], headerSize)
	le.PutUint32(entry[entryArchAt:], 86)
	entries := bytes.Repeat(entry, count)

	header := make([]byte, containerHeaderSize)
	copy(header, magic)
	le.PutUint16(header[containerHeaderSizeAt:], containerHeaderSize)
	le.PutUint64(header[containerEntriesSizeAt:], uint64(len(entries)))
	return blob.Of("empty.fatbin", append(header, entries...))
}

func TestAsManyImagesAsTheLimitAreRead(t *testing.T) {
	images := 0
	err := Walk(emptyCubins(maxEntries, entryHeaderSize), func(c Container) error {
		images += len(c.Entries)
		return nil
	})
	if err != nil || images != maxEntries {
		t.Errorf("got %d images and the error %v; want %d and none", images, err, maxEntries)
	}
}

func TestARefusalNamesItsCause(t *testing.T) {
	for want, file := range map[string]blob.Blob{
		"more than the limit of 1024 images":                   emptyCubins(maxEntries+1, entryHeaderSize),
		"image 1 of the fat binary claims a header of 8 bytes": emptyCubins(1, 8),
	} {
		err := Walk(file, func(Container) error { return nil })
		if err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v; want %q", err, want)
		}
	}
}
