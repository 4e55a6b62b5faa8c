package scan

import (
	"errors"
	"strings"

	"github.com/launchfit/launchfit/internal/basics/parallel"
	"github.com/launchfit/launchfit/internal/reading/blob"
	"github.com/launchfit/launchfit/internal/reading/code"
	"github.com/launchfit/launchfit/internal/reading/hostcode"
)

// A pendingHost is an ELF file whose launches are yet to be found.
type pendingHost struct {
	content       blob.Blob
	linked        bool
	hasDeviceCode bool
}

// startFinding looks for the launches of the pending ELF files, while the caller decodes images. The function
// that it returns waits for them and adds them to the result.
func (s *scanner) startFinding() (finish func()) {
	hosts := s.pendingHosts
	s.pendingHosts = nil
	if len(hosts) == 0 {
		return func() {}
	}
	files := make([]*code.HostFile, len(hosts))
	done := make(chan struct{})
	go func() {
		defer close(done)
		parallel.Each(len(hosts), func(i int) { files[i] = hosts[i].find() })
	}()
	return func() {
		<-done
		for _, file := range files {
			if file != nil {
				s.HostFiles = append(s.HostFiles, *file)
			}
		}
	}
}

// find returns the file's launches, or why they were not read. It is nil if nothing ties the file to CUDA.
func (h pendingHost) find() *code.HostFile {
	name := h.content.Name
	sites, err := hostcode.Find(h.content)
	if !h.hasDeviceCode && len(sites) == 0 && (err == nil || errors.Is(err, hostcode.ErrProcessor)) {
		return nil
	}
	if err != nil {
		reason := strings.TrimPrefix(err.Error(), name+": ")
		return &code.HostFile{Unread: &code.Unread{Source: name, Reason: reason, HasHostCode: true}}
	}
	for i := range sites {
		sites[i].Source = name
	}
	return &code.HostFile{Linked: h.linked, Sites: sites}
}

// noteUnread records a file of a format whose launches are not read.
func (s *scanner) noteUnread(file code.HostFile) {
	if s.FindLaunches {
		s.HostFiles = append(s.HostFiles, file)
	}
}
