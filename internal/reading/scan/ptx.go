package scan

import (
	"cmp"
	"fmt"

	"github.com/launchfit/launchfit/devices"
	"github.com/launchfit/launchfit/internal/analysis/profile"
	"github.com/launchfit/launchfit/internal/analysis/proof"
	"github.com/launchfit/launchfit/internal/reading/blob"
	"github.com/launchfit/launchfit/internal/reading/code"
	"github.com/launchfit/launchfit/internal/reading/ptx"
	"github.com/launchfit/launchfit/internal/reading/ptxdecl"
	"github.com/launchfit/launchfit/occupancy"
)

// parsePTX reads an image of PTX. mayBeLinked is false if it is certainly no input to a device link.
func (s *scanner) parsePTX(content blob.Blob, mayBeLinked bool) (code.Image, error) {
	text, err := content.ReadAll(nil)
	if err != nil {
		return code.Image{}, err
	}
	m, err := ptx.Parse(text)
	if err != nil {
		return code.Image{}, fmt.Errorf("%s: %w", content.Name, err)
	}
	image := ptxdecl.Image(m)
	if s.Inspect {
		s.inspectPTX(m, image.Kernels)
		if mayBeLinked {
			image.WithoutThreadIdx = profile.WithoutThreadIdx(m)
		}
	}
	return image, nil
}

// inspectPTX hashes and analyses the code of a module's kernels, which are in the order of its functions.
// It has to be done here, while the text is in memory. The analyses of one kernel share one parse of its body.
func (s *scanner) inspectPTX(m *ptx.Module, kernels []*occupancy.Kernel) {
	// A kernel's hash covers every device function, since it might call any of them. Measurements are stored
	// with this hash, so it must never change.
	var deviceFunctionsHash []byte
	var entries []*ptx.Function
	for _, f := range m.Functions {
		if f.Kernel {
			entries = append(entries, f)
		} else {
			_, body := f.Text()
			deviceFunctionsHash = []byte(code.Hash(deviceFunctionsHash, body))
		}
	}
	prover := proof.New(m)
	for i, f := range entries {
		k := kernels[i]
		if s.Analyses != nil && !s.Analyses(k) {
			continue
		}
		header, body := f.Text()
		k.CodeHash = code.Hash(header, body, deviceFunctionsHash)
		k.Behavior = profile.Of(m, f, cmp.Or(k.LaunchBounds, devices.MaxThreadsPerBlock), s.Recorded[k.Symbol])
		k.Behavior.Proofs = prover.Kernel(f)
	}
}
