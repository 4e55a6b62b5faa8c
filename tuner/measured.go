package tuner

import (
	"encoding/json"
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/launchfit/launchfit/devices"
	"github.com/launchfit/launchfit/internal/basics/words"
	"github.com/launchfit/launchfit/internal/reading/code"
	"github.com/launchfit/launchfit/occupancy"
)

func shortHash(parts ...any) string {
	text, _ := json.Marshal(parts) // They are plain values.
	return code.Hash(text)
}

// subject returns a measurement with no timings, which says what they would be of at the site.
func (s *site) subject() Measurement {
	r, d := s.member.rule, s.device()
	var hashes, figures []string
	for _, k := range s.kernels {
		hashes, figures = append(hashes, k.CodeHash), append(figures, fmt.Sprintf("%s registers, %s bytes", k.Registers, k.StaticSmem))
	}
	slices.Sort(hashes)
	slices.Sort(figures)
	m := Measurement{Rule: r.name, GPU: d.Name, Arch: d.CC, SMs: d.VisibleSMs(), Figures: strings.Join(slices.Compact(figures), "; "), Problem: r.problem}
	if hashes[0] != "" {
		m.Code = shortHash(hashes)
	}
	m.Setup = setupHash(r)
	return m
}

// isOf reports whether a measurement was taken on such a device. A bare architecture is any of its GPUs.
func (m *Measurement) isOf(d *devices.Device) bool {
	if m.Arch != d.CC || d.SMs > 0 && m.SMs != d.SMs && m.SMs != d.DefaultSMs {
		return false
	}
	id, _, _ := strings.Cut(d.ID, "@")
	if m.GPU == d.Name || id == d.CC.String() {
		return true
	}
	// A Jetson's driver does not tell the modules of a family apart.
	measured, err := devices.Lookup(m.GPU)
	return err == nil && (measured.ID == id || d.Tegra() && !strings.HasPrefix(m.GPU, "Jetson"))
}

// attach gives a site the measurement that holds for it, and the blocks that were found wrong on
// its architecture. It returns a warning about any that cannot be used.
func (s *site) attach(all []*Measurement) (warning string) {
	if len(all) == 0 {
		return ""
	}
	current, d := s.subject(), s.device()
	var reasons words.Set
	for _, m := range all {
		if m.Arch != d.CC {
			continue
		}
		stale := m.StaleFor(&current)
		for _, t := range m.Timings {
			if t.Rejected != "" && stale == "" {
				s.rejected = append(s.rejected, t.Block)
			}
		}
		switch {
		case !m.isOf(d):
			reasons.Add(fmt.Sprintf("it is from %s with %s", m.GPU, words.Count(m.SMs, "SM")))
		case stale != "":
			reasons.Add("it is stale: " + stale)
		case m.Winner.IsZero():
			reasons.Add("it has no winner")
		case s.measured == nil || m.SMs == d.VisibleSMs():
			s.measured, s.codeUnchecked = m, m.Code == "" || current.Code == ""
		}
	}
	if s.measured != nil || len(reasons) == 0 {
		return ""
	}
	return fmt.Sprintf("the measurement of %s is ignored for %s, because %s; run launchfit bench again", s.member.name, d, words.And(reasons))
}

// timedBlocks returns the blocks that were timed at any of the sites and that the axes allow.
func (s *search) timedBlocks(sites []*site) []occupancy.Dim3 {
	var blocks []occupancy.Dim3
	for _, at := range sites {
		if at.measured == nil {
			continue
		}
		for _, t := range at.measured.Timings {
			if t.Samples > 0 && s.axes.has(t.Block) && !slices.Contains(blocks, t.Block) {
				blocks = append(blocks, t.Block)
			}
		}
	}
	return blocks
}

// measuredScore is the logarithm of a block's time over the winner's, or false if it was not timed.
func (m *Measurement) measuredScore(block occupancy.Dim3) (float64, bool) {
	t := m.Timing(block)
	switch {
	case t == nil || t.Samples == 0:
		return 0, false
	case block == m.Winner:
		return 0, true
	}
	// A block that seemed faster than the winner was so only within the noise.
	return max(math.Log(t.Median/m.Timing(m.Winner).Median), 1e-6), true
}
