package scan

import (
	"cmp"
	"context"
	"fmt"
	"runtime"
	"slices"
	"sync"

	"golang.org/x/sync/semaphore"

	"github.com/launchfit/launchfit/internal/basics/parallel"
	"github.com/launchfit/launchfit/internal/reading/blob"
	"github.com/launchfit/launchfit/internal/reading/code"
	"github.com/launchfit/launchfit/internal/reading/cubin"
	"github.com/launchfit/launchfit/internal/reading/fatbin"
	"github.com/launchfit/launchfit/internal/reading/ptx"
)

// A unit is a module whose images are yet to be decoded: a fat binary's entries, or a file that is one image.
type unit struct {
	module     code.Module
	entries    []fatbin.Entry
	standalone *blob.Blob
}

// A task is one image to decode.
type task struct {
	*unit
	index int
}

var (
	// inFlight bounds the bytes that all workers hold at once.
	inFlight = semaphore.NewWeighted(fatbin.MaxImageSize)
	decoders = sync.Pool{New: func() any { return new(fatbin.Decoder) }}
)

// withDecoder lends a decoder for an image of size bytes.
func (s *scanner) withDecoder(size uint64, mayBePTX bool, use func(*fatbin.Decoder) error) error {
	needed := int64(s.memoryFor(size, mayBePTX))
	if err := inFlight.Acquire(context.Background(), needed); err != nil {
		return err
	}
	defer inFlight.Release(needed)
	if size > fatbin.LargeImage {
		// The bound holds only if this buffer is free before the next one is made.
		defer runtime.GC()
		return use(new(fatbin.Decoder))
	}
	d, _ := decoders.Get().(*fatbin.Decoder)
	defer decoders.Put(d)
	return use(d)
}

// memoryFor returns what decoding an image may take. Following a kernel's PTX takes many times its
// text, up to the largest kernel that is followed.
func (s *scanner) memoryFor(size uint64, mayBePTX bool) uint64 {
	const timesText, largestKernel = 24, 8 << 20
	if s.Inspect && mayBePTX {
		size += timesText * min(size, largestKernel)
	}
	return min(size, fatbin.MaxImageSize)
}

func (t task) size() uint64 {
	if t.standalone != nil {
		return t.standalone.Size
	}
	return t.entries[t.index].Size
}

func (s *scanner) decodePending() error {
	var (
		tasks []task
		total uint64
	)
	for _, u := range s.pending {
		for _, index := range s.wanted(u) {
			t := task{u, index}
			if tasks, total = append(tasks, t), total+min(t.size(), fatbin.MaxImageSize); total > maxUnpackedSize {
				return fmt.Errorf("%s: the images unpack to more than the limit of %d GiB; name devices with -d to read fewer", u.module.Source, maxUnpackedSize>>30)
			}
		}
	}
	// With the largest first, buffers are made once and no worker is left with a long task at the end.
	slices.SortStableFunc(tasks, func(a, b task) int { return cmp.Compare(b.size(), a.size()) })
	var mu sync.Mutex
	warnings := make([]string, len(tasks))
	err := parallel.For(len(tasks), func(i int) error {
		t := tasks[i]
		image, warning, err := s.decode(t)
		if warnings[i] = warning; err != nil || warning != "" {
			return err
		}
		t.module.Images[t.index] = image
		mu.Lock()
		defer mu.Unlock()
		for _, k := range image.Kernels {
			s.kernels.Add(k.Symbol)
		}
		if err := s.kernels.Err(); err != nil {
			return fmt.Errorf("%s: %w; name devices with -d to read fewer", t.module.Source, err)
		}
		return nil
	})
	for _, u := range s.pending {
		s.Modules = append(s.Modules, u.module)
	}
	s.pending, s.Warnings = nil, append(s.Warnings, slices.DeleteFunc(warnings, func(w string) bool { return w == "" })...)
	return err
}

