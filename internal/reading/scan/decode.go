package scan

import (
	"cmp"
	"fmt"
	"slices"
	"sync"

	"github.com/launchfit/launchfit/internal/basics/parallel"
	"github.com/launchfit/launchfit/internal/behavior"
	"github.com/launchfit/launchfit/internal/reading/blob"
	"github.com/launchfit/launchfit/internal/reading/code"
	"github.com/launchfit/launchfit/internal/reading/cubin"
	"github.com/launchfit/launchfit/internal/reading/fatbin"
)

// A task is one image to decode: the one at index among the module's.
type task struct {
	*pendingModule
	index int
}

// size returns the image's bytes once it is decompressed.
func (t task) size() uint64 {
	if t.standalone != nil {
		return t.standalone.Size
	}
	return t.entries[t.index].Size
}

const adviceToReadFewer = "name devices with -d to read fewer"

// decodePending decodes the chosen images of the pending modules, and moves the modules to the result.
func (s *scanner) decodePending() error {
	err := s.decodeImages(s.imagesToDecode)
	if err == nil && s.Inspect {
		// Only a cubin's content says which PTX it was compiled from.
		err = s.decodeImages(s.sourcePTX)
	}
	for _, p := range s.pending {
		s.Modules = append(s.Modules, p.module)
	}
	s.pending = nil
	return err
}

// decodeImages decodes the images that choose gives for each pending module.
func (s *scanner) decodeImages(choose func(*pendingModule) []int) error {
	tasks, err := s.pendingTasks(choose)
	if err != nil {
		return err
	}
	var tallyLock sync.Mutex
	warnings := make([]string, len(tasks))
	err = parallel.For(len(tasks), func(i int) error {
		t := tasks[i]
		image, warning, err := s.decode(t)
		if err != nil {
			return err
		}
		if warning != "" {
			warnings[i] = warning
			return nil // The image stays unlisted.
		}
		t.module.Images[t.index] = image

		tallyLock.Lock()
		defer tallyLock.Unlock()
		for _, k := range image.Kernels {
			s.tally.Add(k.Symbol)
		}
		if err := s.tally.Err(); err != nil {
			return fmt.Errorf("%s: %w; %s", t.module.Source, err, adviceToReadFewer)
		}
		return nil
	})
	for _, warning := range warnings {
		if warning != "" {
			s.Warnings = append(s.Warnings, warning)
		}
	}
	return err
}

// pendingTasks lists the images to decode, largest first. In that order buffers are made once, and no
// worker is left with a long task at the end.
func (s *scanner) pendingTasks(choose func(*pendingModule) []int) ([]task, error) {
	var tasks []task
	for _, p := range s.pending {
		for _, index := range choose(p) {
			if slices.Contains(p.tried, index) {
				continue
			}
			p.tried = append(p.tried, index)
			t := task{pendingModule: p, index: index}
			tasks = append(tasks, t)
			s.unpackedBytes += min(t.size(), fatbin.MaxImageSize) // A larger image has an error of its own.
			if s.unpackedBytes > maxUnpackedSize {
				return nil, fmt.Errorf("%s: the images unpack to more than the limit of %d GiB; %s",
					p.module.Source, maxUnpackedSize>>30, adviceToReadFewer)
			}
		}
	}
	slices.SortStableFunc(tasks, func(a, b task) int { return cmp.Compare(b.size(), a.size()) })
	return tasks, nil
}

// decode reads one image. With a warning there is no image.
func (s *scanner) decode(t task) (image code.Image, warning string, err error) {
	if t.standalone != nil {
		image, err = s.decodeStandalone(t)
		return image, "", err
	}
	return s.decodeEntry(t)
}

// decodeStandalone reads a cubin file or a PTX file.
func (s *scanner) decodeStandalone(t task) (code.Image, error) {
	file := t.standalone
	if file.Size > fatbin.MaxImageSize {
		return code.Image{}, file.Errorf(0, "the file is over the limit of %d MiB for one image",
			fatbin.MaxImageSize>>20)
	}
	// The file needs no decoder, but its memory counts against the same bound.
	const mayBePTX = true
	var image code.Image
	err := s.withDecoder(file.Size, mayBePTX, func(*fatbin.Decoder) error {
		data, err := file.ReadAll(new([]byte))
		if err != nil {
			return err
		}
		image, err = s.parse(t, blob.Of(file.Name, data), !cubin.Is(data))
		return err
	})
	return image, err
}

// decodeEntry reads an image of a fat binary. PTX that cannot be parsed costs a warning only, since the
// entry's header has already said which devices load it. So does PTX that cannot be unpacked, if a cubin
// beside it can list the kernels.
func (s *scanner) decodeEntry(t task) (image code.Image, warning string, err error) {
	e := &t.entries[t.index]
	err = s.withDecoder(e.Size, e.Target.PTX, func(d *fatbin.Decoder) error {
		content, err := d.Decode(e)
		if err != nil && e.Target.PTX && slices.ContainsFunc(t.entries, isCubin) {
			warning = unlistedWarning(err)
			return nil
		}
		if err != nil {
			return err
		}
		image, err = s.parse(t, content, e.Target.PTX)
		if err != nil && e.Target.PTX {
			warning = unlistedWarning(err)
			return nil
		}
		return err
	})
	// The driver goes by the entry's header. A cubin itself does not always say that its target is
	// family-specific.
	image.Target = e.Target
	for _, k := range image.Kernels {
		k.Target = e.Target
	}
	if e.Toolkit.Known() {
		image.Toolkit = e.Toolkit
	}
	return image, warning, err
}

func isCubin(e fatbin.Entry) bool { return !e.Target.PTX }

func unlistedWarning(err error) string { return fmt.Sprintf("%v; its kernels are not listed", err) }

// parse reads the kernels of an image whose content is in memory.
func (s *scanner) parse(t task, content blob.Blob, isPTX bool) (image code.Image, err error) {
	if isPTX {
		image, err = s.parsePTX(content, t.module.Host == nil || t.module.Relocatable)
	} else {
		image, err = cubin.Read(content, s.Inspect)
	}
	if err != nil {
		return code.Image{}, err
	}
	if s.KeepCode {
		data, err := content.ReadAll(nil)
		if err != nil {
			return code.Image{}, err
		}
		image.Content = slices.Clone(data) // The decoder reuses its memory.
	}
	source := &behavior.Source{Text: image.Content, Relocatable: t.module.Relocatable}
	for _, k := range image.Kernels {
		k.Source = t.module.Source
		if s.KeepCode && k.Behavior != nil {
			k.Behavior.Source = source
		}
		// The device link may add the shared memory of functions in other modules.
		if isPTX && t.module.Relocatable {
			k.StaticSmem.Max = max(k.StaticSmem.Max, code.AnyStaticSmem.Max)
		}
	}
	return image, nil
}