// wanted returns the images of a unit that must be decompressed.
func (s *scanner) wanted(u *unit) []int {
	// A module with no code at all stays well below this, even with debug information.
	const mayBeEmpty = 16 << 10
	if u.standalone != nil {
		return []int{0}
	}
	want := make([]bool, len(u.entries))
	smallest, namesToolkit := 0, false
	for i, e := range u.entries {
		want[i] = len(s.Devices) == 0 && !s.ImagesOnly
		namesToolkit = namesToolkit || e.Toolkit.Known()
		if other := u.entries[smallest]; other.Target.PTX && !e.Target.PTX || other.Target.PTX == e.Target.PTX && e.Size < other.Size {
			smallest = i
		}
	}
	targets := u.module.Targets()
	for i := range s.Devices {
		d := &s.Devices[i]
		switch chosen := d.Choose(targets).Index; {
		case chosen < 0:
			// The names of its kernels tell which launches this module takes down.
			want[smallest] = want[smallest] || !s.ImagesOnly
		case !s.ImagesOnly, d.CUDA.Known() && !namesToolkit:
			want[chosen] = true
		}
	}
	if s.Inspect && len(s.Devices) > 0 { // Without devices, every image is wanted already.
		wantSources(u.entries, want)
	}
	if u.entries[smallest].Size <= mayBeEmpty && !slices.Contains(want, true) {
		want[smallest] = true
	}
	var indexes []int
	for i := range want {
		if want[i] {
			indexes = append(indexes, i)
		}
	}
	return indexes
}

// wantSources adds, for each wanted cubin, the PTX that is most likely its source.
func wantSources(entries []fatbin.Entry, want []bool) {
	for i, cubin := range entries {
		if !want[i] || cubin.Target.PTX {
			continue
		}
		source := -1
		for j, e := range entries {
			if e.Target.PTX && (source < 0 || e.Target.CC <= cubin.Target.CC) {
				source = j
			}
		}
		if source >= 0 {
			want[source] = true
		}
	}
}

// decode reads one image. PTX inside a fat binary that cannot be read costs a warning only, since
// its header has said what it is for.
func (s *scanner) decode(t task) (image code.Image, warning string, err error) {
	if b := t.standalone; b != nil {
		if b.Size > fatbin.MaxImageSize {
			return image, "", b.Errorf(0, "the file is over the limit of %d MiB for one image", fatbin.MaxImageSize>>20)
		}
		err = s.withDecoder(b.Size, true, func(*fatbin.Decoder) error {
			data, err := b.ReadAll(new([]byte))
			if err == nil {
				image, err = s.parse(t, blob.Of(b.Name, data), !cubin.Is(data))
			}
			return err
		})
		return image, "", err
	}
	e := &t.entries[t.index]
	err = s.withDecoder(e.Size, e.Target.PTX, func(d *fatbin.Decoder) error {
		content, err := d.Decode(e)
		if err != nil {
			return err
		}
		if image, err = s.parse(t, content, e.Target.PTX); err != nil && e.Target.PTX {
			warning, err = fmt.Sprintf("%v; its kernels are not listed", err), nil
		}
		return err
	})
	// The driver goes by the header, which alone marks every family target.
	if image.Target = e.Target; e.Toolkit.Known() {
		image.Toolkit = e.Toolkit
	}
	for _, k := range image.Kernels {
		k.Target = e.Target
	}
	return image, warning, err
}

func (s *scanner) parse(t task, content blob.Blob, isPTX bool) (image code.Image, err error) {
	if isPTX {
		image, err = s.parsePTX(content)
	} else {
		image, err = cubin.Read(content, s.Inspect)
	}
	if err == nil && s.KeepCode {
		image.Content, err = content.ReadAll(nil)
		image.Content = slices.Clone(image.Content)
	}
	for _, k := range image.Kernels {
		if k.Source = t.module.Source; isPTX && t.module.Relocatable {
			k.StaticSmem.Max = max(k.StaticSmem.Max, code.AnyStaticSmem.Max)
		}
	}
	return image, err
}

func (s *scanner) parsePTX(content blob.Blob) (code.Image, error) {
	text, err := content.ReadAll(nil)
	if err != nil {
		return code.Image{}, err
	}
	m, err := ptx.Parse(text)
	if err != nil {
		return code.Image{}, fmt.Errorf("%s: %w", content.Name, err)
	}
	return m.Code(s.Inspect), nil
}
